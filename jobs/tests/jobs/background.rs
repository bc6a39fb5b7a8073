//! The background lane.

use std::sync::Arc;

use filbert_jobs::{Background, Pool};

use crate::support::{Count, Flag, fail, failure, wait_until, watchdog};

#[test]
fn frames_go_on_beside_a_long_task_whose_result_is_taken_once() {
    let (background, release) = (Background::new(1), Arc::new(Flag::default()));
    let released = Arc::clone(&release);
    let long = background.spawn(move || released.wait());
    let queued = background.spawn(|| 7);

    let rows = Count::default();
    Pool::new(2).for_each(100, |_| rows.add());
    assert_eq!((rows.get(), long.try_take(), queued.try_take()), (100, None, None));

    release.raise();
    wait_until(|| queued.is_finished());
    assert_eq!((queued.try_take(), queued.try_take()), (Some(7), None));
}

#[test]
fn a_panic_reaches_whoever_takes_the_result_and_the_lane_goes_on() {
    let background = Background::new(0);
    drop(background.spawn(|| fail(1)));
    assert_eq!(failure(|| background.spawn(|| fail(2)).wait()), 2);
    assert_eq!(background.spawn(|| 3).wait(), 3);
}

#[test]
fn a_task_may_wait_for_another_on_one_thread_and_outlive_the_lane() {
    watchdog(|| {
        let background = Background::new(1);
        let lane = background.clone();
        let outer = background.spawn(move || lane.spawn(|| 20).wait() + 1);
        drop(background);
        assert_eq!(outer.wait(), 21);
    });
}
