//! Generates the C# method or property that calls a Rust function.

use filbert_ecs::reflect::Shape;
use filbert_scene::script_api::{MemberKind, Parameter, Passing, ScriptApi, Signature};

use super::{names::doc, types::Types};

/// Generates the C# member for one function. `this` is the C# expression for the entity, within the
/// member's class.
pub(super) fn member(
    api: &ScriptApi,
    signature: &Signature,
    this: &str,
    types: &mut Types,
) -> String {
    let Signature { name, parameters, result, .. } = signature;
    let (modifiers, start) = match signature.has_this {
        true => ("public", format!("Hosting.Call.New.Put({this})")),
        false => ("public static", "Hosting.Call.New".to_owned()),
    };
    let kind = result.as_ref().map_or("void".into(), |shape| types.name(shape));
    let head = format!("\n    {}\n    {modifiers} {kind} {name}", doc(&signature.doc));
    let call = call(api, signature, &start, types);
    let read = result.as_ref().map(|shape| types.read(shape)).unwrap_or_default();

    match (signature.kind, result) {
        (MemberKind::Getter, _) => format!("{head} => {call}{read};\n"),
        (MemberKind::Property, Some(shape)) => format!(
            "{head}\n    {{\n        get => {call}{read};\n        \
             set => {start}{}.Send(\"{}\"u8);\n    }}\n",
            types.write(shape, "value"),
            signature.setter_key()
        ),
        _ => {
            let list: Vec<_> = parameters.iter().map(|it| declaration(it, types)).collect();
            let head = format!("{head}({})", list.join(", "));
            let received: String = parameters.iter().map(|it| receive(it, types)).collect();
            if received.is_empty() {
                return format!("{head} =>\n        {call}{read};\n");
            }
            let end = result.as_ref().map(|_| format!("        return reply_{read};\n"));
            let end = end.unwrap_or_default();
            format!("{head}\n    {{\n        Reply reply_ = {call};\n{received}{end}    }}\n")
        }
    }
}

/// Generates the method of a system parameter for one function.
pub(super) fn system_method(api: &ScriptApi, signature: &Signature, types: &mut Types) -> String {
    let Signature { name, parameters, result, has_this, .. } = signature;
    let start =
        if *has_this { "Hosting.Call.InSystem.PutId(@entity)" } else { "Hosting.Call.InSystem" };
    let call = call(api, signature, start, types);
    let mut list = Vec::from_iter(has_this.then(|| "EntityId @entity".to_owned()));
    let (mut about, mut received) = (signature.doc.clone(), String::new());
    let mut returned =
        result.as_ref().map(|it| (types.name(it), format!("reply_{}", types.read(it))));
    for parameter in parameters {
        let (Passing::Out, Shape::List(item)) = (parameter.passing, &parameter.shape) else {
            list.push(declaration(parameter, types));
            received += &receive(parameter, types);
            continue;
        };
        // A system has no list to refill, since it keeps nothing and allocates nothing.
        let (span, reader) = (&parameter.name, types.reader(item));
        list.push(format!("System.Span<{}> @{span}", types.name(item)));
        received += &format!("        int {span}_ = reply_.Fill(@{span}, {reader});\n");
        returned = Some(("int".into(), format!("{span}_")));
        about += &format!(
            " Here the list is the span `{span}`, which gets as many as fit, and the result is how \
             many there are."
        );
    }
    let (kind, end) = returned.map_or(("void".into(), String::new()), |(kind, value)| {
        (kind, format!("        return {value};\n"))
    });
    format!(
        "\n    {}\n    public {kind} {name}({})\n    {{\n        Reply reply_ = {call};\n{received}{end}    }}\n",
        doc(&about),
        list.join(", ")
    )
}

/// The expression that sends the arguments and gives the `Reply`.
fn call(api: &ScriptApi, signature: &Signature, start: &str, types: &mut Types) -> String {
    let key = signature.key();
    if let Some(name) = remembered_by(api, signature) {
        return format!("{start}.Ask(\"{key}\"u8, @{name})");
    }
    let sent = signature.parameters.iter().filter(|it| it.passing != Passing::Out);
    let sent: String = sent.map(|it| types.write(&it.shape, &format!("@{}", it.name))).collect();
    format!("{start}{sent}.Send(\"{key}\"u8)")
}

/// If a function only looks a name up in resources, the parameter that holds the name. Its answer
/// can't change until Rust is next given the world to write, so C# remembers it.
fn remembered_by<'a>(api: &ScriptApi, signature: &'a Signature) -> Option<&'a str> {
    let reads = &api.system_parameter(signature.system_parameter.as_ref()?)?.reads;
    let [Parameter { name, passing: Passing::Value, shape: Shape::String, .. }] =
        &signature.parameters[..]
    else {
        return None;
    };
    let is_small =
        matches!(signature.result, Some(Shape::Bool | Shape::Int(_) | Shape::F32 | Shape::F64));
    (is_small && !signature.has_this && reads.components().next().is_none()).then_some(name)
}

pub(super) fn declaration(parameter: &Parameter, types: &mut Types) -> String {
    let kind = match (parameter.passing, &parameter.shape) {
        (Passing::Out, Shape::List(item)) => {
            format!("System.Collections.Generic.List<{}>", types.name(item))
        }
        (Passing::Value, Shape::List(item)) => format!("System.ReadOnlySpan<{}>", types.name(item)),
        (Passing::Out, shape) => format!("out {}", types.name(shape)),
        (Passing::Ref, shape) => format!("ref {}", types.name(shape)),
        (Passing::Value, shape) => types.name(shape),
    };
    let default = parameter.default.as_ref().map(|text| format!(" = {text}")).unwrap_or_default();
    format!("{kind} @{}{default}", parameter.name)
}

fn receive(Parameter { name, passing, shape, .. }: &Parameter, types: &mut Types) -> String {
    match (passing, shape) {
        (Passing::Value, _) => String::new(),
        (Passing::Out, Shape::List(item)) => {
            format!("        reply_.Refill(@{name}, {});\n", types.reader(item))
        }
        _ => format!("        @{name} = reply_{};\n", types.read(shape)),
    }
}
