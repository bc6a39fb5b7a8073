//! Schelling's segregation: a mild wish for like neighbours sorts a whole town.

use filbert_sim::prelude::*;

/// How far a neighbourhood reaches.
const REACH: f32 = 1.0;
/// Homes in a unit square, which gives each about nine neighbours.
const DENSITY: f32 = 3.0;

#[derive(Clone, Default, Reflect, clap::Args)]
pub struct Parameters {
    /// How many households
    #[arg(long, default_value_t = 10_000, value_parser = 1..=100_000_000)]
    pub agents: i64,
    /// The share of like neighbours that a household wants, in percent
    #[arg(long, default_value_t = 50, value_parser = 0..=100)]
    pub wish: i64,
}

impl Parameters {
    fn side(&self) -> f32 {
        (self.agents as f32 / DENSITY).sqrt()
    }
}

#[derive(Clone, Copy, Default, Reflect)]
struct Household {
    home: [f32; 2],
    group: u8,
    /// The share of its neighbours that were of its group when it last looked.
    alike: Option<f32>,
    moved: bool,
}

pub fn build(parameters: &Parameters, seed: u64) -> Result<Simulation, Error> {
    let side = parameters.side();
    let mut sim = Simulation::new(seed);
    sim.insert_parameters(parameters.clone()).keep_previous::<Household>();
    sim.world.register_state::<Household>();
    sim.world.insert_transient(Grid::<2>::new(Space::bounded([0.0; 2], [side; 2])?, REACH)?);

    let mut rng = sim.random().shared("settle");
    sim.world.spawn_batch((0..parameters.agents).map(|index| {
        let home = rng.random::<[f32; 2]>().map(|share| share * side);
        (Household { home, group: (index % 2) as u8, ..Household::default() },)
    }));
    sim.add_system(survey).add_system(relocate);
    Ok(sim)
}

fn survey(households: Query<(Entity, &Household)>, mut town: ResMut<Grid<2>>, pool: &Pool) {
    town.rebuild(pool, &households, |household| (household.home, []));
}

/// The town as it was before this step.
#[derive(SystemParam)]
struct Town<'w> {
    homes: Res<'w, Grid<2>>,
    households: Res<'w, Previous<Household>>,
}

impl Town<'_> {
    /// How many neighbours a household has, and how many of them are of its group.
    fn count_neighbours(&self, me: Entity, household: &Household) -> (i64, i64) {
        let (mut neighbours, mut alike) = (0, 0);
        self.homes.for_each_near(household.home, |other| {
            if other.entity != me {
                neighbours += 1;
                alike += i64::from(self.households[other.entity].group == household.group);
            }
        });
        (neighbours, alike)
    }
}

/// Each household writes itself, and reads the others as they were before the step.
fn relocate(
    mut households: Query<(Entity, &mut Household)>,
    town: Town,
    parameters: Res<Parameters>,
    random: Res<Random>,
) {
    households.par_iter_mut().for_each(|(me, household)| {
        let (neighbours, alike) = town.count_neighbours(me, household);
        household.alike = (neighbours > 0).then(|| alike as f32 / neighbours as f32);
        household.moved = alike * 100 < parameters.wish * neighbours;
        if household.moved {
            let shares: [f32; 2] = random.stream(me, "move").random();
            household.home = shares.map(|share| share * parameters.side());
        }
    });
}

#[derive(Clone, Default, Reflect)]
pub struct Row {
    /// The mean share of like neighbours: a half in a mixed town. Empty before anyone has looked.
    pub alike: Option<f64>,
    /// The share of households that moved in this step.
    pub moved: f64,
}

pub fn observe(world: &World) -> Row {
    let shares = || world.iter::<&Household>().filter_map(|household| household.alike);
    let moved = world.iter::<&Household>().filter(|household| household.moved).count();
    let looked = shares().count();
    Row {
        alike: (looked > 0).then(|| shares().map(f64::from).sum::<f64>() / looked as f64),
        moved: moved as f64 / world.len() as f64,
    }
}
