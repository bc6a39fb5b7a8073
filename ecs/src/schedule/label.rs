//! The values that name systems in `before`, `after`, `remove` and sets.
#![allow(unsafe_code)]

use std::any::{Any, TypeId, type_name};
use std::borrow::Cow;
use std::sync::Arc;

use super::SystemSet;
use crate::names::short_type_name;

pub(super) struct Label {
    key: Key,
    /// How errors and reports show it.
    pub text: String,
    /// Whether it was given as a [`SystemSet`].
    pub is_set: bool,
    /// Whether it is a set, such as an `OnEnter`, that users think of as a schedule of its own.
    pub is_scope: bool,
}

enum Key {
    /// A type with only one value, or a closure.
    Type(TypeId),
    /// A string of any type, which is the label's text.
    Name,
    /// A value that one byte describes, as most enums' do.
    Byte(TypeId, u8),
    /// Any other value. Only a set comes with the function that compares two of them.
    Value(Box<dyn Any + Send>, Option<fn(&dyn Any, &dyn Any) -> bool>),
    /// The set of a stage that has this id.
    SetId(usize),
}

/// Whether every value of `L` is one initialised byte. `Option` can use a byte's spare values only
/// if the byte is always initialised.
const fn is_one_byte<L>() -> bool {
    size_of::<L>() == 1 && size_of::<Option<L>>() == 1
}

/// Whether values of `L` may be told apart with no trait's help. A constant cannot ask if a type
/// is a string, so this passes every type of a string's size.
pub(super) const fn may_be_comparable<L>() -> bool {
    let size = size_of::<L>();
    size == 0 || is_one_byte::<L>() || size == size_of::<&str>() || size == size_of::<String>()
}

fn as_text(value: &dyn Any) -> Option<&str> {
    let borrowed = value.downcast_ref::<&str>().copied();
    borrowed
        .or_else(|| value.downcast_ref::<String>().map(|it| &**it))
        .or_else(|| value.downcast_ref::<Cow<'static, str>>().map(|it| &**it))
        .or_else(|| value.downcast_ref::<Box<str>>().map(|it| &**it))
        .or_else(|| value.downcast_ref::<Arc<str>>().map(|it| &**it))
}

impl Label {
    /// Labels need no derives, so this has only the value's type and layout to go by.
    pub fn new<L: Send + 'static>(value: L) -> Self {
        if let Some(name) = as_text(&value) {
            return Self::name(name.to_owned());
        }
        let key = if size_of::<L>() == 0 || type_name::<L>().ends_with("{{closure}}") {
            Key::Type(TypeId::of::<L>())
        } else if is_one_byte::<L>() {
            // SAFETY: `L` is one byte with a niche, so that byte is initialised in every value.
            Key::Byte(TypeId::of::<L>(), unsafe { (&raw const value).cast::<u8>().read() })
        } else {
            Key::Value(Box::new(value), None)
        };
        Self { key, text: short_type_name::<L>(), is_set: false, is_scope: false }
    }

    pub fn set<S: SystemSet>(set: S) -> Self {
        let text = as_text(&set).map_or_else(|| format!("{set:?}"), str::to_owned);
        let mut label = Self { text, is_set: true, ..Self::new(set) };
        if let Key::Value(_, equals) = &mut label.key {
            *equals = Some(|a, b| a.downcast_ref::<S>() == b.downcast_ref::<S>());
        }
        label
    }

    pub fn of_type<F: 'static>() -> Self {
        Self {
            key: Key::Type(TypeId::of::<F>()),
            text: String::new(),
            is_set: false,
            is_scope: false,
        }
    }

    pub fn name(text: String) -> Self {
        Self { key: Key::Name, text, is_set: false, is_scope: false }
    }

    pub fn set_id(id: usize) -> Self {
        Self { key: Key::SetId(id), text: String::new(), is_set: false, is_scope: false }
    }

    pub fn as_name(&self) -> Option<&str> {
        matches!(self.key, Key::Name).then_some(&self.text)
    }

    pub fn as_set_id(&self) -> Option<usize> {
        if let Key::SetId(id) = self.key { Some(id) } else { None }
    }

    /// Whether it holds data, and has no way to compare that.
    pub fn is_opaque(&self) -> bool {
        matches!(self.key, Key::Value(_, None))
    }

    /// Whether there is no telling if this is `other`. It is so for two function pointers, which
    /// have one type.
    pub fn is_confusable_with(&self, other: &Self) -> bool {
        let Key::Value(value, None) = &self.key else { return false };
        match &other.key {
            Key::Type(id) => *id == (**value).type_id(),
            Key::Value(other, None) => (**other).type_id() == (**value).type_id(),
            _ => false,
        }
    }

    pub fn matches(&self, other: &Self) -> bool {
        match (&self.key, &other.key) {
            (Key::Type(a), Key::Type(b)) => a == b,
            (Key::Name, Key::Name) => self.text == other.text,
            (Key::Byte(a, a_byte), Key::Byte(b, b_byte)) => (a, a_byte) == (b, b_byte),
            (Key::Value(a, a_equals), Key::Value(b, b_equals)) => {
                a_equals.or(*b_equals).is_some_and(|equals| equals(&**a, &**b))
            }
            (Key::SetId(a), Key::SetId(b)) => a == b,
            _ => false,
        }
    }
}

/// One `before` or `after`, or one link of a chain.
pub(super) struct Order {
    pub other: Label,
    pub is_before: bool,
    /// Whether commands are applied between the two. Only a chain says.
    pub syncs: Option<bool>,
    /// Set once a name has been found, so that its system may be removed later.
    pub is_checked: bool,
}

/// The labels of a system or a set, and its order among the others.
#[derive(Default)]
pub(super) struct Placement {
    pub labels: Vec<Label>,
    pub orders: Vec<Order>,
}

impl Placement {
    pub fn order(&mut self, other: Label, is_before: bool, syncs: Option<bool>) {
        self.orders.push(Order { other, is_before, syncs, is_checked: false });
    }

    pub fn has(&self, label: &Label) -> bool {
        self.labels.iter().any(|own| own.matches(label))
    }
}
