//! States, with their enter and exit systems.

use filbert_ecs::State;
use filbert_ecs::prelude::*;

use crate::sets::{frame, logging_world, note};
use crate::{A, Log};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
enum Game {
    #[default]
    Menu,
    Level(u8),
}

const ALL: [Game; 3] = [Game::Menu, Game::Level(1), Game::Level(2)];

fn next(world: &mut World) -> &mut NextState<Game> {
    world.resource_mut().unwrap()
}

/// Logs 10 + n on entering the nth state, 20 + n on leaving it, and 30 + n in each of its frames.
/// Each state has one entity, and 40 + the number of those ends each frame.
fn game(world: &mut World) -> Schedule {
    let mut schedule = Schedule::new();
    schedule.set_always_parallel(true);
    for (n, state) in (0..).zip(ALL) {
        let spawn = move |mut commands: Commands| _ = commands.spawn((A(n), DespawnOnExit(state)));
        let leave =
            move |all: Query<&A>, mut log: ResMut<Log>| log.0.push(20 + all.single().unwrap().0);
        schedule.add(OnEnter(state), (note(10 + n), spawn)).add(OnExit(state), leave);
        schedule.add(Stage::Update, note(30 + n).run_if(in_state(state)));
    }
    schedule.add(OnTransition { exited: ALL[0], entered: ALL[1] }, note(1));
    schedule.add(Stage::Update, note(2).run_if(state_changed::<Game>));
    schedule.add(Stage::Update, |all: Query<&A>, mut log: ResMut<Log>| {
        log.0.push(40 + all.count() as u64);
    });
    schedule.add_state(world, Game::Menu);
    schedule
}

#[test]
fn states_follow_a_plain_model_through_restores_forks_and_checkpoints() {
    let run = |threads, interrupts: bool| {
        let mut world = logging_world(threads);
        let mut schedule = game(&mut world);
        assert_eq!(frame(&mut schedule, &mut world), [10, 30, 2, 41]);
        let (mut present, mut random, mut hashes) = (0, 7_u64, Vec::new());
        for _ in 0..120 {
            random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let [how, wanted, interruption] = [40, 48, 56].map(|shift| (random >> shift) % 12);
            let (how, wanted) = (how % 3, wanted % 3);
            let before = world.state_hash().unwrap();
            match how {
                0 => next(&mut world).set(ALL[wanted as usize]),
                1 => next(&mut world).set_unless_current(ALL[wanted as usize]),
                _ => {}
            }
            assert_eq!(world.state_hash().unwrap() == before, how == 2);
            match interruption {
                0 if interrupts => world.restore(&world.snapshot().unwrap()).unwrap(),
                1 if interrupts => {
                    world = world.fork().unwrap();
                    schedule = game(&mut world);
                }
                2 if interrupts => {
                    let image = std::mem::replace(&mut world, logging_world(threads)).image();
                    schedule = game(&mut world);
                    schedule.prepare(&mut world).unwrap();
                    schedule.restore_image(&mut world, &image.unwrap()).unwrap();
                }
                _ => {}
            }

            let mut expected = Vec::new();
            if how == 0 || how == 1 && wanted != present {
                expected.push(20 + present);
                expected.extend(((present, wanted) == (0, 1)).then_some(1));
                expected.extend([10 + wanted, 30 + wanted, 2]);
                present = wanted;
            } else {
                expected.push(30 + present);
            }
            expected.push(41);
            assert_eq!(frame(&mut schedule, &mut world), expected);
            assert_eq!(**world.resource::<State<Game>>().unwrap(), ALL[present as usize]);
            hashes.push(world.state_hash().unwrap());
        }
        hashes
    };
    let expected = run(1, false);
    [1, 2, 3, 8, 16].into_iter().for_each(|threads| assert!(run(threads, true) == expected));
}

#[test]
fn the_first_state_is_entered_after_start_and_a_change_from_input_counts_in_its_frame() {
    let (mut world, mut schedule) = (logging_world(1), Schedule::new());
    schedule.add_state(&mut world, Game::Menu).add(Stage::Start, note(1));
    schedule
        .add(OnEnter(Game::Menu), note(2))
        .add(OnEnter(Game::Level(1)), note(4).run_if(run_once));
    let play = |mut next: ResMut<NextState<Game>>| next.set(Game::Level(1));
    schedule.add(Stage::PreUpdate, (note(3), play).run_if(in_state(Game::Menu)));
    assert_eq!(frame(&mut schedule, &mut world), [1, 2, 3, 4]);
    let changes = [(None, Game::Menu), (Some(Game::Menu), Game::Level(1))];
    let changes = changes.map(|(exited, entered)| StateTransition { exited, entered });
    assert_eq!(world.events::<StateTransition<Game>>(), changes);
}

#[test]
fn a_state_that_its_enter_system_sets_again_changes_once_a_frame() {
    let (mut world, mut schedule) = (logging_world(1), Schedule::new());
    let again = |mut next: ResMut<NextState<Game>>| next.set(Game::Menu);
    schedule.add_state(&mut world, Game::Menu).add(OnEnter(Game::Menu), (note(1), again));
    frame(&mut schedule, &mut world);
    assert_eq!(frame(&mut schedule, &mut world), [1]);
}

#[test]
fn a_state_that_was_never_added_is_named() {
    let error = Schedule::new().add(OnEnter(Game::Menu), note(1)).run(&mut logging_world(1));
    assert_eq!(
        error.unwrap_err().to_string(),
        "system `change_state<Game>` needs the resource `State<Game>`, which is missing"
    );
}

#[test]
fn each_transition_orders_a_shared_function_by_itself() {
    fn save(mut log: ResMut<Log>) {
        log.0.push(1);
    }
    fn fade(mut log: ResMut<Log>) {
        log.0.push(2);
    }
    let (mut world, mut schedule) = (logging_world(1), Schedule::new());
    schedule.add_state(&mut world, Game::Menu);
    schedule.add(OnEnter(Game::Menu), fade.after(save)).add(OnEnter(Game::Menu), save);
    schedule.add(OnExit(Game::Menu), (fade.after(save), save));
    schedule.add(OnEnter(Game::Level(1)), (save.after(fade), fade));
    schedule.run(&mut world).unwrap();
    assert_eq!(Log::take(&mut world), [1, 2]);
    next(&mut world).set(Game::Level(1));
    schedule.run(&mut world).unwrap();
    assert_eq!(Log::take(&mut world), [1, 2, 2, 1]);
}
