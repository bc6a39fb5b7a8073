//! Generates the C# method or property that calls a Rust function.

use filbert_ecs::reflect::Shape;
use filbert_scene::script_api::{MemberKind, Parameter, Passing, Signature};

use super::{names::doc, types::Types};

/// Generates the C# member for one function. `this` is the C# expression for the entity, within the
/// member's class.
pub(super) fn member(signature: &Signature, this: &str, types: &mut Types) -> String {
    let Signature { name, parameters, result, .. } = signature;
    let (modifiers, start) = match signature.has_this {
        true => ("public", format!("Hosting.Call.New.Put({this})")),
        false => ("public static", "Hosting.Call.New".to_owned()),
    };
    let kind = result.as_ref().map_or("void".into(), |shape| types.name(shape));
    let head = format!("\n    {}\n    {modifiers} {kind} {name}", doc(&signature.doc));
    let sent = parameters.iter().filter(|it| it.passing != Passing::Out);
    let sent: String = sent.map(|it| types.write(&it.shape, &format!("@{}", it.name))).collect();
    let call = format!("{start}{sent}.Send(\"{}\"u8)", signature.key());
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
