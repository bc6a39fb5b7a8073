//! World transforms against a naive recursive product, and trees of extreme shapes.

use std::collections::BTreeMap;

use filbert_ecs::prelude::*;
use filbert_scene::{Keep, SceneWorld, Transform, WorldTransform};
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
}

#[derive(Clone, Default)]
struct Model(BTreeMap<Entity, Node>);

impl Model {
    fn node(&mut self, entity: Entity) -> &mut Node {
        self.0.get_mut(&entity).unwrap()
    }

    fn is_under(&self, entity: Option<Entity>, top: Entity) -> bool {
        entity.is_some_and(|entity| entity == top || self.is_under(self.0[&entity].parent, top))
    }

    fn link(&mut self, child: Entity, parent: Option<Entity>, position: usize) {
        if let Some(old) = std::mem::replace(&mut self.node(child).parent, parent) {
            self.node(old).children.retain(|&other| other != child);
        }
        if let Some(parent) = parent {
            let children = &mut self.node(parent).children;
            children.insert(position.min(children.len()), child);
        }
    }

    fn despawn(&mut self, entity: Entity) {
        self.node(entity).children.clone().into_iter().for_each(|child| self.despawn(child));
        self.link(entity, None, 0);
        self.0.remove(&entity);
    }

    /// In double precision, and with none of the engine's own arithmetic.
    fn check(&self, scene: &Scene, entity: Entity, above: DMat4, is_off: bool) {
        let node = &self.0[&entity];
        let (mut matrix, is_off) = (above, is_off || node.inactive);
        if let Some(local) = node.local {
            matrix *= DMat4::from_translation(local.translation.as_dvec3())
                * DMat4::from_quat(local.rotation.as_dquat())
                * DMat4::from_scale(local.scale.as_dvec3());
            let actual = Mat4::from(scene.world.get::<WorldTransform>(entity).unwrap().0);
            let size = matrix.to_cols_array().into_iter().map(f64::abs).fold(0.0, f64::max);
            assert!(actual.as_dmat4().abs_diff_eq(matrix, 1e-3 * size), "{entity}");
        }
        assert_eq!(scene.hierarchy().parent(entity), node.parent);
        assert_eq!(scene.children(entity), node.children);
        assert_eq!(scene.world.has::<Disabled>(entity), is_off, "{entity}");
        node.children.iter().for_each(|&child| self.check(scene, child, matrix, is_off));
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
    let local = random_transform(random);
    let entity = world.spawn((local,));
    model.0.insert(entity, Node { local: Some(local), ..Node::default() });
    if parent.is_some() {
        world.set_parent(entity, parent, Keep::Local).unwrap();
        model.link(entity, parent, usize::MAX);
    }
    entity
}

fn edit(world: &mut World, model: &mut Model, random: &mut Random) {
    // Low indices are near the tops of the trees.
    let [entity, other] = [(); 2].map(|()| {
        let among = model.0.len().min(random.pick(&[10, usize::MAX, usize::MAX]));
        *model.0.keys().nth(random.below(among)).unwrap()
    });
    match random.below(12) {
        0..=3 => {
            let (parent, position) =
                (random.pick(&[Some(other), Some(other), None]), random.below(4));
            let is_cycle = model.is_under(parent, entity);
            assert_eq!(
                world.set_parent_at(entity, parent, position, Keep::Local).is_err(),
                is_cycle
            );
            if !is_cycle {
                model.link(entity, parent, position);
            }
        }
        4 if model.0.len() > 20 && model.0[&entity].children.len() < 3 => {
            world.despawn(entity).unwrap();
            model.despawn(entity);
            spawn(world, model, random, None);
        }
        4..=6 => _ = spawn(world, model, random, Some(entity)),
        7 => {
            world.remove::<(Transform,)>(entity).unwrap();
            model.node(entity).local = None;
        }
        8 => {
            model.node(entity).inactive ^= true;
            world.set_enabled(entity, !model.0[&entity].inactive).unwrap();
        }
        _ => {
            let local = *model.node(entity).local.insert(random_transform(random));
            match world.get_mut(entity) {
                Some(transform) => *transform = local,
                None => world.insert_one(entity, local).unwrap(),
            }
        }
    }
}

/// Returns every world matrix, at the end.
fn trial(seed: u64, threads: usize, size: usize, frames: usize) -> Vec<WorldTransform> {
    println!("seed {seed} on {threads} threads");
    let (mut scene, mut model, mut random) = (Scene::on(threads), Model::default(), Random(seed));
    let mut made = Vec::new();
    for index in 0..size {
        // A chain first, so that some nodes lie deep.
        let parent = match index {
            1..20 => made.last().copied(),
            _ => (index > 0 && random.below(30) > 0).then(|| random.pick(&made)),
        };
        made.push(spawn(&mut scene.world, &mut model, &mut random, parent));
    }
    let mut saved = (scene.world.snapshot().unwrap(), model.clone());
    for _ in 0..frames {
        for _ in 0..random.pick(&[0, 1, 1, 3, 30]) {
            edit(&mut scene.world, &mut model, &mut random);
        }
        match random.below(20) {
            0 => saved = (scene.world.snapshot().unwrap(), model.clone()),
            1 => model = scene.world.restore(&saved.0).map(|()| saved.1.clone()).unwrap(),
            _ => {}
        }
        scene.frame();
        assert_eq!(scene.world.len(), model.0.len());
        for (&root, _) in model.0.iter().filter(|(_, node)| node.parent.is_none()) {
            model.check(&scene, root, DMat4::IDENTITY, false);
        }
    }
    let placed = scene
        .world
        .iter_filtered::<(Entity, &WorldTransform), (With<Transform>, IncludeDisabled)>();
    let placed = placed.inspect(|&(entity, matrix)| {
        assert!(scene.world.world_transform(entity).unwrap().abs_diff_eq(matrix.0, 1e-2));
    });
    placed.map(|(_, &matrix)| matrix).collect()
}

#[test]
fn small_trees_match_a_naive_product_under_random_edits() {
    (0..20).for_each(|seed| _ = trial(seed, 1, 30, 60));
}

#[test]
fn large_trees_match_it_with_the_same_bits_on_any_threads() {
    for seed in 0..2 {
        let [one, three, eight] = [1, 3, 8].map(|threads| trial(seed, threads, 4000, 10));
        assert!(one == three && one == eight);
    }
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
