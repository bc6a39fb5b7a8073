//! Birds that keep together, keep apart, and fly the way that their neighbours do.

use filbert_sim::glam::Vec2;
use filbert_sim::prelude::*;

/// How far a bird sees. All lengths are in this unit.
const SIGHT: f32 = 1.0;
/// Birds in a unit square. The sky grows with their number.
const DENSITY: f32 = 8.0;
const SPEED: f32 = 0.1;
const COHESION: f32 = 0.02;
const SEPARATION: f32 = 0.008;
const ALIGNMENT: f32 = 0.2;
/// Keeps the push of a very close neighbour finite.
const SOFTNESS: f32 = 0.01;

#[derive(Clone, Default, Reflect, clap::Args)]
pub struct Parameters {
    /// How many birds
    #[arg(long, default_value_t = 10_000, value_parser = 1..=100_000_000)]
    pub agents: i64,
}

#[derive(Clone, Copy, Default, Reflect)]
pub struct Boid {
    pub position: Vec2,
    pub velocity: Vec2,
}

/// Two dimensions, and two numbers for each bird: its velocity.
type Sky = Grid<2, 2>;

pub fn build(parameters: &Parameters, seed: u64) -> Result<Simulation, Error> {
    let side = (parameters.agents as f32 / DENSITY).sqrt().max(3.0 * SIGHT);
    let mut sim = Simulation::new(seed);
    sim.insert_parameters(parameters.clone());
    sim.world.register_state::<Boid>();
    sim.world.insert_transient(Sky::new(Space::wrapping([0.0; 2], [side; 2])?, SIGHT)?);

    let mut rng = sim.random().shared("hatch");
    sim.world.spawn_batch((0..parameters.agents).map(|_| {
        let position = Vec2::new(rng.random(), rng.random()) * side;
        let heading = Vec2::from_angle(rng.random_range(0.0..std::f32::consts::TAU));
        (Boid { position, velocity: heading * SPEED },)
    }));
    sim.add_system(look).add_system(fly);
    Ok(sim)
}

/// Copies the birds into the grid, so that `fly` sees them as they were whatever it writes.
fn look(boids: Query<(Entity, &Boid)>, mut sky: ResMut<Sky>, pool: &Pool) {
    sky.rebuild(pool, &boids, |boid| (boid.position.into(), boid.velocity.into()));
}

fn fly(mut boids: Query<&mut Boid>, sky: Res<Sky>, pool: &Pool) {
    let urge = |other: Neighbour<2, 2>| {
        let attraction = COHESION - SEPARATION / (other.distance_squared + SOFTNESS);
        let urge = Vec2::from(other.offset) * attraction + Vec2::from(other.values) * ALIGNMENT;
        [1.0, urge.x, urge.y]
    };
    let add_up = |me: Agent<2, 2>| sky.sum_near(me.position, urge);
    sky.par_update(pool, &mut boids, add_up, |me, [count, x, y], boid| {
        // A bird is its own neighbour, so the count is never zero.
        let wish = Vec2::from(me.values) * (1.0 - ALIGNMENT) + Vec2::new(x, y) / count;
        let velocity = wish * (SPEED / (wish.length_squared() + f32::MIN_POSITIVE).sqrt());
        let position = sky.space().confine(Vec2::from(me.position) + velocity);
        *boid = Boid { position, velocity };
    });
}

#[derive(Clone, Default, Reflect)]
pub struct Row {
    /// 0 when the headings cancel out, and 1 when they are all the same.
    pub order: f64,
}

pub fn observe(world: &World) -> Row {
    let total: Vec2 = world.iter::<&Boid>().map(|boid| boid.velocity).sum();
    Row { order: f64::from(total.length() / SPEED) / world.len() as f64 }
}
