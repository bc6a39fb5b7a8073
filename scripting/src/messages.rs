//! The messages between Rust and C#.
//!
//! Every message uses reflection's binary format, so its layout is its fields in declaration order.
//! C# reads and writes them by hand with the types in `Messages.cs`, so change both sides together.
//! Both sides are built from the same sources, so a malformed message is a bug.

use std::{ops::Deref, path::Path, sync::Arc};

use filbert_ecs::{
    Entity,
    reflect::{DecodeError, Decoder, Encoder, Reflect, ReflectError, Shape, Value},
};

use crate::Location;

pub(crate) fn encode(message: &impl Reflect) -> Vec<u8> {
    let mut encoder = Encoder::new();
    message.encode(&mut encoder);
    encoder.into_bytes()
}

pub(crate) fn decode<T: Reflect>(bytes: &[u8]) -> Result<T, DecodeError> {
    T::decode(&mut Decoder::new(bytes))
}

/// Shared bytes. They encode like a `Vec<u8>`, but in one copy instead of byte by byte.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct SharedBytes(Arc<[u8]>);

impl From<&[u8]> for SharedBytes {
    fn from(bytes: &[u8]) -> Self {
        Self(bytes.into())
    }
}

impl Deref for SharedBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl Reflect for SharedBytes {
    fn shape() -> Shape {
        Vec::<u8>::shape()
    }

    fn to_value(&self) -> Value {
        self.to_vec().to_value()
    }

    fn apply(&mut self, value: &Value) -> Result<(), ReflectError> {
        self.0 = Vec::<u8>::from_value(value)?.into();
        Ok(())
    }

    fn encode(&self, out: &mut Encoder) {
        out.length(self.len());
        out.bytes(self);
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        let length = input.length()?;
        input.bytes(length).map(Self::from)
    }
}

/// A compiled .NET assembly.
#[derive(Clone, Debug, Default, PartialEq, Eq, Reflect)]
pub(crate) struct Library {
    /// The name that diagnostics use for it.
    pub path: String,
    pub image: SharedBytes,
    /// A portable PDB, or no bytes.
    pub symbols: SharedBytes,
}

/// A position in a script.
#[derive(Clone, Default, Reflect)]
pub(crate) struct SourceLocation {
    /// The path, relative to the folder that was compiled.
    file: String,
    line: u32,
    /// 0 if it is not known.
    column: u32,
}

impl SourceLocation {
    pub fn under(&self, root: &Path) -> Location {
        let column = Some(self.column).filter(|&column| column != 0);
        // Collecting the parts gives the platform's own separators.
        Location { file: root.join(&self.file).components().collect(), line: self.line, column }
    }
}

// Compiling.

/// What `ScriptCompiler.cs` is asked to do.
#[derive(Clone, Default, Reflect)]
pub(crate) struct CompilerRequest {
    pub roslyn_folder: String,
    /// The folder of the base library's reference assemblies.
    pub reference_folder: String,
    pub job: CompilerJob,
    pub sources: Vec<SourceFile>,
    pub libraries: Vec<Library>,
}

#[derive(Clone, Default, Reflect)]
pub(crate) enum CompilerJob {
    /// Compile a project's scripts with guards, and describe them. The reply is a [`CompilerReply`].
    #[default]
    Scripts,
    /// Compile the generated API. The reply is a [`CompilerReply`] without metadata.
    Library,
    /// Document the API. The reply is a [`ReferenceReply`].
    Reference,
    /// List the files in a runtime's folder that the libraries can reach. The reply is their names.
    RuntimeReach { folder: String },
}

#[derive(Clone, Default, Reflect)]
pub(crate) struct SourceFile {
    pub path: String,
    pub text: String,
    pub has_invalid_bytes: bool,
}

/// If a diagnostic is an error, the other fields are empty.
#[derive(Clone, Default, Reflect)]
pub(crate) struct CompilerReply {
    pub diagnostics: Vec<DiagnosticInfo>,
    pub image: SharedBytes,
    pub symbols: SharedBytes,
    pub metadata: Option<ScriptMetadata>,
}

#[derive(Clone, Default, Reflect)]
pub(crate) struct DiagnosticInfo {
    pub is_error: bool,
    pub code: String,
    pub message: String,
    pub location: Option<SourceLocation>,
}

#[derive(Clone, Default, Reflect)]
pub(crate) struct ReferenceReply {
    pub pages: Vec<ReferencePage>,
    /// The public types and members that have no summary.
    pub undocumented: Vec<String>,
}

#[derive(Clone, Default, Reflect)]
pub(crate) struct ReferencePage {
    pub file: String,
    pub text: String,
}

/// Everything that running a project's scripts needs. An exported game stores this.
#[derive(Clone, Default, Reflect)]
pub(crate) struct CompiledScripts {
    /// The scripts' own assembly, and then the libraries that it uses.
    pub assemblies: Vec<Library>,
    pub metadata: ScriptMetadata,
}

// Describing scripts.

/// What the compiler found in a project's scripts.
#[derive(Clone, Default, Reflect)]
pub(crate) struct ScriptMetadata {
    /// The paths of the request's libraries that are neither damaged nor duplicates.
    pub used_libraries: Vec<String>,
    pub uses_async: bool,
    pub classes: Vec<ClassInfo>,
    pub data_classes: Vec<ClassInfo>,
    pub structs: Vec<StructInfo>,
    pub systems: Vec<SystemInfo>,
}

/// A class that derives from `Entity`, or is marked `[DataAsset]`.
#[derive(Clone, Default, Reflect)]
pub(crate) struct ClassInfo {
    pub name: String,
    pub former_names: Vec<String>,
    pub bases: Vec<String>,
    pub fields: Vec<SavedField>,
    pub properties: Vec<PropertyInfo>,
}

/// A field or a writable auto-property.
#[derive(Clone, Default, Reflect)]
pub(crate) struct SavedField {
    pub field: FieldInfo,
    pub default: Value,
}

/// A property that is read-only or has a body.
#[derive(Clone, Default, Reflect)]
pub(crate) struct PropertyInfo {
    pub field: FieldInfo,
    pub is_writable: bool,
}

#[derive(Clone, Default, Reflect)]
pub(crate) struct FieldInfo {
    pub name: String,
    pub field_type: FieldType,
    /// It is empty if the member has no `[Label]`.
    pub label: String,
    pub tooltip: String,
    pub former_names: Vec<String>,
    pub range: Option<[f64; 2]>,
    /// The byte offset, for a field of a component struct.
    pub offset: Option<u32>,
}

/// The type of a C# member, in the order of `FieldKind` in `FieldType.cs`.
///
/// This type is recursive, so it can be encoded and decoded but has no finite `Reflect::shape`.
#[derive(Clone, Default, Reflect)]
pub(crate) enum FieldType {
    #[default]
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F32,
    F64,
    String,
    Vector2,
    Vector3,
    Vector4,
    Quaternion,
    Color,
    Entity,
    Enum {
        name: String,
        variants: Vec<VariantInfo>,
    },
    List(Box<FieldType>),
    /// An asset reference, with the name of its kind.
    Asset(String),
    Struct {
        name: String,
        members: Vec<FieldInfo>,
        /// What each member's initialiser gives it.
        initial: Vec<Value>,
    },
}

#[derive(Clone, Default, Reflect)]
pub(crate) struct VariantInfo {
    pub name: String,
    pub former_names: Vec<String>,
}

/// A struct marked `[Component]` or `[RustComponent]`.
#[derive(Clone, Default, Reflect)]
pub(crate) struct StructInfo {
    pub name: String,
    /// Whether it is a `[RustComponent]`.
    pub is_mirror: bool,
    pub former_names: Vec<String>,
    pub size: u32,
    pub align: u32,
    pub field_type: FieldType,
    pub default: Value,
}

/// A static method marked `[System]`.
#[derive(Clone, Default, Reflect)]
pub(crate) struct SystemInfo {
    pub class: String,
    pub method: String,
    pub stage: SystemStage,
    /// The method's span parameters, in order.
    pub spans: Vec<SpanInfo>,
    pub filters: Filters,
    pub lookups: Vec<LookupInfo>,
    pub grids: Vec<GridInfo>,
    /// The registry's system parameters that it or its condition takes.
    pub parameters: Vec<String>,
    /// The class and name of its `[RunIf]` method.
    pub condition: Option<[String; 2]>,
    pub has_commands: bool,
    pub writes_resource: bool,
    /// The earlier systems that it must wait for, by index, whatever components they use.
    pub after: Vec<u32>,
}

impl SystemInfo {
    pub fn name(&self) -> String {
        format!("{}.{}", self.class, self.method)
    }
}

/// The components of `[With]` and `[Without]` attributes.
#[derive(Clone, Default, Reflect)]
pub(crate) struct Filters {
    pub with: Vec<String>,
    pub without: Vec<String>,
}

impl Filters {
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.with.iter().chain(&self.without)
    }
}

/// A struct that stands for a component in a span or a look-up.
#[derive(Clone, Default, Reflect)]
pub(crate) struct ItemInfo {
    /// The component's name. It is empty for the span of entities.
    pub name: String,
    pub size: u32,
    /// For a generated `Data` struct, the layout that it was generated from. Otherwise 0.
    pub layout_hash: u64,
}

/// A `ComponentLookup` parameter.
#[derive(Clone, Default, Reflect)]
pub(crate) struct LookupInfo {
    pub item: ItemInfo,
    pub filters: Filters,
}

/// A `Neighbours` parameter.
#[derive(Clone, Default, Reflect)]
pub(crate) struct GridInfo {
    pub component: String,
    pub radius: f32,
}

/// C#'s `Stage`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Reflect)]
pub(crate) enum SystemStage {
    FixedUpdate,
    #[default]
    Update,
    LateUpdate,
}

#[derive(Clone, Default, Reflect)]
pub(crate) struct SpanInfo {
    pub access: Access,
    pub item: ItemInfo,
    pub is_optional: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Reflect)]
pub(crate) enum Access {
    #[default]
    Entities,
    Read,
    Write,
}

// Running scripts. The tracker declares the message that creates and destroys them.

/// Identifies a running script in its session. A destroyed script's id is reused.
pub(crate) type ScriptId = u32;

/// What the constructor in `Session.cs` reads.
#[derive(Clone, Default, Reflect)]
pub(crate) struct OpenRequest {
    pub loop_limit_ms: u32,
    pub uses_async: bool,
    pub assemblies: Vec<Library>,
    /// The script classes' names. Later messages refer to a class by its index here.
    pub classes: Vec<String>,
    pub systems: Vec<SystemBinding>,
}

#[derive(Clone, Default, Reflect)]
pub(crate) struct SystemBinding {
    pub class: String,
    pub method: String,
    pub condition: Option<[String; 2]>,
    /// The item size of each span and then of each look-up, which C# checks against the loaded
    /// structs.
    pub item_sizes: Vec<u32>,
}

#[derive(Clone, Default, Reflect)]
pub(crate) struct DueTimer {
    pub id: u64,
    pub script: ScriptId,
}

#[derive(Clone, Default, Reflect)]
pub(crate) struct FaultReport {
    pub class: String,
    pub entity: Option<Entity>,
    pub message: String,
    pub location: Option<SourceLocation>,
}
