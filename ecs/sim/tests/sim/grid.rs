//! The grid finds what looking at every pair finds.

use std::array;

use filbert_sim::prelude::*;

struct Dot<const D: usize>([f32; D], f32);

fn built<const D: usize>(world: &mut World, space: Space<D>, radius: f32) -> Grid<D, 1> {
    let (mut grid, pool) = (Grid::new(space, radius).unwrap(), world.pool().clone());
    grid.rebuild(&pool, &world.query::<(Entity, &Dot<D>)>(), |dot| (dot.0, [dot.1]));
    grid
}

/// Dots on a lattice of eighths, so that distances are exact and many lie on the edge of a cell or
/// of the radius. Some are outside the box, which starts at -2.
fn scattered<const D: usize>(count: usize, size: [f32; D]) -> World {
    let (mut world, mut rng) = (World::new(), Random::new(3).shared("dots"));
    for index in 0..count {
        let at = size.map(|side| rng.random_range(-24..(side as i32 + 1) * 8) as f32 / 8.0 - 2.0);
        let dot = world.spawn((Dot(at, index as f32),));
        if index % 3 == 0 {
            world.insert_one(dot, "in a second table").unwrap();
        }
    }
    world
}

fn compare_with_all_pairs<const D: usize>(size: [f32; D], radius: f32, wraps: bool) {
    let (min, max) = ([-2.0; D], size.map(|side| side - 2.0));
    let space = if wraps { Space::wrapping(min, max) } else { Space::bounded(min, max) }.unwrap();
    let mut world = scattered(250, size);
    let (grid, mut pairs) = (built(&mut world, space, radius), 0);
    let dots: Vec<_> = world.iter::<(Entity, &Dot<D>)>().collect();
    for (_, centre) in &dots {
        let mut expected = Vec::new();
        for &(entity, dot) in &dots {
            let offset: [f32; D] = array::from_fn(|axis| {
                let (direct, side) = (dot.0[axis] - centre.0[axis], size[axis]);
                if wraps { (direct + side / 2.0).rem_euclid(side) - side / 2.0 } else { direct }
            });
            if offset.iter().map(|x| x * x).sum::<f32>() < radius * radius {
                assert_eq!(space.offset(centre.0, dot.0), offset);
                expected.push((entity, offset, dot.1));
            }
        }
        let mut found = Vec::new();
        grid.for_each_near(centre.0, |one| found.push((one.entity, one.offset, one.values[0])));
        [&mut found, &mut expected].into_iter().for_each(|all| all.sort_by_key(|one| one.0));
        assert_eq!(found, expected, "{space:?}, radius {radius}, around {:?}", centre.0);

        let sums = grid.sum_near(centre.0, |one| [one.offset[D - 1], one.values[0]]);
        assert_eq!(sums, expected.iter().fold([0.0; 2], |[a, b], e| [a + e.1[D - 1], b + e.2]));
        pairs += found.len() - 1;
    }
    assert!(pairs > 0, "{space:?} has no neighbours to find");
}

#[test]
fn neighbours_are_those_of_all_pairs_in_2d_and_3d() {
    for wraps in [false, true] {
        compare_with_all_pairs([10.0, 7.0], 1.0, wraps);
        compare_with_all_pairs([40.0, 33.0], 1.25, wraps);
        compare_with_all_pairs([3.0, 4.0], 1.25, wraps);
        compare_with_all_pairs([9.0, 12.0, 10.0], 1.0, wraps);
        compare_with_all_pairs([3.0, 8.0, 3.0], 1.375, wraps);
    }
    compare_with_all_pairs([2.0, 1.0], 5.0, false);
}

#[test]
fn order_and_sums_do_not_depend_on_threads_or_vectors() {
    let results = |threads, vectors| {
        let mut world = scattered(7000, [40.0; 2]);
        world.set_pool(Pool::new(threads));
        let mut grid = built(&mut world, Space::wrapping([0.0; 2], [40.0; 2]).unwrap(), 1.1);
        grid.set_vector_dispatch(vectors);
        let mut results = Vec::new();
        for (_, dot) in world.iter::<(Entity, &Dot<2>)>().step_by(20) {
            grid.for_each_near(dot.0, |one| results.push(one.entity.index()));
            let [sum] = grid.sum_near(dot.0, |one| [one.values[0] / (one.distance_squared + 0.3)]);
            results.push(sum.to_bits());
        }
        results
    };
    assert_eq!(results(1, false), results(4, true));
}

#[test]
fn the_loop_in_cell_order_visits_each_match_once() {
    let mut world = scattered(3000, [60.0; 2]);
    let grid = built(&mut world, Space::bounded([0.0; 2], [60.0; 2]).unwrap(), 0.5);
    let gone = world.entities().nth(7).unwrap();
    world.despawn(gone).unwrap();
    let newcomer = world.spawn((Dot([1.0; 2], 0.0),));

    let (pool, mut dots) = (Pool::new(3), world.query::<&mut Dot<2>>());
    let look = |agent: Agent<2, 1>| agent.values[0];
    grid.par_update(&pool, &mut dots, look, |agent, seen, dot| {
        assert_eq!(agent.position, dot.0);
        dot.1 += 0.5 - seen;
    });
    let expected = |entity| if entity == newcomer { 0.0 } else { 0.5 };
    assert!(world.iter::<(Entity, &Dot<2>)>().all(|(entity, dot)| dot.1 == expected(entity)));
}

#[test]
fn wild_positions_and_a_tiny_radius_harm_nothing() {
    for space in [Space::bounded, Space::wrapping].map(|new| new([0.0; 2], [1e6; 2]).unwrap()) {
        let mut world = World::new();
        let wild = [[f32::NAN, 0.0], [f32::INFINITY, 0.0], [0.0, f32::NEG_INFINITY]];
        world
            .spawn_batch(wild.into_iter().chain([[0.0; 2], [0.0, 1e-4]]).map(|at| (Dot(at, 1.0),)));
        let grid = built(&mut world, space, 1e-3);
        assert_eq!(grid.sum_near([0.0; 2], |one| [1.0, one.offset[1]]), [2.0, 1e-4]);
        assert!(wild.iter().all(|&at| grid.sum_near(at, |_| [1.0]) == [0.0]));
    }
}

#[test]
fn senseless_spaces_and_radii_are_refused() {
    for max in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        assert!(Space::bounded([0.0; 2], [1.0, max]).is_err());
    }
    let space = Space::wrapping([0.0; 2], [9.0, 4.0]).unwrap();
    for radius in [0.0, -1.0, f32::NAN, f32::INFINITY, 1e-30, 2.0] {
        assert!(Grid::<2>::new(space, radius).is_err(), "{radius}");
    }
    assert_eq!(space.confine([-1e-9, 9.0]), [0.0, 1.0]);
}
