//! The `boids` example's own model at two sizes, beside Bevy with the `peers` feature.

#[path = "../../ecs/sim/examples/boids/model.rs"]
#[allow(dead_code)]
mod model;

use criterion::Criterion;
use filbert_bench_workloads::boids::{self, Bird, Case, Flock};
use filbert_bench_workloads::{Workload, threads};
use filbert_sim::prelude::{Pool, Simulation};
use model::{Boid, Parameters};

struct Birds(Simulation);

impl Birds {
    fn boxed(count: usize, threads: usize) -> Box<dyn Flock> {
        let mut sim = model::build(&Parameters { agents: count as i64 }, 0).unwrap();
        sim.world.set_pool(Pool::new(threads));
        Box::new(Self(sim))
    }
}

impl Flock for Birds {
    fn set(&mut self, birds: &[Bird]) {
        for (boid, bird) in self.0.world.query::<&mut Boid>().into_iter().zip(birds) {
            *boid = Boid { position: bird.position.into(), velocity: bird.velocity.into() };
        }
    }

    fn get(&mut self) -> Vec<Bird> {
        let boids = self.0.world.iter::<&Boid>();
        boids.map(|b| Bird { position: b.position.into(), velocity: b.velocity.into() }).collect()
    }

    fn step(&mut self) {
        self.0.step().unwrap();
    }
}

fn main() {
    let ours: &[Case] = &[
        ("filbert", |count| Birds::boxed(count, threads())),
        ("one_thread", |count| Birds::boxed(count, 1)),
    ];
    let cases = [ours, filbert_bench_peers::BOIDS].concat();
    // This is 100,000, unless `FILBERT_BENCH_ENTITIES` says otherwise.
    let count = Workload::Iterate.entities();

    let mut criterion = Criterion::default().configure_from_args();
    boids::measure(&mut criterion, "boids", count, &cases);
    boids::measure(&mut criterion, "boids_tenfold", count * 10, &cases);
    criterion.final_summary();
}
