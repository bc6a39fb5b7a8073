//! Named groups of systems, which share an order and conditions.

use std::fmt::Debug;

use super::config::Body;
use super::label::{Label, Placement};
use super::{Condition, IntoSystem, SystemConfig};

/// A value that names a group of systems. Derive it.
///
/// Systems join a set with [`in_set`](IntoSystem::in_set), and
/// [`Schedule::configure_sets`](super::Schedule::configure_sets) orders sets and gives them
/// conditions. Two equal values are the same set.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system set",
    note = "add `#[derive(SystemSet, Debug, PartialEq, Eq)]` to it"
)]
pub trait SystemSet: Eq + Debug + Send + 'static {}

impl SystemSet for &'static str {}

impl SystemSet for String {}

/// Sets with their order and conditions; see [`IntoSetConfig`].
pub struct SetConfig(pub(super) SystemConfig);

/// A [`SystemSet`](trait@SystemSet) or a tuple of them, for
/// [`Schedule::configure_sets`](super::Schedule::configure_sets).
///
/// Commands are applied between the sets that it orders.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system set, or a tuple of them",
    note = "add `#[derive(SystemSet, Debug, PartialEq, Eq)]` to a set's type; systems go to `Schedule::add`"
)]
pub trait IntoSetConfig: Sized {
    /// The sets with their default settings.
    fn into_set_config(self) -> SetConfig;

    /// Runs its systems after those that `other` names; see [`IntoSystem::after`].
    fn after<L: Send + 'static>(self, other: L) -> SetConfig {
        let mut config = self.into_set_config();
        config.0.placement.order(Label::new(other), false, Some(true));
        config
    }

    /// The reverse of [`after`](Self::after).
    fn before<L: Send + 'static>(self, other: L) -> SetConfig {
        let mut config = self.into_set_config();
        config.0.placement.order(Label::new(other), true, Some(true));
        config
    }

    /// Nests it in another set, whose order and conditions then apply to it.
    fn in_set(self, set: impl SystemSet) -> SetConfig {
        SetConfig(self.into_set_config().0.in_set(set))
    }

    /// Runs the sets of a tuple one after another.
    fn chain(self) -> SetConfig {
        SetConfig(self.into_set_config().0.chain())
    }

    /// Like [`chain`](Self::chain), but commands go on waiting.
    fn chain_ignore_deferred(self) -> SetConfig {
        SetConfig(self.into_set_config().0.chain_ignore_deferred())
    }

    /// Runs its systems only when `condition` returns true. It is asked once in each run of the
    /// stage, before the first of them.
    fn run_if<M>(self, condition: impl Condition<M>) -> SetConfig {
        SetConfig(self.into_set_config().0.run_if(condition))
    }
}

impl IntoSetConfig for SetConfig {
    fn into_set_config(self) -> Self {
        self
    }
}

impl<S: SystemSet> IntoSetConfig for S {
    fn into_set_config(self) -> SetConfig {
        let label = Label::set(self);
        SetConfig(SystemConfig::with_body(label.text.clone(), Body::Set(label)))
    }
}

macro_rules! impl_set_tuple {
    ($($T:ident $index:tt),*) => {
        impl<$($T: IntoSetConfig),*> IntoSetConfig for ($($T,)*) {
            fn into_set_config(self) -> SetConfig {
                SetConfig(SystemConfig::group(vec![$(self.$index.into_set_config().0),*]))
            }
        }
    };
}

for_each_tuple!(impl_set_tuple);

/// A set that has been configured, or a tuple, which is a set with no value to name it.
pub(super) struct Set {
    pub id: usize,
    pub name: String,
    /// Absent for a tuple.
    pub value: Option<Label>,
    pub placement: Placement,
    /// For a tuple of systems, the call of `add` that it came from.
    pub batch: Option<usize>,
}

impl Set {
    pub fn is(&self, label: &Label) -> bool {
        match &self.value {
            _ if label.as_set_id() == Some(self.id) => true,
            Some(value) => value.matches(label),
            None => label.as_name() == Some(&self.name),
        }
    }

    /// Whether `label` names everything in this set.
    pub fn has(&self, label: &Label) -> bool {
        self.is(label) || self.placement.has(label)
    }
}

/// The indices of the sets that something is directly in.
pub(super) fn parents<'a>(
    sets: &'a [Set],
    member: &'a Placement,
) -> impl Iterator<Item = usize> + 'a {
    // A tuple's name is for ordering only, so a label of the same text does not join it.
    let joins = |set: &Set, label: &Label| {
        set.is(label) && (set.value.is_some() || label.as_name().is_none())
    };
    (0..sets.len()).filter(move |&set| member.labels.iter().any(|label| joins(&sets[set], label)))
}

/// The indices of the sets that something is in, at any depth.
pub(super) fn ancestors(sets: &[Set], member: &Placement) -> Vec<usize> {
    let (mut found, mut next) = (Vec::from_iter(parents(sets, member)), 0);
    while let Some(&set) = found.get(next) {
        for parent in parents(sets, &sets[set].placement) {
            if !found.contains(&parent) {
                found.push(parent);
            }
        }
        next += 1;
    }
    found
}
