//! Reads and writes the numbers at a path such as `Transform.translation.y`.

use filbert_ecs::reflect::{Field, Name, Shape, Step, Value, VectorShape};
use filbert_ecs::{ComponentId, Entity, World};
use filbert_scene::portable;
use glam::{EulerRot, Quat};

/// The numbers that a path leads to.
pub(super) struct Target {
    component: ComponentId,
    steps: Vec<Step>,
    /// The shape at the end of the path: a number or a vector.
    shape: Shape,
    /// Whether the path ends in `.angle`, which means only a rotation's angle about Z.
    is_angle: bool,
}

/// Compares names, so that Rust's `corner_radius` and C#'s `CornerRadius` are the same.
pub(super) fn is_same_name(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|it| it.bytes().filter(|&c| c != b'_').map(|c| c.to_ascii_lowercase()));
    a.eq(b)
}

impl Target {
    /// Resolves a path. An error gives only the cause, since the caller adds the path.
    pub fn find(world: &World, path: &str) -> Result<Self, String> {
        // A script's struct has dots in its name if it is in a namespace, so try each prefix of the
        // path as the component's name.
        let ends = path.match_indices('.').map(|(end, _)| end).chain([path.len()]);
        let mut names = ends.map(|end| &path[..end]);
        let name = names.clone().next().unwrap_or_default();
        let found = names.find_map(|it| Some((it.len(), world.components().by_name(it)?)));
        let segments = path[found.map_or(0, |(end, _)| end)..].split('.').skip(1);
        let info = found.map(|(_, info)| info);
        let (component, mut shape) =
            info.and_then(|it| Some((it.id(), it.shape()?))).ok_or_else(|| {
                format!(
                    "no component is called {name:?}; a path is like \"Transform.translation.y\""
                )
            })?;
        let (mut steps, mut is_angle, mut element) = (Vec::new(), false, None);
        for segment in segments {
            let fields: Vec<&Field> = match shape {
                _ if is_angle || element.is_some() => {
                    return Err(format!("a number has no {segment:?}"));
                }
                Shape::Struct(shape) => shape.fields.iter().collect(),
                Shape::Enum(shape) => shape.variants.iter().flat_map(|it| &it.fields).collect(),
                Shape::List(item) | Shape::Array(item, _) => {
                    let index =
                        segment.parse().map_err(|_| format!("{segment:?} is not a list's index"));
                    steps.push(Step::Index(index?));
                    shape = item;
                    continue;
                }
                Shape::Vector(VectorShape::Quat) => {
                    index_of_name(segment, ["angle"].into_iter())?;
                    is_angle = true;
                    continue;
                }
                Shape::Vector(vector) => {
                    let is_color = *vector == VectorShape::Color;
                    let lanes = if is_color { ["r", "g", "b", "a"] } else { ["x", "y", "z", "w"] };
                    let lane = index_of_name(segment, lanes.into_iter().take(vector.count()))?;
                    steps.push(Step::Index(lane));
                    element = Some(vector.element());
                    continue;
                }
                _ => Vec::new(),
            };
            let field = fields[index_of_name(segment, fields.iter().map(|field| &*field.name))?];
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

    /// Whether a finite number stays finite when it is stored in the field.
    pub fn can_hold(&self, number: f64) -> bool {
        matches!(self.shape, Shape::F64) || (number as f32).is_finite()
    }

    fn component_value(&self, world: &World, entity: Entity) -> Result<Value, String> {
        let name = world.components().get(self.component).map_or("", |info| info.name());
        world.get_value(entity, self.component).ok_or_else(|| format!("the entity has no {name}"))
    }

    pub fn read(&self, world: &World, entity: Entity) -> Result<Vec<f64>, String> {
        let component = self.component_value(world, entity)?;
        let numbers = numbers_in(component.at(&self.steps).ok_or(PATH_NOT_FOUND)?);
        let angle = || vec![to_quat(&numbers).to_euler(EulerRot::ZYX).0.into()];
        Ok(if self.is_angle { angle() } else { numbers })
    }

    /// Sets the field to the value `fraction` of the way from `from` to `to`. Both must have
    /// [`count`](Self::count) numbers.
    pub fn write(
        &self,
        world: &mut World,
        entity: Entity,
        (from, to): (&[f64], &[f64]),
        fraction: f64,
    ) -> Result<(), String> {
        // This form of interpolation is exact at both ends.
        let lerp = |lane: usize| from[lane] * (1.0 - fraction) + to[lane] * fraction;
        let quat_value = |to: Quat| Value::List(to.to_array().map(Value::F32).into());
        let new = |old: Option<&Value>| match &self.shape {
            _ if self.is_angle => {
                let old = old.map_or(Quat::IDENTITY, |old| to_quat(&numbers_in(old)));
                let (_, y, x) = old.to_euler(EulerRot::ZYX);
                quat_value(Quat::from_euler(EulerRot::ZYX, lerp(0) as f32, y, x))
            }
            Shape::Vector(VectorShape::Quat) if fraction == 1.0 => quat_value(to_quat(to)),
            Shape::Vector(VectorShape::Quat) => {
                quat_value(portable::slerp(to_quat(from), to_quat(to), fraction as f32))
            }
            Shape::Vector(vector) => {
                let lanes =
                    (0..vector.count()).map(|lane| number_value(&vector.element(), lerp(lane)));
                Value::List(lanes.collect())
            }
            shape => number_value(shape, lerp(0)),
        };
        let is_struct = matches!(
            world.components().get(self.component).and_then(|info| info.shape()),
            Some(Shape::Struct(_))
        );
        let value = match &self.steps[..] {
            // A top-level field is written without reading the component, which may be large.
            [Step::Field(name)] if is_struct && !self.is_angle => {
                Value::with_field(Name::clone(name), new(None))
            }
            steps => {
                let mut whole = self.component_value(world, entity)?;
                let part = whole.at_mut(steps).ok_or(PATH_NOT_FOUND)?;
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

const PATH_NOT_FOUND: &str = "the list is too short, or the enum is another variant";

/// The index of `segment` among `names`. The error lists the names.
fn index_of_name<'a>(
    segment: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize, String> {
    names.clone().position(|name| is_same_name(name, segment)).ok_or_else(|| {
        let known = Vec::from_iter(names).join(", ");
        match known.as_str() {
            "" => format!("there is no {segment:?}, nor any other field there"),
            _ => format!("there is no {segment:?}; write one of: {known}"),
        }
    })
}

fn numbers_in(value: &Value) -> Vec<f64> {
    match value {
        Value::List(items) => items.iter().filter_map(Value::as_f64).collect(),
        number => number.as_f64().into_iter().collect(),
    }
}

fn to_quat(numbers: &[f64]) -> Quat {
    portable::normalize(Quat::from_array([0, 1, 2, 3].map(|lane| numbers[lane] as f32)))
}

/// A number as a value of this shape. An integer is rounded, and clamped to its type's range.
fn number_value(shape: &Shape, number: f64) -> Value {
    match shape {
        Shape::Int(kind) => {
            let whole = (number.round() as i128).clamp(*kind.range().start(), *kind.range().end());
            if kind.is_signed() { Value::Int(whole as i64) } else { Value::UInt(whole as u64) }
        }
        Shape::F64 => Value::F64(number),
        _ => Value::F32(number as f32),
    }
}
