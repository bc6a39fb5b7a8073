//! The queue of effects, as a rewind and a rollback drive it.

use std::sync::mpsc::{Sender, channel};

use filbert_scene::{Effect, Effects, StepKind};

struct Post(Sender<&'static str>, &'static str);

impl Effect for Post {
    fn perform(self: Box<Self>) {
        self.0.send(self.1).unwrap();
    }
}

#[test]
fn each_kind_of_step_has_its_own_effects() {
    let ((outbox, posted), mut effects) = (channel(), Effects::default());
    for (kind, expected) in [
        (StepKind::New, [true, true, true]),
        (StepKind::Recorded, [true, true, false]),
        (StepKind::Replayed, [true, false, false]),
        (StepKind::Repeated, [false, false, false]),
    ] {
        effects.begin_step(0, kind, Vec::new());
        let mut logged = false;
        effects.once(|| logged = true);
        effects.when_final(Post(outbox.clone(), ""));
        assert_eq!([effects.is_presented(), logged, posted.try_recv().is_ok()], expected);
    }
}

#[test]
fn after_a_rollback_only_the_last_run_of_each_step_takes_effect() {
    let ((outbox, posted), mut effects) = (channel(), Effects::default());
    let run = |effects: &mut Effects, step, kind, text| {
        effects.begin_step(step, kind, Vec::new());
        effects.when_final(Post(outbox.clone(), text));
    };
    effects.confirm_before(0);
    run(&mut effects, 0, StepKind::New, "right");
    run(&mut effects, 1, StepKind::New, "mispredicted");
    run(&mut effects, 2, StepKind::New, "mispredicted");
    run(&mut effects, 1, StepKind::Repeated, "corrected");
    run(&mut effects, 2, StepKind::Repeated, "open");
    assert_eq!(posted.try_iter().count(), 0);

    effects.confirm_before(2);
    assert_eq!(Vec::from_iter(posted.try_iter()), ["right", "corrected"]);
    assert_eq!(Vec::from_iter(effects.waiting::<Post>().map(|post| post.1)), ["open"]);
    run(&mut effects, 1, StepKind::Repeated, "final already");
    effects.confirm_before(3);
    assert_eq!(posted.try_iter().count(), 0);
}

#[test]
fn a_step_that_is_run_again_gets_the_answers_that_it_first_got() {
    let mut effects = Effects::default();
    let questions = [("a", 1), ("b", 7), ("a", 1), ("a", 2), ("a", 2)];
    let first = questions.map(|(name, answer): (_, u32)| effects.input(name, || answer));
    assert_eq!((first, effects.facts().len()), ([1, 7, 1, 2, 2], 3));

    effects.begin_step(0, StepKind::Repeated, effects.facts().to_vec());
    assert_eq!(questions.map(|(name, _)| effects.input(name, || 99u32)), first);
    effects.begin_step(1, StepKind::New, Vec::new());
    assert_eq!(effects.input("a", || 99u32), 99);
}
