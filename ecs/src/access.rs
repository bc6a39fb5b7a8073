//! What queries and systems read and write, and when two of them may run together.

use crate::component::{ComponentId, Components};

/// Matches the tables that have all of `with` and none of `without`.
#[derive(Clone, Debug, Default)]
struct Clause {
    with: Vec<ComponentId>,
    without: Vec<ComponentId>,
}

/// A set of tables: those that match at least one of the clauses.
#[derive(Clone, Debug)]
pub struct TableSet(Vec<Clause>);

impl TableSet {
    pub(crate) fn all() -> Self {
        Self(vec![Clause::default()])
    }

    pub(crate) fn none() -> Self {
        Self(Vec::new())
    }

    pub(crate) fn with(id: ComponentId) -> Self {
        Self(vec![Clause { with: vec![id], without: Vec::new() }])
    }

    pub(crate) fn without(id: ComponentId) -> Self {
        Self(vec![Clause { with: Vec::new(), without: vec![id] }])
    }

    pub(crate) fn and(self, other: Self) -> Self {
        let pairs = self.0.iter().flat_map(|a| other.0.iter().map(move |b| (a, b)));
        let both = pairs.map(|(a, b)| Clause {
            with: [&a.with[..], &b.with].concat(),
            without: [&a.without[..], &b.without].concat(),
        });
        Self(both.collect())
    }

    pub(crate) fn or(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    /// Which of 64 tables are in the set. `tables_with` says which of them have a component.
    pub(crate) fn select(&self, tables_with: impl Fn(ComponentId) -> u64) -> u64 {
        self.0.iter().fold(0, |selected, clause| {
            let with = clause.with.iter().fold(u64::MAX, |bits, &id| bits & tables_with(id));
            selected | clause.without.iter().fold(with, |bits, &id| bits & !tables_with(id))
        })
    }

    /// Whether no table, present or future, can be in both.
    fn is_disjoint(&self, other: &Self) -> bool {
        let excludes = |a: &Clause, b: &Clause| a.with.iter().any(|id| b.without.contains(id));
        self.0.iter().all(|a| other.0.iter().all(|b| excludes(a, b) || excludes(b, a)))
    }
}

/// Whether something is read or written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Read,
    Write,
}

/// The items that both lists access, where at least one of them writes.
fn conflicts<T: Copy + PartialEq>(a: &[(T, Mode)], b: &[(T, Mode)]) -> impl Iterator<Item = T> {
    let conflicts = move |&&(thing, mode): &&(T, Mode)| {
        b.iter().any(|&(other, other_mode)| {
            thing == other && (mode == Mode::Write || other_mode == Mode::Write)
        })
    };
    a.iter().filter(conflicts).map(|&(thing, _)| thing)
}

fn first_conflict<T: Copy + PartialEq>(a: &[(T, Mode)], b: &[(T, Mode)]) -> Option<T> {
    conflicts(a, b).next()
}

/// The columns that one query touches.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    list: Vec<(ComponentId, Mode)>,
    aliased: Option<ComponentId>,
}

impl Columns {
    /// Records a borrow of a column's values.
    pub(crate) fn borrow(&mut self, id: ComponentId, mode: Mode) {
        self.aliased = self.aliased.or(first_conflict(&[(id, mode)], &self.list));
        self.list.push((id, mode));
    }

    /// Records a read of a column's change ticks. One query may both do this and write the column.
    pub(crate) fn watch(&mut self, id: ComponentId) {
        self.list.push((id, Mode::Read));
    }

    /// A column that the query borrows twice, at least once mutably.
    pub(crate) fn aliased(&self) -> Option<ComponentId> {
        self.aliased
    }
}

#[derive(Clone, Debug)]
pub(crate) struct QueryAccess {
    pub columns: Columns,
    pub tables: TableSet,
}

impl QueryAccess {
    fn conflict(&self, other: &Self) -> Option<ComponentId> {
        first_conflict(&self.columns.list, &other.columns.list)
            .filter(|_| !self.tables.is_disjoint(&other.tables))
    }

    fn writes(&self) -> bool {
        self.columns.list.iter().any(|&(_, mode)| mode == Mode::Write)
    }
}

/// Something that two systems, or two parameters, can conflict over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AccessTarget {
    Component(ComponentId),
    Resource(ComponentId),
    Events(ComponentId),
    Ids,
    Commands,
    World,
}

impl AccessTarget {
    pub fn describe(self, components: &Components) -> String {
        match self {
            Self::Component(id) => format!("component `{}`", components[id].name()),
            Self::Resource(id) => format!("resource `{}`", components[id].name()),
            Self::Events(id) => format!("events `{}`", components[id].name()),
            Self::Ids => "the entity allocator".into(),
            Self::Commands => "its commands".into(),
            Self::World => "the whole world".into(),
        }
    }
}

/// Everything that one system touches.
#[derive(Clone, Debug, Default)]
pub(crate) struct Access {
    pub queries: Vec<QueryAccess>,
    pub shared: Vec<(AccessTarget, Mode)>,
    pub reads_world: bool,
    pub has_locals: bool,
    pub has_commands: bool,
    pub has_scopes: bool,
    pub main_thread: bool,
    pub exclusive: bool,
}

impl Access {
    /// The first conflict that stops two parameters from being borrowed at once.
    pub fn conflict(&self, other: &Self) -> Option<AccessTarget> {
        let writes = |access: &Self| {
            access.has_locals
                || access.shared.iter().any(|&(_, mode)| mode == Mode::Write)
                || access.queries.iter().any(QueryAccess::writes)
        };
        let blocks = |a: &Self, b: &Self| a.exclusive || a.reads_world && writes(b);
        if blocks(self, other) || blocks(other, self) {
            return Some(AccessTarget::World);
        }
        let mut pairs = self.queries.iter().flat_map(|a| other.queries.iter().map(move |b| (a, b)));
        let component = pairs.find_map(|(a, b)| a.conflict(b)).map(AccessTarget::Component);
        component.or_else(|| first_conflict(&self.shared, &other.shared))
    }

    /// The first conflict that stops two systems from running at once. One that reads the whole
    /// world could see, in a hash or a snapshot, whether any other has run yet.
    pub fn system_conflict(&self, other: &Self) -> Option<AccessTarget> {
        let reads_world = self.reads_world || other.reads_world;
        reads_world.then_some(AccessTarget::World).or_else(|| self.conflict(other))
    }

    /// Every conflict, where [`system_conflict`](Self::system_conflict) gives only the first.
    pub fn all_conflicts(&self, other: &Self) -> Vec<AccessTarget> {
        let mut all = Vec::from_iter(self.system_conflict(other));
        let pairs = self.queries.iter().flat_map(|a| other.queries.iter().map(move |b| (a, b)));
        let components = pairs.filter(|(a, b)| a.conflict(b).is_some()).flat_map(|(a, b)| {
            conflicts(&a.columns.list, &b.columns.list).map(AccessTarget::Component)
        });
        for target in components.chain(conflicts(&self.shared, &other.shared)) {
            if !all.contains(&target) {
                all.push(target);
            }
        }
        all
    }

    /// What its parameters borrow mutably.
    pub fn written(&self) -> impl Iterator<Item = AccessTarget> {
        let columns = self.queries.iter().flat_map(|query| &query.columns.list);
        let columns = columns.map(|&(id, mode)| (AccessTarget::Component(id), mode));
        let all = columns.chain(self.shared.iter().copied());
        all.filter(|&(_, mode)| mode == Mode::Write).map(|(target, _)| target)
    }

    pub fn merge(&mut self, other: Self) {
        self.queries.extend(other.queries);
        self.shared.extend(other.shared);
        self.reads_world |= other.reads_world;
        self.has_locals |= other.has_locals;
        self.has_commands |= other.has_commands;
        self.has_scopes |= other.has_scopes;
        self.main_thread |= other.main_thread;
        self.exclusive |= other.exclusive;
    }
}
