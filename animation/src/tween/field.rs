//! Reaching the numbers at a path such as `Transform.translation.y`.

use filbert_ecs::reflect::{Field, Name, Shape, Step, Value, VectorShape};
use filbert_ecs::{ComponentId, Entity, World};
use glam::{EulerRot, Quat};

/// The numbers that a path leads to.
pub(super) struct Target {
    component: ComponentId,
    steps: Vec<Step>,
    /// Of a number or a vector.
    shape: Shape,
    /// Whether only that rotation's angle about Z is meant.
    is_angle: bool,
}

/// Compares names, so that Rust's `corner_radius` and C#'s `CornerRadius` are the same.
pub(super) fn is_same_name(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|it| it.bytes().filter(|&c| c != b'_').map(|c| c.to_ascii_lowercase()));
    a.eq(b)
}

impl Target {
    /// An error is the cause, without the path.
    pub fn find(world: &World, path: &str) -> Result<Self, String> {
        // The name of a script's struct has dots too, if it is in a namespace.
        let ends = path.match_indices('.').map(|(end, _)| end).chain([path.len()]);
        let mut names = ends.map(|end| &path[..end]);
        let name = names.clone().next().unwrap_or_default();
        let found = names.find_map(|it| Some((it.len(), world.components().by_name(it)?)));
        let words = path[found.map_or(0, |(end, _)| end)..].split('.').skip(1);
        let info = found.map(|(_, info)| info);
        let (component, mut shape) =
            info.and_then(|it| Some((it.id(), it.shape()?))).ok_or_else(|| {
                format!(
                    "no component is called {name:?}; a path is like \"Transform.translation.y\""
                )
            })?;
        let (mut steps, mut is_angle, mut element) = (Vec::new(), false, None);
        for word in words {
            let fields: Vec<&Field> = match shape {
                _ if is_angle || element.is_some() => {
                    return Err(format!("a number has no {word:?}"));
                }
                Shape::Struct(shape) => shape.fields.iter().collect(),
                Shape::Enum(shape) => shape.variants.iter().flat_map(|it| &it.fields).collect(),
                Shape::List(item) | Shape::Array(item, _) => {
                    let index = word.parse().map_err(|_| format!("{word:?} is not a list's index"));
                    steps.push(Step::Index(index?));
                    shape = item;
                    continue;
                }
                Shape::Vector(VectorShape::Quat) => {
                    choose(word, ["angle"].into_iter())?;
                    is_angle = true;
                    continue;
                }
                Shape::Vector(vector) => {
                    let is_color = *vector == VectorShape::Color;
                    let lanes = if is_color { ["r", "g", "b", "a"] } else { ["x", "y", "z", "w"] };
                    steps.push(Step::Index(choose(word, lanes.into_iter().take(vector.count()))?));
                    element = Some(vector.element());
                    continue;
                }
                _ => Vec::new(),
            };
            let field = fields[choose(word, fields.iter().map(|field| &*field.name))?];
            steps.push(Step::Field(field.name.clone()));
            shape = &field.shape;
        }
        match element.as_ref().unwrap_or(shape) {
            shape @ (Shape::F32 | Shape::F64 | Shape::Int(_) | Shape::Vector(_)) => {
                Ok(Self { component, steps, shape: shape.clone(), is_angle })
            }
            _ => Err("it is not a number, a vector, a colour or a rotation".into()),
        }
    }

    /// How many numbers it has.
    pub fn count(&self) -> usize {
        match self.shape {
            Shape::Vector(vector) if !self.is_angle => vector.count(),
            _ => 1,
        }
    }

    /// Whether a finite number stays finite in it.
    pub fn can_hold(&self, number: f64) -> bool {
        matches!(self.shape, Shape::F64) || (number as f32).is_finite()
    }

    fn whole(&self, world: &World, entity: Entity) -> Result<Value, String> {
        let name = world.components().get(self.component).map_or("", |info| info.name());
        world.get_value(entity, self.component).ok_or_else(|| format!("the entity has no {name}"))
    }

    pub fn read(&self, world: &World, entity: Entity) -> Result<Vec<f64>, String> {
        let numbers = numbers_in(self.whole(world, entity)?.at(&self.steps).ok_or(ABSENT)?);
        let angle = || vec![rotation(&numbers).to_euler(EulerRot::ZYX).0.into()];
        Ok(if self.is_angle { angle() } else { numbers })
    }

    /// Sets it to what is a fraction of the way between two values, each of the right length.
    pub fn write(
        &self,
        world: &mut World,
        entity: Entity,
        (from, to): (&[f64], &[f64]),
        fraction: f64,
    ) -> Result<(), String> {
        // In this form it is exact at both ends.
        let mixed = |lane: usize| from[lane] * (1.0 - fraction) + to[lane] * fraction;
        let turned = |to: Quat| Value::List(to.to_array().map(Value::F32).into());
        let new = |old: Option<&Value>| match &self.shape {
            _ if self.is_angle => {
                let old = old.map_or(Quat::IDENTITY, |old| rotation(&numbers_in(old)));
                let (_, y, x) = old.to_euler(EulerRot::ZYX);
                turned(Quat::from_euler(EulerRot::ZYX, mixed(0) as f32, y, x))
            }
            Shape::Vector(VectorShape::Quat) if fraction == 1.0 => turned(rotation(to)),
            Shape::Vector(VectorShape::Quat) => {
                turned(rotation(from).slerp(rotation(to), fraction as f32).normalize())
            }
            Shape::Vector(vector) => {
                let lanes = (0..vector.count()).map(|lane| number(&vector.element(), mixed(lane)));
                Value::List(lanes.collect())
            }
            shape => number(shape, mixed(0)),
        };
        let is_struct = matches!(
            world.components().get(self.component).and_then(|info| info.shape()),
            Some(Shape::Struct(_))
        );
        let value = match &self.steps[..] {
            // The usual case reads nothing, however large the component is.
            [Step::Field(name)] if is_struct && !self.is_angle => {
                Value::with_field(Name::clone(name), new(None))
            }
            steps => {
                let mut whole = self.whole(world, entity)?;
                let part = whole.at_mut(steps).ok_or(ABSENT)?;
                *part = new(Some(part));
                if let (Value::Struct(fields), [Step::Field(name), ..]) = (&mut whole, steps) {
                    fields.retain(|field| field.0 == *name);
                }
                whole
            }
        };
        world.set_value(entity, self.component, &value).map_err(|error| error.to_string())
    }
}

const ABSENT: &str = "the list is too short, or the enum is another variant";

fn choose<'a>(word: &str, names: impl Iterator<Item = &'a str> + Clone) -> Result<usize, String> {
    names.clone().position(|name| is_same_name(name, word)).ok_or_else(|| {
        match Vec::from_iter(names).join(", ").as_str() {
            "" => format!("there is no {word:?}, nor any other field there"),
            names => format!("there is no {word:?}; write one of: {names}"),
        }
    })
}

fn numbers_in(value: &Value) -> Vec<f64> {
    match value {
        Value::List(items) => items.iter().filter_map(Value::as_f64).collect(),
        number => number.as_f64().into_iter().collect(),
    }
}

fn rotation(numbers: &[f64]) -> Quat {
    let lanes = glam::Vec4::from_array([0, 1, 2, 3].map(|lane| numbers[lane] as f32));
    lanes.try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}

fn number(shape: &Shape, number: f64) -> Value {
    match shape {
        Shape::Int(kind) => {
            let whole = (number.round() as i128).clamp(*kind.range().start(), *kind.range().end());
            if kind.is_signed() { Value::Int(whole as i64) } else { Value::UInt(whole as u64) }
        }
        Shape::F64 => Value::F64(number),
        _ => Value::F32(number as f32),
    }
}
