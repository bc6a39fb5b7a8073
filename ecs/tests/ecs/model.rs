//! Random operations on a world and on a naive model of one, which must always agree.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use filbert_ecs::prelude::*;
use filbert_ecs::reflect::{Decoder, Field, IntKind, Shape, Value};
use filbert_ecs::{CommandBuffer, ComponentId, PlainComponent, Snapshot};

use crate::support::{Random, sorted};
use crate::{A, B, schedule_of, world_on};

/// Owns memory, so that a wrong move or drop shows.
#[derive(Clone, Debug, Default, Reflect)]
struct Text(String);

/// How many entities have a `B`, according to the hooks.
#[derive(Clone, Default, Reflect)]
struct Census(i64);

#[derive(Clone, Debug, Default, PartialEq)]
struct Row {
    a: Option<u64>,
    b: Option<u64>,
    text: Option<u64>,
    plain: Option<u64>,
    disabled: bool,
}

#[derive(Clone, Default)]
struct Model {
    rows: BTreeMap<Entity, Row>,
    /// Every handle given out, the dead too.
    handles: Vec<Entity>,
    /// What has happened to `A`s since the watcher last ran.
    changed: BTreeSet<Entity>,
    added: BTreeSet<Entity>,
    removed: Vec<Entity>,
}

impl Model {
    fn spawn(&mut self, entity: Entity, row: Row) {
        assert!(!self.handles.contains(&entity), "{entity} was given out twice");
        self.handles.push(entity);
        self.rows.insert(entity, Row { a: None, ..row });
        self.set_a(entity, row.a);
    }

    fn edit(&mut self, entity: Entity, edit: impl FnOnce(&mut Row)) -> bool {
        self.rows.get_mut(&entity).map(edit).is_some()
    }

    fn set_a(&mut self, entity: Entity, a: Option<u64>) -> bool {
        let Some(row) = self.rows.get_mut(&entity) else { return false };
        match (std::mem::replace(&mut row.a, a), a) {
            (old, Some(_)) => {
                self.changed.insert(entity);
                self.added.extend(old.is_none().then_some(entity));
            }
            (Some(_), None) => {
                self.changed.remove(&entity);
                self.added.remove(&entity);
                self.removed.push(entity);
            }
            (None, None) => {}
        }
        true
    }

    fn overwrite_a(&mut self, entity: Entity, a: u64) -> bool {
        self.rows.get(&entity).is_some_and(|row| row.a.is_some()) && self.set_a(entity, Some(a))
    }

    fn despawn(&mut self, entity: Entity) -> bool {
        self.set_a(entity, None);
        self.rows.remove(&entity).is_some()
    }

    fn enabled(&self, wanted: impl Fn(&Row) -> bool) -> Vec<Entity> {
        let rows = self.rows.iter().filter(|(_, row)| !row.disabled && wanted(row));
        rows.map(|(&entity, _)| entity).collect()
    }
}

#[derive(Default)]
struct Seen {
    changed: Vec<Entity>,
    changed_in_parallel: Vec<Entity>,
    changed_by_lookup: Vec<Entity>,
    added: Vec<Entity>,
    removed: Vec<Entity>,
}

fn watch_changes(
    changed: Query<Entity, (Changed<A>, IncludeDisabled)>,
    added: Query<Entity, (Added<A>, IncludeDisabled)>,
    all: Query<Entity, IncludeDisabled>,
    mut seen: ResMut<Seen>,
) {
    seen.changed = sorted(&changed);
    seen.added = sorted(&added);
    seen.changed_by_lookup = sorted(all.iter().filter(|&entity| changed.contains(entity)));
    let visited = Mutex::new(Vec::new());
    changed.par_iter().min_rows(64).for_each(|entity| visited.lock().unwrap().push(entity));
    seen.changed_in_parallel = sorted(visited.into_inner().unwrap());
}

fn watch_removals(removed: Removed<A>, mut seen: ResMut<Seen>) {
    seen.removed = sorted(removed.iter());
}

struct Trial {
    world: World,
    model: Model,
    random: Random,
    watcher: Schedule,
    saved: Option<Arc<(Snapshot, Model, u64)>>,
    plain: ComponentId,
    /// Hooks and logs take bulk operations off their fast path, so half the trials have none.
    hooked: bool,
}

impl Trial {
    fn new(seed: u64) -> Self {
        let (mut world, hooked) = (world_on(1 + seed as usize % 3), seed.is_multiple_of(2));
        world.register::<Text>();
        world.register_state::<Census>();
        world.insert_resource(Census(0));
        world.insert_transient(Seen::default());
        let fields = vec![Field::new("n", Shape::Int(IntKind::U64)).at(16)];
        let plain = world.register_plain(PlainComponent::new("Plain", 72, 8, fields)).unwrap();
        let mut watcher = schedule_of(watch_changes);
        if hooked {
            world.on_add::<B>(|hook, _| hook.resource_mut::<Census>().unwrap().0 += 1);
            world.on_remove::<B>(|hook, _| hook.resource_mut::<Census>().unwrap().0 -= 1);
            watcher.add(Stage::Update, watch_removals);
        }
        watcher.run(&mut world).unwrap();
        let (model, saved) = Default::default();
        Self { world, model, random: Random(seed), watcher, saved, plain, hooked }
    }

    /// Often a recent entity, and sometimes a dead one.
    fn target(&mut self) -> Entity {
        let handles = &self.model.handles;
        let recent = &handles[handles.len().saturating_sub(self.random.pick(&[4, 150, 900]))..];
        if recent.is_empty() { Entity::DANGLING } else { self.random.pick(recent) }
    }

    fn change_one(&mut self) {
        let (entity, n) = (self.target(), self.random.bits());
        let Self { world, model, plain, .. } = self;
        let a = world.component_id::<A>().unwrap();
        let (actual, expected) = match self.random.below(17) {
            0 => {
                let row = Row { a: Some(n), text: Some(n), ..Row::default() };
                return model.spawn(world.spawn((Text(n.to_string()), A(n))), row);
            }
            1 => return model.spawn(world.spawn(()), Row::default()),
            2 => (world.despawn(entity), model.despawn(entity)),
            3 => (world.insert_one(entity, A(n)), model.set_a(entity, Some(n))),
            4 => (world.remove::<(A,)>(entity), model.set_a(entity, None)),
            5 => (
                world.insert(entity, (B(n), Text(n.to_string()))),
                model.edit(entity, |row| (row.b, row.text) = (Some(n), Some(n))),
            ),
            6 => (
                world.remove::<(Text, B)>(entity),
                model.edit(entity, |row| (row.b, row.text) = (None, None)),
            ),
            7 => {
                let taken = world.remove_one::<Text>(entity).ok().map(|t| t.0.parse().unwrap());
                return assert_eq!(taken, model.rows.get_mut(&entity).and_then(|r| r.text.take()));
            }
            8 => (world.insert_one(entity, Disabled), model.edit(entity, |r| r.disabled = true)),
            9 => (world.remove::<(Disabled,)>(entity), model.edit(entity, |r| r.disabled = false)),
            10 => (world.insert_value(entity, a, &Value::UInt(n)), model.set_a(entity, Some(n))),
            11 => (world.set_value(entity, a, &Value::UInt(n)), model.overwrite_a(entity, n)),
            12 => (
                world.insert_encoded(entity, *plain, &mut Decoder::new(&n.to_le_bytes())),
                model.edit(entity, |row| row.plain = Some(n)),
            ),
            13 => (world.remove_by_id(entity, *plain), model.edit(entity, |row| row.plain = None)),
            14 => (
                world.insert_by_name(entity, "Text", &Value::String(n.to_string())),
                model.edit(entity, |row| row.text = Some(n)),
            ),
            15 => {
                let written = world.get_mut(entity).map(|a| *a = A(n));
                return assert_eq!(written.is_some(), model.overwrite_a(entity, n));
            }
            _ => {
                let mut query = world.query_filtered::<&mut A, IncludeDisabled>();
                let written = query.get_mut(entity).map(|a| *a = A(n));
                return assert_eq!(written.is_some(), model.overwrite_a(entity, n));
            }
        };
        assert_eq!(actual.is_ok(), expected);
    }

    fn change_many(&mut self) {
        let Self { world, model, .. } = self;
        let n = self.random.bits() >> 1;
        let with_b = model.enabled(|row| row.b.is_some());
        match self.random.below(11) {
            0 | 1 => {
                let values = n..n + self.random.pick(&[0, 1, 63, 64, 65, 140]);
                let made = world.spawn_batch(values.clone().map(|n| (A(n), B(n))));
                assert_eq!(made.len(), values.clone().count());
                for (&entity, n) in made.iter().zip(values) {
                    model.spawn(entity, Row { a: Some(n), b: Some(n), ..Row::default() });
                }
            }
            2 => {
                world.insert_all::<With<B>>((Text(n.to_string()),));
                with_b.into_iter().for_each(|e| _ = model.edit(e, |row| row.text = Some(n)));
            }
            3 => {
                world.insert_all::<With<B>>((A(n),));
                with_b.into_iter().for_each(|entity| _ = model.set_a(entity, Some(n)));
            }
            4 => {
                world.remove_all::<With<B>, (Text,)>();
                with_b.into_iter().for_each(|e| _ = model.edit(e, |row| row.text = None));
            }
            5 => {
                world.remove_all::<With<Text>, (A, B)>();
                for entity in model.enabled(|row| row.text.is_some()) {
                    model.set_a(entity, None);
                    model.edit(entity, |row| row.b = None);
                }
            }
            6 => {
                world.despawn_all::<(With<Text>, Without<B>)>();
                let doomed = model.enabled(|row| row.text.is_some() && row.b.is_none());
                doomed.into_iter().for_each(|entity| _ = model.despawn(entity));
            }
            7 => {
                world.query_filtered::<&mut A, With<B>>().iter_mut().for_each(|a| a.0 = n);
                with_b.into_iter().for_each(|entity| _ = model.overwrite_a(entity, n));
            }
            8 => {
                let mut query = world.query_filtered::<&mut A, Without<Text>>();
                query.par_iter_mut().min_rows(64).for_each_slice(|all| all.fill(A(n)));
                let written = model.enabled(|row| row.text.is_none());
                written.into_iter().for_each(|entity| _ = model.overwrite_a(entity, n));
            }
            9 => {
                for mut a in world.query::<Mut<A>>().into_iter().filter(|a| a.0 % 3 == n % 3) {
                    a.0 = n + 1;
                }
                let written = model.enabled(|row| row.a.is_some_and(|a| a % 3 == n % 3));
                written.into_iter().for_each(|entity| _ = model.overwrite_a(entity, n + 1));
            }
            _ => {
                world.insert_all::<Without<B>>((B(n),));
                let bare = model.enabled(|row| row.b.is_none());
                bare.into_iter().for_each(|e| _ = model.edit(e, |row| row.b = Some(n)));
            }
        }
    }

    /// The model takes at once what the world takes from a buffer.
    fn change_by_commands(&mut self) {
        let (mut commands, made) = (CommandBuffer::new(), Arc::new(Mutex::new(Vec::new())));
        for _ in 0..self.random.below(12) {
            let (entity, n) = (self.target(), self.random.bits());
            match self.random.below(6) {
                0 => {
                    let (pending, made) = (commands.spawn((B(n),)), made.clone());
                    commands.insert_one(pending, A(n));
                    commands.queue_on([pending.into()], move |_, [entity]| {
                        made.lock().unwrap().push((entity, n));
                    });
                }
                1 => _ = (commands.despawn(entity), self.model.despawn(entity)),
                2 => _ = (commands.insert_one(entity, A(n)), self.model.set_a(entity, Some(n))),
                3 => _ = (commands.remove::<(A,)>(entity), self.model.set_a(entity, None)),
                4 => {
                    commands.insert(entity, (Text(n.to_string()), B(n)));
                    self.model.edit(entity, |row| (row.b, row.text) = (Some(n), Some(n)));
                }
                _ => {
                    commands.remove::<(B,)>(entity);
                    self.model.edit(entity, |row| row.b = None);
                }
            }
        }
        commands.apply(&mut self.world).unwrap();
        for &(entity, n) in &*made.lock().unwrap() {
            self.model.spawn(entity, Row { a: Some(n), b: Some(n), ..Row::default() });
        }
    }

    fn travel_in_time(&mut self) {
        match (self.random.below(3), self.saved.clone()) {
            (0, Some(saved)) => {
                self.world.restore(&saved.0).unwrap();
                self.model = saved.1.clone();
                assert_eq!(self.world.state_hash(), Ok(saved.2));
            }
            (1, _) => {
                self.world = self.world.fork().unwrap();
                self.world.insert_transient(Seen::default());
            }
            _ => {
                let (snapshot, hash) = (self.world.snapshot(), self.world.state_hash());
                self.saved = Some(Arc::new((snapshot.unwrap(), self.model.clone(), hash.unwrap())));
            }
        }
    }

    fn check(&mut self) {
        let Self { world, model, plain, .. } = self;
        assert_eq!(world.len(), model.rows.len());
        assert!(world.entities().eq(model.rows.keys().copied()));
        for &entity in &model.handles {
            let plain = world.get_value(entity, *plain);
            let row = world.contains(entity).then(|| Row {
                a: world.get::<A>(entity).map(|a| a.0),
                b: world.get::<B>(entity).map(|b| b.0),
                text: world.get::<Text>(entity).map(|text| text.0.parse().unwrap()),
                plain: plain.map(|value| u64::from_value(value.field("n").unwrap()).unwrap()),
                disabled: world.has::<Disabled>(entity),
            });
            assert_eq!(row.as_ref(), model.rows.get(&entity), "{entity}");
        }

        let query = world.query_filtered::<(Entity, Option<&A>), Or<(With<B>, Without<Text>)>>();
        let expected = model.enabled(|row| row.b.is_some() || row.text.is_none());
        assert_eq!(
            sorted(query.iter().map(|(entity, a)| (entity, a.map(|a| a.0)))),
            sorted(expected.into_iter().map(|entity| (entity, model.rows[&entity].a)))
        );
        let uncached = world.iter_filtered::<Entity, With<A>>();
        assert_eq!(sorted(uncached), model.enabled(|row| row.a.is_some()));

        self.watcher.run(world).unwrap();
        let seen = world.resource::<Seen>().unwrap();
        // Even the bulk writes above write all that they borrow, so the sets are exact.
        assert_eq!(seen.changed, sorted(std::mem::take(&mut model.changed)));
        assert_eq!(seen.changed_in_parallel, seen.changed);
        assert_eq!(seen.changed_by_lookup, seen.changed);
        assert_eq!(seen.added, sorted(std::mem::take(&mut model.added)));
        let removed = sorted(model.removed.drain(..));
        if self.hooked {
            assert_eq!(seen.removed, removed);
            let with_b = model.rows.values().filter(|row| row.b.is_some()).count();
            assert_eq!(world.resource::<Census>().unwrap().0, with_b as i64);
        }
    }
}

#[test]
fn random_operations_match_a_naive_model() {
    for seed in 0..24 {
        println!("seed {seed}");
        let mut trial = Trial::new(seed);
        for _ in 0..500 {
            match trial.random.below(40) {
                0 => trial.travel_in_time(),
                1..=3 => trial.check(),
                4..=8 => trial.change_many(),
                9..=12 => trial.change_by_commands(),
                _ => trial.change_one(),
            }
        }
        trial.check();
    }
}
