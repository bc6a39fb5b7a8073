//! Detects a truncated scene file.
//!
//! A `.hazel` has no end marker, and most prefixes of one are valid YAML. But Hazel writes every
//! key of a component, so truncation usually leaves the last component incomplete.

use filbert_assets::Error;

use super::yaml::Node;

/// For each component, the last of the keys that every version of Hazel writes.
const LAST_KEYS: [(&str, &str); 10] = [
    ("TagComponent", "Tag"),
    ("TransformComponent", "Scale"),
    ("CameraComponent", "FixedAspectRatio"),
    ("ScriptComponent", "ClassName"),
    ("SpriteRendererComponent", "Color"),
    ("CircleRendererComponent", "Fade"),
    ("Rigidbody2DComponent", "FixedRotation"),
    ("BoxCollider2DComponent", "RestitutionThreshold"),
    ("CircleCollider2DComponent", "RestitutionThreshold"),
    ("TextComponent", "LineSpacing"),
];

/// A warning, if the end of the file shows that it was cut.
pub fn warning(text: &str, document: &Node<'_>) -> Option<Error> {
    let last = document.last_value();
    let cause = missing_key(document).or_else(|| unfinished_line(text, last))?;
    Some(last.error(format!("the file seems to be cut short: {cause}")))
}

fn missing_key(document: &Node<'_>) -> Option<String> {
    let Some(entities) = document.get("Entities").ok()? else {
        return Some("it has no `Entities`".into());
    };
    let (entity, earlier) = entities.items().ok()?.split_last()?;
    let (name, component) = entity.entries().ok()?.last()?;
    let has = |node: &Node<'_>, key| matches!(node.get(key), Ok(Some(_)));
    let lacks = |owner: &str, key: &str| Some(format!("its last {owner} has no `{key}`"));

    // Older versions of Hazel write no `TilingFactor`, so it is expected only if an earlier sprite
    // has one.
    let mut sprites = earlier.iter().filter_map(|it| it.get("SpriteRendererComponent").ok()?);
    let last_key = match LAST_KEYS.iter().find(|(known, _)| known == name) {
        Some(("SpriteRendererComponent", _)) if sprites.any(|it| has(it, "TilingFactor")) => {
            Some("TilingFactor")
        }
        known => known.map(|&(_, key)| key),
    };
    match last_key {
        Some(key) if !has(component, key) => lacks(&format!("`{name}`"), key),
        // Every entity starts with its id, its tag and its transform.
        _ if ["Entity", "TagComponent"].contains(&&**name)
            && !has(entity, "TransformComponent") =>
        {
            lacks("entity", "TransformComponent")
        }
        _ => None,
    }
}

fn unfinished_line(text: &str, last: &Node<'_>) -> Option<String> {
    let line = text.rsplit(['\n', '\r']).next()?;
    let word = line.rsplit(' ').next()?;
    // Hazel never writes a number with a trailing zero after its point, or with a trailing point.
    let is_cut_number = word.contains('.')
        && word.ends_with(['0', '.'])
        && !word.contains('e')
        && last.float::<f64>().is_ok();
    let is_only_indent = !line.is_empty() && line.trim().is_empty();
    if last.is_null() {
        Some("its last key has no value".into())
    } else {
        (is_cut_number || is_only_indent).then(|| "it ends within a line".into())
    }
}
