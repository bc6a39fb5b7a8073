//! Generates the class of a component: a view whose properties read and write the engine's data.

use filbert_ecs::{
    ComponentInfo,
    reflect::{PlacedField, Placement, Shape},
};
use filbert_scene::script_api::{ScriptApi, Signature, can_cross};

use super::{
    in_place::{self, DataStruct, Reach},
    members,
    names::{Names, doc, literal},
    types::Types,
};

/// Stands for the name of the `Data` struct, which is chosen once all other names are known.
const DATA: &str = "\0";

/// `is_in_tables` is false for a flag or a relationship, whose fields can't be used in place.
pub(super) fn class(
    api: &ScriptApi,
    (info, is_in_tables): (&ComponentInfo, bool),
    class: &str,
    functions: &[&Signature],
    types: &mut Types,
) -> String {
    let mut names = Names::of_members(class);
    for name in ["Entity", "ReadField", "WriteField"] {
        names.reserve(name);
    }
    functions.iter().for_each(|function| names.reserve(&function.name));
    let placement = info.placement().filter(|_| is_in_tables);
    let (about, fields, placed) = match (info.shape(), placement) {
        (Some(Shape::Struct(shape)), placement) => {
            let fields = shape.fields.iter().map(|it| (&*it.name, &*it.tooltip, &it.shape));
            let placed = match placement {
                Some(Placement::Struct { fields, .. }) if fields.len() == shape.fields.len() => {
                    fields
                }
                _ => Vec::new(),
            };
            (&*shape.tooltip, fields.collect(), placed)
        }
        // A type that is not a struct with named fields gets the single property `Value`.
        (shape, placement) => {
            let whole = |placement| PlacedField { offset: 0, placement, is_writable: true };
            let field = shape.map(|shape| ("", "The component's value.", shape));
            ("", Vec::from_iter(field), vec![placement.map(whole)])
        }
    };

    let (mut body, mut data) = (String::new(), DataStruct::default());
    for (index, (field, about, shape)) in fields.into_iter().enumerate() {
        if !can_cross(shape) || api.is_field_hidden(info.name(), field) {
            continue;
        }
        let is_whole = field.is_empty() || field.eq_ignore_ascii_case(class);
        let name = names.claim(if is_whole { "Value" } else { field }, "Value");
        let reach =
            data.add((&name, about, shape), placed.get(index).and_then(Option::as_ref), types);
        body += &property((&name, about, shape), field, reach, types);
    }
    for function in functions {
        body += &members::member(api, function, "Entity", types);
    }
    // A nested struct would hide a type of the same name from the class's members.
    let data_name =
        names.claim(if types.has_name("Data") { "DataStruct" } else { "Data" }, "Struct");
    let body = body.replace(DATA, &data_name) + &data.declare(&data_name, info);
    let about = doc(api.class_description(class).unwrap_or(about));
    let attribute = in_place::attribute(info);
    format!("\n{about}\n{attribute}\npublic sealed class {class} : Component\n{{{body}}}\n")
}

fn property(
    (name, about, shape): (&str, &str, &Shape),
    field: &str,
    reach: Reach,
    types: &mut Types,
) -> String {
    let (kind, field) = (types.name(shape), literal(field));
    let get = match (reach, shape) {
        (Reach::Nothing, _) => format!("ReadField({field}u8){}", types.read(shape)),
        (_, Shape::Entity) => format!("Entity_(Read_<{DATA}>().{name})"),
        _ => format!("Read_<{DATA}>().{name}"),
    };
    let set = match reach {
        Reach::Write => format!("Write_<{DATA}>().{name} = value"),
        _ => format!(
            "WriteField({field}u8){}.Send(\"Component.Set\"u8)",
            types.write(shape, "value")
        ),
    };
    // Left to itself, the JIT doesn't inline what is this large once its callees are inlined.
    let inline =
        if reach == Reach::Nothing { "" } else { "[Inline_(Inlining_.AggressiveInlining)] " };
    format!(
        "\n    {}\n    public {kind} {name}\n    {{\n        \
         {inline}get => {get};\n        {inline}set => {set};\n    }}\n",
        doc(about)
    )
}
