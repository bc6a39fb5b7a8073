//! Hazel's script component, with the values saved for its fields.

use filbert_assets::{Data, DataFields, Result, SceneComponent};
use filbert_scene::{ScriptSlot, Scripts, StableId};

use super::scene::component;
use super::yaml::Node;

pub fn scripts(node: &Node<'_>) -> Result<SceneComponent> {
    let class = node.or("ClassName", Node::text, String::new())?;
    let mut saved = DataFields::new();
    for field in node.get("ScriptFields")?.map_or(Ok(&[][..]), Node::items)? {
        let name = field.require("Name")?.text()?;
        // As in Hazel, a later value wins.
        saved.retain(|(earlier, _)| *earlier != name);
        saved.extend(value(field)?.map(|data| (name.into(), data.with_numbers_as_read())));
    }
    // Hazel saves the component even if no class has been entered yet.
    let slots =
        if class.is_empty() && saved.is_empty() { vec![] } else { vec![ScriptSlot::new(class)] };
    let mut converted = component(&Scripts { slots });
    // The only empty struct in a slot is its `fields`. They are inserted as `Data`, since a `Value`
    // can't hold stable ids.
    converted.data.visit_mut(&mut |data| {
        if let Data::Struct(fields) = data
            && fields.is_empty()
        {
            *fields = std::mem::take(&mut saved);
        }
    });
    Ok(converted)
}

fn value(field: &Node<'_>) -> Result<Option<Data>> {
    let kind = field.require("Type")?.text()?;
    if kind == "None" {
        return Ok(None);
    }
    let data = field.require("Data")?;
    let vector = |floats: &[f32]| Data::List(floats.iter().copied().map(Data::F32).collect());
    Ok(Some(match kind.as_str() {
        "Float" => Data::F32(data.float()?),
        "Double" => Data::F64(data.float()?),
        "Bool" => Data::Bool(data.bool()?),
        "Char" => Data::UInt(letter(data).map_or_else(|| byte(data), Ok)?),
        "Byte" | "UByte" => Data::UInt(byte(data).or_else(|error| letter(data).ok_or(error))?),
        "Short" | "Int" | "Long" => Data::Int(data.integer()?),
        "UShort" | "UInt" | "ULong" => Data::UInt(data.integer()?),
        "Vector2" => vector(&data.floats::<2>()?),
        "Vector3" => vector(&data.floats::<3>()?),
        "Vector4" => vector(&data.floats::<4>()?),
        "Entity" => Data::Entity(Some(data.integer()?).filter(|&id| id != 0).map(StableId)),
        _ => data.to_data(),
    }))
}

/// Reads a byte. C#'s `byte` is unsigned, but Hazel saves it as signed.
fn byte(data: &Node<'_>) -> Result<u64> {
    data.integer::<u8>().or_else(|_| data.integer().map(i8::cast_unsigned)).map(u64::from)
}

/// Reads a single character as its code. Hazel's YAML library writes 8-bit values that way.
fn letter(data: &Node<'_>) -> Option<u64> {
    data.text().ok()?.parse::<char>().ok().map(u64::from)
}
