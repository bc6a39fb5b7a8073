//! Components described at run time, such as a script's structs.
#![allow(unsafe_code)]

use std::alloc::Layout;
use std::slice;
use std::sync::Arc;

use super::info::Copier;
use super::reflector::Reflector;
use super::{ComponentId, ComponentInfo, Role};
use crate::reflect::{
    DecodeError, Decoder, Encoder, Field, Floats, IntKind, Reflect, ReflectError, Shape,
    StructShape, Value,
};
use crate::{Entity, WorldError};

/// The largest size, and the largest alignment, of a component described at run time.
const MAX_SIZE: usize = 1 << 20;

/// A component of plain bytes, with no Rust type. It lives in the same tables as the others.
///
/// Fields may be bools, numbers, vectors, entities, assets (16 bytes), enums with no data (a `u32`
/// index), arrays of those, and structs of all these. Numbers are little-endian.
///
/// ```
/// use filbert_ecs::reflect::{Field, Shape, Value};
/// use filbert_ecs::{PlainComponent, World};
///
/// let mut world = World::new();
/// let fields = vec![Field::new("points", Shape::F32).at(0)];
/// let health = world.register_plain(PlainComponent::new("Health", 4, 4, fields))?;
/// let hero = world.spawn(());
/// world.insert_by_name(hero, "Health", &Value::with_field("points", Value::F32(9.0)))?;
/// assert_eq!(world.get_value(hero, health).unwrap().field("points"), Some(&Value::F32(9.0)));
/// # Ok::<(), filbert_ecs::WorldError>(())
/// ```
#[derive(Clone, Debug)]
pub struct PlainComponent {
    shape: StructShape,
    size: usize,
    align: usize,
    default: Value,
    role: Role,
    pub(super) former_names: Vec<String>,
}

impl PlainComponent {
    /// An authored component whose bytes start as zeros. Each field needs an offset.
    pub fn new(name: impl Into<String>, size: usize, align: usize, fields: Vec<Field>) -> Self {
        let shape = StructShape::new(name.into(), fields);
        Self {
            shape,
            size,
            align,
            default: Value::default(),
            role: Role::Authored,
            former_names: Vec::new(),
        }
    }

    /// Gives new components these field values.
    pub fn with_default(self, default: Value) -> Self {
        Self { default, ..self }
    }

    /// Lets it be found by the names that older files use, and take over a plain component that
    /// has one of them.
    pub fn with_former_names(self, former_names: Vec<String>) -> Self {
        Self { former_names, ..self }
    }

    /// Keeps it out of scene files and inspectors.
    pub fn as_state(self) -> Self {
        Self { role: Role::State, ..self }
    }

    pub(super) fn into_info(self, id: ComponentId) -> Result<ComponentInfo, WorldError> {
        let Self { shape, size, align, default, role, .. } = self;
        let name = shape.name.clone();
        let bad = |cause| WorldError::BadDescription { component: name.to_string(), cause };
        let layout = Layout::from_size_align(size, align)
            .ok()
            .filter(|_| size.is_multiple_of(align) && size.max(align) <= MAX_SIZE)
            .ok_or_else(|| {
                bad(format!(
                    "its size ({size}) must be a multiple of its alignment ({align}), which must \
                     be a power of two, and neither may pass {MAX_SIZE}"
                ))
            })?;
        let shape = Shape::Struct(shape);
        let mut leaves = Vec::new();
        flatten(&shape, 0, size, &mut leaves).map_err(|error| bad(error.to_string()))?;
        let mut bytes = vec![0; size];
        write(&shape, &mut bytes, &default)
            .map_err(|error| bad(format!("its default: {error}")))?;
        let packed_floats = packed_floats(&shape, size);
        let copier =
            Copier::Reflected(Arc::new(Plain { shape, leaves, packed_floats, default: bytes }));
        Ok(ComponentInfo { role, copier, is_bitwise: true, ..ComponentInfo::new(id, name, layout) })
    }
}

/// The bytes of a shape other than a struct, if it can be stored as plain bytes.
fn size_of_shape(shape: &Shape) -> Option<usize> {
    match shape {
        Shape::Bool => Some(1),
        Shape::Int(kind) => Some(kind.size()),
        Shape::F32 => Some(4),
        Shape::F64 | Shape::Entity => Some(8),
        Shape::Asset(_) => Some(16),
        Shape::Enum(shape) => shape.variants.iter().all(|v| v.fields.is_empty()).then_some(4),
        _ => items_of(shape).and_then(|(item, count)| size_of_shape(&item)?.checked_mul(count)),
    }
}

fn items_of(shape: &Shape) -> Option<(Shape, usize)> {
    match shape {
        Shape::Vector(vector) => Some((vector.element(), vector.count())),
        Shape::Array(item, count) if *count > 0 => Some(((**item).clone(), *count)),
        _ => None,
    }
}

/// One number, entity or asset within a component.
struct Leaf {
    bytes: std::ops::Range<usize>,
    shape: Shape,
}

/// Lists the leaves of `shape`, and checks that each lies within `size` bytes.
fn flatten(
    shape: &Shape,
    at: usize,
    size: usize,
    leaves: &mut Vec<Leaf>,
) -> Result<(), ReflectError> {
    let within = |bytes| match at.saturating_add(bytes) <= size {
        true => Ok(()),
        false => Err(ReflectError::new(format!("it ends past the component's {size} bytes"))),
    };
    if let Shape::Struct(shape) = shape {
        within(0)?;
        return shape.fields.iter().try_for_each(|field| {
            (field.offset.ok_or_else(|| ReflectError::new("it has no offset")))
                .and_then(|offset| flatten(&field.shape, at.saturating_add(offset), size, leaves))
                .map_err(|error| error.in_field(field.name.clone()))
        });
    }
    let bytes = size_of_shape(shape).ok_or_else(|| ReflectError::new("it is not plain data"))?;
    within(bytes)?;
    match items_of(shape) {
        Some((item, count)) => (0..count)
            .try_for_each(|index| flatten(&item, at + index * (bytes / count), size, leaves)),
        None => {
            leaves.push(Leaf { bytes: at..at + bytes, shape: shape.clone() });
            Ok(())
        }
    }
}

/// The floats of a shape whose leaves fill `size` bytes in order, so that its memory is also its
/// encoding. Floats of both widths, or out of line, give `None` too.
pub(super) fn packed_floats(shape: &Shape, size: usize) -> Option<Floats> {
    let mut leaves = Vec::new();
    flatten(shape, 0, size, &mut leaves).ok()?;
    let (mut end, mut floats) = (0, Floats::None);
    for Leaf { bytes, shape } in leaves {
        let is_in_line = end % bytes.len() == 0 && size.is_multiple_of(bytes.len());
        floats = match (shape, floats) {
            _ if bytes.start != end => return None,
            (Shape::F32, Floats::None | Floats::F32) if is_in_line => Floats::F32,
            (Shape::F64, Floats::None | Floats::F64) if is_in_line => Floats::F64,
            (Shape::F32 | Shape::F64, _) => return None,
            _ => floats,
        };
        end = bytes.end;
    }
    (end == size && cfg!(target_endian = "little")).then_some(floats)
}

/// Calls a generic function with the Rust type of a number's shape.
macro_rules! with_number_type {
    ($shape:expr, $function:ident($($argument:expr),*)) => {
        match $shape {
            Shape::Int(IntKind::I8) => $function::<i8>($($argument),*),
            Shape::Int(IntKind::I16) => $function::<i16>($($argument),*),
            Shape::Int(IntKind::I32) => $function::<i32>($($argument),*),
            Shape::Int(IntKind::I64) => $function::<i64>($($argument),*),
            Shape::Int(IntKind::U8) => $function::<u8>($($argument),*),
            Shape::Int(IntKind::U16) => $function::<u16>($($argument),*),
            Shape::Int(IntKind::U32) => $function::<u32>($($argument),*),
            Shape::Int(IntKind::U64) => $function::<u64>($($argument),*),
            Shape::F32 => $function::<f32>($($argument),*),
            Shape::F64 => $function::<f64>($($argument),*),
            _ => unreachable!("`flatten` accepts no other shape"),
        }
    };
}

/// Bytes that hold no valid `T`, such as a zeroed entity, read as its default.
fn load<T: Reflect>(bytes: &[u8]) -> T {
    T::decode(&mut Decoder::new(bytes)).unwrap_or_default()
}

fn store(value: &impl Reflect, bytes: &mut [u8]) {
    let mut encoder = Encoder::new();
    value.encode(&mut encoder);
    bytes[..encoder.as_bytes().len()].copy_from_slice(encoder.as_bytes());
}

fn read(shape: &Shape, bytes: &[u8]) -> Value {
    fn read_as<T: Reflect>(bytes: &[u8]) -> Value {
        load::<T>(bytes).to_value()
    }
    if let Some((item, count)) = items_of(shape) {
        let items = bytes.chunks(size_of_shape(&item).unwrap_or(1)).take(count);
        return Value::List(items.map(|bytes| read(&item, bytes)).collect());
    }
    match shape {
        Shape::Struct(shape) => {
            let field =
                |f: &Field| (f.name.clone(), read(&f.shape, &bytes[f.offset.unwrap_or(0)..]));
            Value::Struct(shape.fields.iter().map(field).collect())
        }
        Shape::Bool => Value::Bool(bytes[0] != 0),
        Shape::Entity => read_as::<Entity>(bytes),
        Shape::Asset(_) => Value::Asset(u128::from_be_bytes(load(bytes))),
        Shape::Enum(shape) => match shape.variants.get(load::<u32>(bytes) as usize) {
            Some(variant) => Value::Variant(variant.name.clone(), Vec::new()),
            None => read_as::<u32>(bytes),
        },
        number => with_number_type!(number, read_as(bytes)),
    }
}

fn write(shape: &Shape, bytes: &mut [u8], value: &Value) -> Result<(), ReflectError> {
    fn write_as<T: Reflect>(bytes: &mut [u8], value: &Value) -> Result<(), ReflectError> {
        T::from_value(value).map(|value| store(&value, bytes))
    }
    if let Some((item, count)) = items_of(shape) {
        let items = match value {
            Value::List(items) if items.len() == count => items,
            other => return Err(ReflectError::expected(format!("a list of {count}"), other)),
        };
        let targets = bytes.chunks_mut(size_of_shape(&item).unwrap_or(1));
        return targets.zip(items).enumerate().try_for_each(|(index, (bytes, value))| {
            write(&item, bytes, value).map_err(|error| error.in_item(index))
        });
    }
    match (shape, value) {
        (Shape::Struct(shape), _) => value.expect_struct()?.iter().try_for_each(|(name, value)| {
            let Some(field) = shape.field(name) else { return Ok(()) };
            write(&field.shape, &mut bytes[field.offset.unwrap_or(0)..], value)
                .map_err(|error| error.in_field(field.name.clone()))
        }),
        (Shape::Bool, _) => write_as::<bool>(bytes, value),
        (Shape::Entity, _) => write_as::<Entity>(bytes, value),
        (Shape::Asset(_), Value::Asset(id)) => {
            write_as::<[u8; 16]>(bytes, &id.to_be_bytes().to_value())
        }
        (Shape::Asset(_), Value::Option(None)) => write(shape, bytes, &Value::Asset(0)),
        (Shape::Asset(_), other) => Err(ReflectError::expected("an asset", other)),
        (Shape::Enum(_), Value::Int(_) | Value::UInt(_)) => write_as::<u32>(bytes, value),
        (Shape::Enum(shape), _) => {
            let (name, _) = value.expect_variant()?;
            let names: Vec<&str> = shape.variants.iter().map(|variant| &*variant.name).collect();
            let index = shape.variant(name).and_then(|v| names.iter().position(|n| *n == v.name));
            let index = index.ok_or_else(|| ReflectError::unknown_variant(name, &names))?;
            write_as::<u32>(bytes, &index.to_value())
        }
        (number, _) => with_number_type!(number, write_as(bytes, value)),
    }
}

/// The reflector of a plain component. All of a value's bytes are initialised, padding too.
struct Plain {
    shape: Shape,
    leaves: Vec<Leaf>,
    packed_floats: Option<Floats>,
    default: Vec<u8>,
}

impl Plain {
    /// # Safety
    /// `source` points to a value of this component that is not being written.
    unsafe fn bytes<'a>(&self, source: *const u8) -> &'a [u8] {
        // SAFETY: the caller passes a value that nothing is writing. It is as long as `default`,
        // and all of its bytes are initialised.
        unsafe { slice::from_raw_parts(source, self.default.len()) }
    }

    /// # Safety
    /// `value` points to a value of this component that nothing else borrows.
    unsafe fn bytes_mut<'a>(&self, value: *mut u8) -> &'a mut [u8] {
        // SAFETY: the caller passes a value that nothing else borrows. It is as long as `default`,
        // and all of its bytes are initialised.
        unsafe { slice::from_raw_parts_mut(value, self.default.len()) }
    }
}

impl Reflector for Plain {
    fn shape(&self) -> &Shape {
        &self.shape
    }

    fn is_plain_data(&self) -> bool {
        true
    }

    fn packed_floats(&self) -> Option<Floats> {
        self.packed_floats
    }

    unsafe fn write_default(&self, target: *mut u8) {
        // SAFETY: `default` holds one value of this component, and the caller has room for one at
        // `target`.
        unsafe { self.clone_values(self.default.as_ptr(), target, 1) }
    }

    unsafe fn clone_values(&self, source: *const u8, target: *mut u8, count: usize) {
        // SAFETY: the caller has `count` values at `source`, and separate room for them at
        // `target`. Plain bytes are cloned by copying.
        unsafe { target.copy_from_nonoverlapping(source, count * self.default.len()) }
    }

    unsafe fn to_value(&self, source: *const u8) -> Value {
        // SAFETY: the caller passes a value of this component that nothing is writing.
        read(&self.shape, unsafe { self.bytes(source) })
    }

    unsafe fn apply(&self, value: *mut u8, new: &Value) -> Result<(), ReflectError> {
        // SAFETY: the caller passes a value of this component that nothing else borrows.
        let bytes = unsafe { self.bytes_mut(value) };
        let mut changed = bytes.to_vec();
        write(&self.shape, &mut changed, new).map(|()| bytes.copy_from_slice(&changed))
    }

    unsafe fn encode(&self, source: *const u8, out: &mut Encoder) {
        // SAFETY: the caller passes a value of this component that nothing is writing.
        let bytes = unsafe { self.bytes(source) };
        for leaf in &self.leaves {
            let bytes = &bytes[leaf.bytes.clone()];
            match leaf.shape {
                Shape::F32 => load::<f32>(bytes).encode(out),
                Shape::F64 => load::<f64>(bytes).encode(out),
                _ => out.bytes(bytes),
            }
        }
    }

    unsafe fn encode_values(&self, source: *const u8, count: usize, out: &mut Encoder) {
        for index in 0..count {
            // SAFETY: the caller passes `count` values that nothing is writing, each as long as
            // `default`.
            unsafe { self.encode(source.add(index * self.default.len()), out) }
        }
    }

    unsafe fn decode(&self, target: *mut u8, input: &mut Decoder<'_>) -> Result<(), DecodeError> {
        // SAFETY: the caller has exclusive room for one value at `target`, and writing the default
        // initialises every byte of it.
        let bytes = unsafe {
            self.write_default(target);
            self.bytes_mut(target)
        };
        for leaf in &self.leaves {
            bytes[leaf.bytes.clone()].copy_from_slice(input.bytes(leaf.bytes.len())?);
        }
        Ok(())
    }

    unsafe fn map_entities(&self, value: *mut u8, map: &mut dyn FnMut(Entity) -> Entity) {
        // SAFETY: the caller passes a value of this component that nothing else borrows.
        let bytes = unsafe { self.bytes_mut(value) };
        for leaf in self.leaves.iter().filter(|leaf| leaf.shape == Shape::Entity) {
            let bytes = &mut bytes[leaf.bytes.clone()];
            store(&map(load(bytes)), bytes);
        }
    }
}
