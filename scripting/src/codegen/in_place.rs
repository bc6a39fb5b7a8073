//! Generates a component's `Data` struct, through which C# uses its plain fields where they lie.

use filbert_ecs::{
    ComponentInfo,
    reflect::{PlacedField, Placement, Shape},
};

use super::{
    names::{doc, literal},
    types::{Types, member_names},
};
use crate::{bindings::encoded_size, layout::layout_hash};

/// The attribute that ties a class or struct to a Rust component.
pub(super) fn attribute(info: &ComponentInfo) -> String {
    let (name, hash, size) = (literal(info.name()), layout_hash(info), info.layout().size());
    let is_replaceable = info.placement().is_some_and(|it| it.is_replaceable());
    format!("[ComponentLayout({name}, {hash}, {size}, {is_replaceable})]")
}

/// What C# may do with a field where it lies. Anything else is a call into Rust.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    Nothing,
    Read,
    Write,
}

impl Reach {
    /// A shape may be written by hand, so it counts only where the placement agrees with it.
    fn of(shape: &Shape, field: Option<&PlacedField>) -> Self {
        let Some(field) = field else { return Self::Nothing };
        let own = if field.is_writable { Self::Write } else { Self::Read };
        match (shape, &field.placement) {
            (Shape::Bool, Placement::Bool) => own,
            (Shape::Bool | Shape::Entity, _) => Self::Nothing,
            (_, &Placement::Bytes(size)) if encoded_size(shape) == Some(size) => own,
            (Shape::Enum(shape), &Placement::Variant(count)) if shape.variants.len() == count => {
                own
            }
            (Shape::Struct(shape), Placement::Struct { fields, .. })
                if shape.fields.len() == fields.len() =>
            {
                let parts = shape.fields.iter().zip(fields);
                parts.map(|(it, placed)| Self::of(&it.shape, placed.as_ref())).fold(own, Self::min)
            }
            _ => Self::Nothing,
        }
    }
}

/// The members of a `Data` struct so far.
#[derive(Default)]
pub(super) struct DataStruct {
    body: String,
    /// How many private fields hold the parts of its properties.
    parts: usize,
}

/// The statements of a property's setter. The checks come first, so a bad value changes nothing.
#[derive(Default)]
struct Setter {
    checks: String,
    stores: String,
}

impl DataStruct {
    /// Adds a member for one of the component's fields, if it can be used in place.
    pub fn add(
        &mut self,
        (name, about, shape): (&str, &str, &Shape),
        field: Option<&PlacedField>,
        types: &mut Types,
    ) -> Reach {
        let is_entity = field.is_some_and(|it| it.placement == Placement::Entity);
        let is_entity = is_entity && *shape == Shape::Entity;
        let reach = if is_entity { Reach::Read } else { Reach::of(shape, field) };
        let Some(PlacedField { offset, placement, .. }) = field.filter(|_| reach > Reach::Nothing)
        else {
            return reach;
        };
        let kind = if is_entity { "EntityId".into() } else { types.name(shape) };
        let member = match placement {
            Placement::Variant(_) | Placement::Struct { .. } => {
                let mut setter = Setter::default();
                let get = self.add_parts(shape, placement, *offset, "value", &mut setter, types);
                match reach {
                    Reach::Write => format!(
                        "public {kind} {name} {{ readonly get => {get}; set {{ {}{}}} }}",
                        setter.checks, setter.stores
                    ),
                    _ => format!("public readonly {kind} {name} => {get};"),
                }
            }
            _ => {
                let modifier = if reach == Reach::Write { "" } else { "readonly " };
                format!("[{OFFSET}({offset})] public {modifier}{kind} {name};")
            }
        };
        self.body += &format!("\n        {}\n        {member}\n", doc(about));
        reach
    }

    /// Adds private fields for the numbers in a value. Returns the expression that reads the value,
    /// and adds the statements that store `value` to the setter.
    fn add_parts(
        &mut self,
        shape: &Shape,
        placement: &Placement,
        offset: usize,
        value: &str,
        setter: &mut Setter,
        types: &mut Types,
    ) -> String {
        let kind = types.name(shape);
        if let (Shape::Struct(shape), Placement::Struct { fields, .. }) = (shape, placement) {
            let mut members = String::new();
            let fields = shape.fields.iter().zip(fields.iter().flatten());
            for ((field, placed), name) in fields.zip(member_names(&kind, shape)) {
                let (at, part) = (offset + placed.offset, format!("{value}.{name}"));
                let get = self.add_parts(&field.shape, &placed.placement, at, &part, setter, types);
                members += &format!("{name} = {get}, ");
            }
            return format!("new {kind} {{ {members}}}");
        }
        let part = format!("_{}", self.parts);
        self.parts += 1;
        let (stored, get) = match placement {
            Placement::Variant(count) => {
                setter.checks += &format!("Call.CheckVariant((uint){value}, {count}); ");
                ("byte", format!("({kind}){part}"))
            }
            _ => (&*kind, part.clone()),
        };
        setter.stores += &format!("{part} = ({stored}){value}; ");
        self.body += &format!("\n        [{OFFSET}({offset})] private {stored} {part};\n");
        get
    }

    /// The struct's declaration, or nothing if it has no members.
    pub fn declare(self, name: &str, info: &ComponentInfo) -> String {
        let Some(default) = info.default_bytes().filter(|_| !self.body.is_empty()) else {
            return String::new();
        };
        format!(
            "\n    /// <summary>The component's plain fields, for systems.</summary>\n    {}\n    \
             [{INTEROP}.StructLayout({INTEROP}.LayoutKind.Explicit, Pack = 1, Size = {})]\n    \
             public struct {name}\n    {{\n        \
             /// <summary>Creates the component's default value.</summary>\n        \
             public {name}() => this = {INTEROP}.MemoryMarshal.Read<{name}>({default:?});\n{}    }}\n",
            attribute(info),
            default.len(),
            self.body
        )
    }
}

const INTEROP: &str = "global::System.Runtime.InteropServices";
const OFFSET: &str = "global::System.Runtime.InteropServices.FieldOffset";
