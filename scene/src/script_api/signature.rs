//! How C# sees a Rust function.

use filbert_ecs::reflect::{Field, Shape};

/// A method or property to generate.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Signature {
    /// The C# class that has the member.
    pub class: String,
    /// The member's name.
    pub name: String,
    /// The member's documentation.
    pub doc: String,
    /// Whether the function's first parameter is the entity that the member is used on.
    pub has_this: bool,
    /// The parameters, not counting `this`.
    pub parameters: Vec<Parameter>,
    /// What it returns, if anything.
    pub result: Option<Shape>,
    /// Whether it is a method or a property.
    pub kind: MemberKind,
    /// Tells apart methods that differ only in their parameters' types. It is 0 for most.
    pub overload: usize,
    /// The [system parameter](super::SystemParameter) that it is also a method of, if any.
    pub system_parameter: Option<String>,
}

/// How a function appears in its class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemberKind {
    /// A method.
    Method,
    /// A read-only property.
    Getter,
    /// A property with a getter and a setter.
    Property,
}

/// One parameter of a [`Signature`], or of a callback.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name in C#.
    pub name: String,
    /// Whether it is passed by value or by reference.
    pub passing: Passing,
    /// Its default value, as a C# expression.
    pub default: Option<String>,
    /// Its type.
    pub shape: Shape,
}

/// How an argument is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// By value.
    Value,
    /// As `ref`: the function reads it and may change it.
    Ref,
    /// As `out`: the function sets it.
    Out,
}

impl Signature {
    /// Reads `Class.Name(a, out b, c = 1)`, or `Class.Name`, and pairs it with a function's shapes.
    pub(super) fn parse(
        text: &str,
        doc: &str,
        (shapes, result): (Vec<(Shape, bool)>, Option<Shape>),
        kind: MemberKind,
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
        if kind != MemberKind::Method && (result.is_none() || !parameters.is_empty()) {
            return Err("a property must have a result, and no parameter but `this`".into());
        }
        let (class, name) = (identifier(class)?, identifier(name)?);
        Ok(Self {
            class,
            name,
            doc: doc.into(),
            has_this,
            parameters,
            result,
            kind,
            overload: 0,
            system_parameter: None,
        })
    }

    /// The name that C# calls the function by.
    pub fn key(&self) -> String {
        let marks = "_".repeat(self.overload);
        format!("{}.{}/{}{marks}", self.class, self.name, self.parameters.len())
    }

    /// Whether the two have the same [`key`](Self::key).
    pub(super) fn has_same_key(&self, other: &Self) -> bool {
        (&self.name, &self.class, self.parameters.len(), self.overload)
            == (&other.name, &other.class, other.parameters.len(), other.overload)
    }

    /// Whether the signature `text` has the same class and name as this one.
    pub(super) fn is_named_as(&self, text: &str) -> bool {
        text.starts_with(&format!("{}.{}(", self.class, self.name))
    }

    /// The name that C# calls a property's setter by.
    pub fn setter_key(&self) -> String {
        format!("{}.{}=", self.class, self.name)
    }

    /// Whether every type that it mentions [can cross](can_cross) to C#.
    pub(super) fn can_cross(&self) -> bool {
        self.parameters.iter().map(|it| &it.shape).chain(&self.result).all(can_cross)
    }

    /// A bit for each `out` parameter, by its position in the Rust function.
    pub(super) fn out_mask(&self) -> u8 {
        let indices = (u8::from(self.has_this)..).zip(&self.parameters);
        indices.filter(|(_, it)| it.passing == Passing::Out).map(|(index, _)| 1 << index).sum()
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

/// Whether C# has a type for this shape. It has none for a `Value` or an `Option<Option<_>>`.
pub fn can_cross(shape: &Shape) -> bool {
    let all = |fields: &[Field]| fields.iter().all(|field| can_cross(&field.shape));
    match shape {
        Shape::Dynamic => false,
        Shape::Option(item) => !matches!(**item, Shape::Option(_)) && can_cross(item),
        Shape::List(item) | Shape::Array(item, _) => can_cross(item),
        Shape::Struct(shape) => all(&shape.fields),
        Shape::Enum(shape) => shape.variants.iter().all(|variant| all(&variant.fields)),
        _ => true,
    }
}

pub(super) fn identifier(name: &str) -> Result<String, String> {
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
            let error = Signature::parse(text, "", (shapes, None), MemberKind::Method).unwrap_err();
            assert!(error.contains(expected), "{text}: {error}");
        }
    }
}
