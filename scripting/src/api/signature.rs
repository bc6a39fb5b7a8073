//! How C# sees a Rust function.

use filbert_ecs::reflect::Shape;

/// A method or property to generate.
#[derive(Clone, Debug)]
pub(super) struct Signature {
    pub class: String,
    pub name: String,
    pub doc: String,
    /// Whether the function's first parameter is the entity that the member is used on.
    pub has_this: bool,
    /// Without that entity.
    pub parameters: Vec<Parameter>,
    pub result: Option<Shape>,
    pub form: Form,
    /// Tells apart those that differ only in their parameters' types. It is 0 for most.
    pub overload: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Method,
    Getter,
    Property,
}

#[derive(Clone, Debug)]
pub(super) struct Parameter {
    pub name: String,
    pub passing: Passing,
    /// As C#.
    pub default: Option<String>,
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Passing {
    Value,
    Ref,
    Out,
}

impl Signature {
    /// Reads `Class.Name(a, out b, c = 1)`, or `Class.Name`, and pairs it with a function's shapes.
    pub fn parse(
        text: &str,
        doc: &str,
        (shapes, result): (Vec<(Shape, bool)>, Option<Shape>),
        form: Form,
    ) -> Result<Self, String> {
        let (path, list) = text.split_once('(').unwrap_or((text, ")"));
        let list = list.strip_suffix(')').ok_or("it must end with `)`")?;
        let (class, name) = path.split_once('.').ok_or("it must start with `Class.Name`")?;
        let mut words: Vec<_> = list.split(',').map(str::trim).filter(|w| !w.is_empty()).collect();
        if words.len() != shapes.len() {
            let (named, taken) = (words.len(), shapes.len());
            return Err(format!("it names {named} parameters, but the function takes {taken}"));
        }
        let mut shapes = shapes.into_iter();
        let has_this = words.first() == Some(&"this");
        if has_this && (words.remove(0), shapes.next()).1 != Some((Shape::Entity, false)) {
            return Err("`this` must be an `Entity`".into());
        }
        let parameters = words.into_iter().zip(shapes).map(Parameter::parse);
        let parameters = parameters.collect::<Result<Vec<_>, _>>()?;
        if form != Form::Method && (result.is_none() || !parameters.is_empty()) {
            return Err("a property must have a result, and no parameter but `this`".into());
        }
        let (class, name) = (identifier(class)?, identifier(name)?);
        Ok(Self { class, name, doc: doc.into(), has_this, parameters, result, form, overload: 0 })
    }

    /// The name that C# calls the function by.
    pub fn key(&self) -> String {
        let marks = "_".repeat(self.overload);
        format!("{}.{}/{}{marks}", self.class, self.name, self.parameters.len())
    }

    /// Whether the text of a signature is of a member with this one's class and name.
    pub fn is_named_as(&self, text: &str) -> bool {
        text.starts_with(&format!("{}.{}(", self.class, self.name))
    }

    pub fn setter_key(&self) -> String {
        format!("{}.{}=", self.class, self.name)
    }

    /// A bit for each `out` parameter, by its place in the Rust function.
    pub fn outs(&self) -> u8 {
        let places = (u8::from(self.has_this)..).zip(&self.parameters);
        places.filter(|(_, it)| it.passing == Passing::Out).map(|(place, _)| 1 << place).sum()
    }
}

impl Parameter {
    fn parse((text, (shape, is_reference)): (&str, (Shape, bool))) -> Result<Self, String> {
        let (text, default) = match text.split_once('=') {
            Some((text, default)) => (text.trim(), Some(default.trim().to_owned())),
            None => (text, None),
        };
        let (passing, name) = match text.split_once(' ') {
            Some(("ref", name)) => (Passing::Ref, name),
            Some(("out", name)) => (Passing::Out, name),
            _ => (Passing::Value, text),
        };
        if is_reference == (passing == Passing::Value) {
            return Err(format!("`{name}` must be `ref` or `out` if, and only if, it is `&mut`"));
        }
        Ok(Self { name: identifier(name)?, passing, default, shape })
    }
}

fn identifier(name: &str) -> Result<String, String> {
    let is_valid = name.starts_with(char::is_alphabetic)
        && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    is_valid.then(|| name.to_owned()).ok_or_else(|| format!("`{name}` is not a name"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_that_disagrees_with_its_function_says_how() {
        for (text, shapes, expected) in [
            ("Roll(sides)", vec![(Shape::F32, false)], "Class.Name"),
            ("Dice.Roll(sides", vec![(Shape::F32, false)], "end with"),
            ("Dice.Roll()", vec![(Shape::F32, false)], "names 0 parameters"),
            ("Dice.Roll(this)", vec![(Shape::F32, false)], "an `Entity`"),
            ("Dice.Roll(out sides)", vec![(Shape::F32, false)], "`&mut`"),
            ("Dice.Roll(sides)", vec![(Shape::F32, true)], "`&mut`"),
            ("Dice.Roll(int sides)", vec![(Shape::F32, false)], "not a name"),
        ] {
            let error = Signature::parse(text, "", (shapes, None), Form::Method).unwrap_err();
            assert!(error.contains(expected), "{text}: {error}");
        }
    }
}
