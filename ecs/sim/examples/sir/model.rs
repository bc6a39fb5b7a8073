//! An epidemic in a well-mixed population: everyone is susceptible, infected or recovered.

use filbert_sim::libm;
use filbert_sim::prelude::*;

/// The chance of recovering in one step, so an illness lasts five on average.
const RECOVERY: f64 = 0.2;
/// One person in this many starts out infected.
const SEEDED_ONE_IN: i64 = 200;

#[derive(Clone, Default, Reflect, clap::Args)]
pub struct Parameters {
    /// How many people
    #[arg(long, default_value_t = 10_000, value_parser = 1..=100_000_000)]
    pub agents: i64,
    /// How many people one case infects while nearly all are susceptible
    #[arg(long, default_value_t = 2.0)]
    pub r0: f64,
}

#[derive(Clone, Copy, Default, PartialEq, Reflect)]
enum Health {
    #[default]
    Susceptible,
    Infected,
    Recovered,
}

pub fn build(parameters: &Parameters, seed: u64) -> Result<Simulation, Error> {
    if !(0.0..=1000.0).contains(&parameters.r0) {
        return Err(Error::Invalid(format!("r0 is {}, not from 0 to 1000", parameters.r0)));
    }
    let mut sim = Simulation::new(seed);
    sim.insert_parameters(parameters.clone());
    sim.world.register_state::<Health>();
    sim.world.spawn_batch((0..parameters.agents).map(|index| match index % SEEDED_ONE_IN {
        0 => (Health::Infected,),
        _ => (Health::Susceptible,),
    }));
    sim.add_system(spread);
    Ok(sim)
}

fn spread(
    mut people: Query<(Entity, &mut Health)>,
    parameters: Res<Parameters>,
    random: Res<Random>,
) {
    let infected = people.par_iter().sum(|(_, health)| u32::from(*health == Health::Infected));
    let contacts = parameters.r0 * RECOVERY * f64::from(infected) / parameters.agents as f64;
    // The system's own `exp` differs from CPU to CPU.
    let infection = 1.0 - libm::exp(-contacts);

    people.par_iter_mut().for_each(|(person, health)| {
        let mut rng = random.stream(person, "health");
        *health = match *health {
            Health::Susceptible if rng.random_bool(infection) => Health::Infected,
            Health::Infected if rng.random_bool(RECOVERY) => Health::Recovered,
            same => same,
        };
    });
}

#[derive(Clone, Default, Reflect)]
pub struct Row {
    pub susceptible: usize,
    pub infected: usize,
    pub recovered: usize,
}

pub fn observe(world: &World) -> Row {
    let count = |wanted| world.iter::<&Health>().filter(|&&health| health == wanted).count();
    Row {
        susceptible: count(Health::Susceptible),
        infected: count(Health::Infected),
        recovered: count(Health::Recovered),
    }
}

/// The share that is ever infected in a large population, from the final-size equation:
/// `s = s0 exp(-r0 (1 - s))`, where `s0` and `s` are the susceptible shares at the start and end.
pub fn predicted_attack_rate(parameters: &Parameters) -> f64 {
    let seeded = (parameters.agents + SEEDED_ONE_IN - 1) / SEEDED_ONE_IN;
    let start = 1.0 - seeded as f64 / parameters.agents as f64;
    1.0 - (0..1000).fold(0.0, |end, _| start * libm::exp(-parameters.r0 * (1.0 - end)))
}
