//! World transforms against a naive recursive product, and trees of extreme shapes.

use std::collections::{BTreeMap, BTreeSet};

use filbert_ecs::prelude::*;
use filbert_ecs::query::SimdLevel;
use filbert_scene::{
    ChildOf, Keep, SceneCommands, SceneWorld, StableId, Transform, WorldTransform,
};
use glam::{DMat4, Mat4, Quat, Vec3};

use crate::Scene;
use crate::support::Random;
use crate::support::meter::Meter;

#[derive(Clone, Default)]
struct Node {
    local: Option<Transform>,
    parent: Option<Entity>,
    children: Vec<Entity>,
    inactive: bool,
    has_id: bool,
}

#[derive(Clone, Default)]
struct Model {
    nodes: BTreeMap<Entity, Node>,
    roots: Vec<Entity>,
    /// The entities that have been edited since the last frame.
    edited: BTreeSet<Entity>,
    /// How many entities in ten are spawned with no transform.
    bare_tenths: usize,
}

/// What an entity gets from its ancestors.
#[derive(Clone, Copy, Default)]
struct Inherited {
    matrix: DMat4,
    is_off: bool,
    is_edited: bool,
}

impl Model {
    fn node(&mut self, entity: Entity) -> &mut Node {
        self.nodes.get_mut(&entity).unwrap()
    }

    fn is_under(&self, entity: Option<Entity>, top: Entity) -> bool {
        entity.is_some_and(|entity| entity == top || self.is_under(self.nodes[&entity].parent, top))
    }

    fn siblings(&mut self, parent: Option<Entity>) -> &mut Vec<Entity> {
        match parent {
            Some(parent) => &mut self.node(parent).children,
            None => &mut self.roots,
        }
    }

    fn link(&mut self, child: Entity, parent: Option<Entity>, position: usize) {
        let old = std::mem::replace(&mut self.node(child).parent, parent);
        self.siblings(old).retain(|&other| other != child);
        if parent.is_some() || self.nodes[&child].has_id {
            let siblings = self.siblings(parent);
            siblings.insert(position.min(siblings.len()), child);
        }
        self.edited.insert(child);
    }

    fn despawn(&mut self, entity: Entity) {
        self.node(entity).children.clone().into_iter().for_each(|child| self.despawn(child));
        self.node(entity).has_id = false;
        self.link(entity, None, 0);
        self.nodes.remove(&entity);
    }

    /// In double precision, and with none of the engine's own arithmetic. It also takes out of
    /// `written` the entities whose world transforms had a reason to be written.
    fn check(
        &self,
        scene: &Scene,
        entity: Entity,
        above: Inherited,
        written: &mut BTreeSet<Entity>,
    ) {
        let (node, mut own) = (&self.nodes[&entity], above);
        own.is_off |= node.inactive;
        own.is_edited |= self.edited.contains(&entity);
        if let Some(local) = node.local {
            own.matrix *= DMat4::from_translation(local.translation.as_dvec3())
                * DMat4::from_quat(local.rotation.as_dquat())
                * DMat4::from_scale(local.scale.as_dvec3());
            let actual = Mat4::from(scene.world.get::<WorldTransform>(entity).unwrap().0);
            let size = own.matrix.to_cols_array().into_iter().map(f64::abs).fold(0.0, f64::max);
            assert!(actual.as_dmat4().abs_diff_eq(own.matrix, 1e-3 * size), "{entity}");
        }
        if own.is_edited {
            written.remove(&entity);
        }
        assert_eq!(scene.hierarchy().parent(entity), node.parent);
        assert_eq!(scene.children(entity), node.children);
        assert_eq!(scene.world.has::<Disabled>(entity), own.is_off, "{entity}");
        node.children.iter().for_each(|&child| self.check(scene, child, own, written));
    }
}

fn random_transform(random: &mut Random) -> Transform {
    let mut vector = |low, high| Vec3::from([(); 3].map(|()| random.between(low, high)));
    let (translation, axis, scale) = (vector(-3.0, 3.0), vector(-2.0, 2.0), vector(0.7, 1.4));
    let mirror = Vec3::new(random.pick(&[1.0, 1.0, -1.0]), 1.0, 1.0);
    Transform { translation, rotation: Quat::from_scaled_axis(axis), scale: scale * mirror }
}

fn spawn(
    world: &mut World,
    model: &mut Model,
    random: &mut Random,
    parent: Option<Entity>,
) -> Entity {
    let local = (random.below(10) >= model.bare_tenths).then(|| random_transform(random));
    let entity = match local {
        Some(local) => world.spawn((local,)),
        None => world.spawn(()),
    };
    let has_id = random.below(2) == 0;
    if has_id {
        world.insert_one(entity, StableId(entity.to_bits())).unwrap();
    }
    model.nodes.insert(entity, Node { local, has_id, ..Node::default() });
    model.link(entity, None, usize::MAX);
    if parent.is_some() {
        world.set_parent(entity, parent, Keep::Local).unwrap();
        model.link(entity, parent, usize::MAX);
    }
    entity
}

/// Changes a parent in one of the ways that a user can.
fn relink(world: &mut World, model: &mut Model, random: &mut Random, [child, other]: [Entity; 2]) {
    let parent = random.pick(&[Some(other), Some(other), None]);
    let mut position = usize::MAX;
    let is_same = model.nodes[&child].parent == parent;
    let is_refused = match (random.below(3), parent) {
        (0, Some(parent)) if !is_same => world.relate(child, ChildOf, parent).is_err(),
        (0, None) if !is_same => {
            world.unrelate_all::<ChildOf>(child);
            false
        }
        (1, _) => {
            let mut buffer = filbert_ecs::CommandBuffer::new();
            match parent {
                Some(parent) => buffer.set_parent(child, parent, Keep::Local),
                None => buffer.remove_parent(child, Keep::Local),
            }
            buffer.apply(world).is_err()
        }
        _ => {
            position = random.below(4);
            world.set_parent_at(child, parent, position, Keep::Local).is_err()
        }
    };
    assert_eq!(is_refused, model.is_under(parent, child));
    if !is_refused {
        model.link(child, parent, position);
    }
}

fn edit(world: &mut World, model: &mut Model, random: &mut Random) {
    // Low indices are near the tops of the trees.
    let [entity, other] = [(); 2].map(|()| {
        let among = model.nodes.len().min(random.pick(&[10, usize::MAX, usize::MAX]));
        *model.nodes.keys().nth(random.below(among)).unwrap()
    });
    match random.below(12) {
        0..=3 => relink(world, model, random, [entity, other]),
        4 if model.nodes.len() > 20 && model.nodes[&entity].children.len() < 3 => {
            world.despawn(entity).unwrap();
            model.despawn(entity);
            spawn(world, model, random, None);
        }
        4..=6 => _ = spawn(world, model, random, Some(entity)),
        7 => {
            world.remove::<(Transform,)>(entity).unwrap();
            model.edited.extend(model.nodes[&entity].local.map(|_| entity));
            model.node(entity).local = None;
        }
        8 => {
            model.node(entity).inactive ^= true;
            world.set_enabled(entity, !model.nodes[&entity].inactive).unwrap();
        }
        _ => {
            let local = *model.node(entity).local.insert(random_transform(random));
            model.edited.insert(entity);
            match world.get_mut(entity) {
                Some(transform) => *transform = local,
                None => world.insert_one(entity, local).unwrap(),
            }
        }
    }
}

/// Returns the hash and every world matrix, at the end. The first `chain` entities form a chain.
fn trial(
    seed: u64,
    threads: usize,
    [size, chain]: [usize; 2],
    frames: usize,
) -> (u64, Vec<WorldTransform>) {
    println!("seed {seed} on {threads} threads");
    let (mut scene, mut random, mut made) = (Scene::on(threads), Random(seed), Vec::new());
    let mut model = Model { bare_tenths: [0, 3, 9][seed as usize % 3], ..Model::default() };
    scene.world.track_changes::<WorldTransform>();
    let levels: Vec<_> = SimdLevel::supported().collect();
    scene.world.set_simd_level(levels[threads % levels.len()]);
    for index in 0..size {
        let parent = match index < chain {
            true => made.last().copied(),
            false => (random.below(30) > 0).then(|| random.pick(&made)),
        };
        made.push(spawn(&mut scene.world, &mut model, &mut random, parent));
    }
    let mut saved = (scene.world.snapshot().unwrap(), model.clone());
    for _ in 0..frames {
        for _ in 0..random.pick(&[0, 1, 1, 3, 30]) {
            edit(&mut scene.world, &mut model, &mut random);
        }
        let hash = scene.world.state_hash();
        match random.below(20) {
            0 => saved = (scene.world.snapshot().unwrap(), model.clone()),
            1 => model = scene.world.restore(&saved.0).map(|()| saved.1.clone()).unwrap(),
            2 => scene.world = scene.world.fork().unwrap(),
            3 => {
                scene.world.restore_image(&scene.world.image().unwrap()).unwrap();
                assert_eq!(scene.world.state_hash(), hash);
                model.edited.extend(model.nodes.keys());
            }
            _ => {}
        }
        let since = scene.world.advance_tick();
        scene.frame();
        let written =
            scene.world.query_filtered::<Entity, (Changed<WorldTransform>, IncludeDisabled)>();
        let mut written = written.since(since).iter().collect();
        assert_eq!(scene.world.len(), model.nodes.len());
        assert_eq!(scene.hierarchy().roots().collect::<Vec<_>>(), model.roots);
        for (&root, _) in model.nodes.iter().filter(|(_, node)| node.parent.is_none()) {
            model.check(&scene, root, Inherited::default(), &mut written);
        }
        assert_eq!(written, BTreeSet::new(), "these were computed needlessly");
        model.edited.clear();
    }
    let placed = scene
        .world
        .iter_filtered::<(Entity, &WorldTransform), (With<Transform>, IncludeDisabled)>();
    let placed = placed.inspect(|&(entity, matrix)| {
        assert_eq!(scene.world.world_transform(entity), Some(matrix.0));
    });
    (scene.world.state_hash().unwrap(), placed.map(|(_, &matrix)| matrix).collect())
}

#[test]
fn small_trees_match_a_naive_product_under_random_edits() {
    (0..21).for_each(|seed| _ = trial(seed, 1, [30, 20], 60));
}

#[test]
fn deep_trees_match_it_too() {
    (0..30).for_each(|seed| _ = trial(seed, 2, [160, 130], 25));
}

#[test]
fn large_trees_match_it_with_the_same_bits_on_any_threads() {
    for (seed, chain) in [(0, 10), (1, 60)] {
        let all = [1, 2, 3, 8, 16].map(|threads| trial(seed, threads, [4000, chain], 6));
        assert!(all.iter().all(|result| *result == all[0]));
    }
}

#[test]
fn a_tree_that_takes_many_rounds_is_computed_whole() {
    // Nearly all of it hangs from one of the root's many children, so one job has to give work back.
    let mut scene = Scene::on(3);
    let root = scene.spawn_at(0.0, None);
    let mut made = Vec::from_iter((0..3000).map(|_| scene.spawn_at(1.0, Some(root))).last());
    (0..40_000).for_each(|index| made.push(scene.spawn_at(1.0, Some(made[index / 8]))));
    for x in [0.0, 7.0] {
        scene.world.get_mut::<Transform>(root).unwrap().translation.x = x;
        scene.frame();
        for (entity, depth) in scene.hierarchy().subtree(root) {
            let placed = scene.world.get::<WorldTransform>(entity).unwrap();
            assert_eq!(placed.0.translation.x, x + depth as f32);
        }
    }
}

#[test]
fn transforms_reach_across_long_runs_of_entities_without_one() {
    let mut scene = Scene::on(2);
    let tops = [10.0, 20.0].map(|x| scene.spawn_at(x, None));
    let mut chain = vec![tops[0]];
    for index in 0..200 {
        chain.push(scene.world.spawn(()));
        scene.world.relate(chain[index + 1], ChildOf, chain[index]).unwrap();
    }
    scene.frame();
    let leaf = scene.spawn_at(1.0, Some(chain[200]));
    assert_eq!(scene.x_of(leaf), 11.0);
    let mut check = |edit: &dyn Fn(&mut World), x: f32| {
        edit(&mut scene.world);
        assert_eq!(scene.x_of(leaf), x);
        // Now the leaf alone is dirty, and must find its ancestor's matrix from below.
        scene.world.get_mut::<Transform>(leaf);
        assert_eq!(scene.x_of(leaf), x);
    };
    check(&|world| world.relate(chain[50], ChildOf, tops[1]).unwrap(), 21.0);
    check(&|world| world.insert_one(chain[100], Transform::from_xyz(5.0, 0.0, 0.0)).unwrap(), 26.0);
    check(&|world| world.relate(chain[50], ChildOf, chain[49]).unwrap(), 16.0);
    check(&|world| world.remove::<(Transform,)>(chain[100]).unwrap(), 11.0);
    check(&|world| world.unrelate_all::<ChildOf>(chain[1]), 1.0);
}

#[test]
fn any_number_of_edits_may_come_between_two_frames() {
    let mut scene = Scene::on(1);
    let parents = [10.0, 20.0].map(|x| scene.spawn_at(x, None));
    let children = [1.0, 2.0].map(|x| scene.spawn_at(x, None));
    scene.frame();
    for index in 0..5000 {
        scene.world.relate(children[index % 2], ChildOf, parents[index / 2 % 2]).unwrap();
    }
    assert_eq!(children.map(|child| scene.x_of(child)), [21.0, 22.0]);
}

#[test]
fn trees_may_be_very_deep_or_very_wide() {
    const SIZE: usize = 30_000;
    for (is_deep, x) in [(true, SIZE as f32), (false, 1.0)] {
        // Too small a stack for any recursion over the tree.
        let thread = std::thread::Builder::new().stack_size(512 << 10).spawn(move || {
            let mut scene = Scene::on(3);
            let root = scene.spawn_at(0.0, None);
            let parent = |last| Some(if is_deep { last } else { root });
            let last = (0..SIZE).fold(root, |last, _| scene.spawn_at(1.0, parent(last)));
            assert_eq!(scene.x_of(last), x);
            scene.world.get_mut::<Transform>(root).unwrap().translation.x = 5.0;
            assert_eq!(scene.x_of(last), x + 5.0);
            assert!(scene.world.set_parent(root, Some(last), Keep::Local).is_err());
            let copy = scene.world.clone_tree(root).unwrap();
            scene.world.set_enabled(root, false).unwrap();
            assert_eq!(scene.world.query::<&Transform>().count(), SIZE + 1);
            [root, copy].into_iter().for_each(|top| scene.world.despawn(top).unwrap());
            scene.frame();
            assert!(scene.world.is_empty());
        });
        thread.unwrap().join().unwrap();
    }
}

#[test]
fn only_the_subtree_that_moved_is_written() {
    let mut scene = Scene::on(1);
    let root = scene.spawn_at(1.0, None);
    let [moved, _] = [(); 2].map(|()| scene.spawn_at(1.0, Some(root)));
    let below = scene.spawn_at(1.0, Some(moved));
    scene.world.track_changes::<WorldTransform>();
    scene.frame();
    for (touched, expected) in [(None, vec![]), (Some(moved), vec![moved, below])] {
        let since = scene.world.advance_tick();
        touched.and_then(|entity| scene.world.get_mut::<Transform>(entity));
        scene.frame();
        let written = scene.world.query_filtered::<Entity, Changed<WorldTransform>>().since(since);
        assert_eq!(written.iter().collect::<Vec<_>>(), expected);
    }
}

#[test]
fn steady_propagation_allocates_nothing() {
    static METER: Meter = Meter::new();
    let mut scene = Scene::on(3);
    METER.watch(scene.world.pool());
    let mut made = vec![scene.spawn_at(0.0, None)];
    (0..3000).for_each(|index| made.push(scene.spawn_at(0.0, Some(made[index / 4]))));
    scene.schedule.add(Stage::Update, |mut all: Query<&mut Transform>| {
        all.iter_mut().for_each(|transform| transform.translation.x += 1.0);
    });
    (0..3).for_each(|_| scene.frame());
    let before = METER.allocations();
    (0..9).for_each(|_| scene.frame());
    assert_eq!((scene.x_of(made[1]), METER.allocations()), (26.0, before));
}
