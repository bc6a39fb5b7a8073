//! The ECS's derives and types, from a package that doesn't depend on the ECS's own crate.

use filbert::ecs::{Relation, Relations, Single, State};
use filbert::prelude::*;

struct Health(u32);
struct Asleep;

#[derive(Bundle)]
struct Guard {
    name: Name,
    health: Health,
}

#[derive(QueryData)]
#[query_data(mutable)]
struct Patient {
    entity: Entity,
    health: &'static mut Health,
}

#[derive(QueryFilter)]
struct Resting {
    named: With<Name>,
    asleep: Flagged<Asleep>,
}

#[derive(Clone, Debug, PartialEq, Eq, SystemSet)]
struct Healing;

#[derive(Clone, Debug, Default, PartialEq, Eq, Reflect)]
enum Hour {
    #[default]
    Day,
    Night,
}

#[derive(Clone, Default, Reflect)]
struct Nurses;

impl Relation for Nurses {}

#[test]
fn the_derives_find_the_ecs_through_the_engine() {
    fn heal(mut patient: Single<Patient, Resting>, nurses: Res<Relations<Nurses>>) {
        patient.health.0 += nurses.sources(patient.entity).len() as u32;
    }
    let mut app = App::new(&Engine::new(Pool::serial()));
    app.world.register_relation::<Nurses>();
    app.schedule.add_state(&mut app.world, Hour::Day);
    app.schedule.add(OnEnter(Hour::Night), heal.in_set(Healing));
    let [guard, nurse] = ["Guard", "Nurse"]
        .map(|it| app.world.spawn(Guard { name: Name::new(it), health: Health(5) }));
    app.world.relate(nurse, Nurses, guard).unwrap();
    app.world.set_flag::<Asleep>(guard, true).unwrap();
    app.world.resource_mut::<NextState<Hour>>().unwrap().set(Hour::Night);
    app.frame(0.1).unwrap();
    assert_eq!(app.world.resource::<State<Hour>>().unwrap().get(), &Hour::Night);
    assert_eq!([guard, nurse].map(|it| app.world.get::<Health>(it).unwrap().0), [6, 5]);
}

/// A game's own types, with names that the ECS has too.
mod game {
    pub struct Bundle(pub u8);
    pub struct On(pub u8);
    pub struct QueryData(pub u8);
    pub struct Relation(pub u8);
    pub struct Single(pub u8);
    pub struct State(pub u8);
}

mod beside_the_prelude {
    use filbert::prelude::*;

    use super::game::*;

    /// It would not compile if one of the names were ambiguous.
    #[test]
    fn a_games_own_common_names_stay_unambiguous() {
        let mut world = World::new();
        let it = world.spawn((Bundle(1), On(2), QueryData(3), Relation(4), Single(5), State(6)));
        let mut all =
            world.iter::<(Entity, &Bundle, &On, &QueryData, &Relation, &Single, &State)>();
        let (found, a, b, c, d, e, f) = all.next().unwrap();
        assert_eq!((found, [a.0, b.0, c.0, d.0, e.0, f.0]), (it, [1, 2, 3, 4, 5, 6]));
    }
}
