//! The C# type of each shape, and the code that sends and receives it.

use filbert_ecs::reflect::{EnumShape, IntKind, Shape, StructShape, VectorShape};

use super::names::{Names, doc, literal, parameter, parameter_doc};

/// The types that have been declared so far.
pub(super) struct Types {
    names: Names,
    /// Each type's shape, whether it is the form that holds `EntityId`s, and its name.
    known: Vec<(Shape, bool, String)>,
    /// Whether entities are `EntityId`s for now, as they are in systems.
    uses_entity_ids: bool,
    declarations: String,
}

impl Types {
    pub fn new(names: Names) -> Self {
        Self { names, known: Vec::new(), uses_entity_ids: false, declarations: String::new() }
    }

    pub fn into_declarations(self) -> String {
        self.declarations
    }

    /// Generates code for systems, which can't use `Entity` objects.
    pub fn with_entity_ids<T>(&mut self, generate: impl FnOnce(&mut Self) -> T) -> T {
        self.uses_entity_ids = true;
        let code = generate(self);
        self.uses_entity_ids = false;
        code
    }

    /// Whether a type of this name has been declared.
    pub fn has_name(&self, name: &str) -> bool {
        self.known.iter().any(|known| known.2 == name)
    }

    /// The C# name of a shape. A struct, enum or asset type is declared the first time it is used.
    pub fn name(&mut self, shape: &Shape) -> String {
        let name = match shape {
            Shape::Bool => "bool",
            Shape::Int(kind) => integer(*kind),
            Shape::F32 => "float",
            Shape::F64 => "double",
            Shape::String => "string",
            Shape::Entity if self.uses_entity_ids => "EntityId",
            Shape::Entity => "Entity",
            Shape::Asset("Prefab") => "Prefab",
            Shape::Asset("TextAsset") => "TextAsset",
            Shape::Vector(VectorShape::Vec2) => "Vector2",
            Shape::Vector(VectorShape::Vec3) => "Vector3",
            Shape::Vector(VectorShape::Vec4) => "Vector4",
            Shape::Vector(VectorShape::IVec2) => "Vector2Int",
            Shape::Vector(VectorShape::Quat) => "Quaternion",
            Shape::Vector(VectorShape::Color) => "Color",
            Shape::Option(item) => return self.name(item) + "?",
            Shape::List(item) | Shape::Array(item, _) => return self.name(item) + "[]",
            _ => return self.declared(shape),
        };
        name.into()
    }

    /// The C# to append to a `Reply` expression to read a value from it.
    pub fn read(&mut self, shape: &Shape) -> String {
        match shape {
            Shape::String => ".Text()".into(),
            Shape::Entity if !self.uses_entity_ids => ".Entity()".into(),
            Shape::Option(item) => format!(".{}({})", self.option(item), self.reader(item)),
            Shape::List(item) => format!(".List({})", self.reader(item)),
            Shape::Array(item, count) => format!(".Array({count}, {})", self.reader(item)),
            _ if has_fields(shape) => format!(".Reflected<{}>()", self.name(shape)),
            _ => format!(".Get<{}>()", self.name(shape)),
        }
    }

    /// A C# lambda that reads a value from a `Reply`.
    pub fn reader(&mut self, shape: &Shape) -> String {
        format!("static (ref Reply r_) => r_{}", self.read(shape))
    }

    /// The C# to append to a `Call` expression to write `value` to it.
    pub fn write(&mut self, shape: &Shape, value: &str) -> String {
        let uses_entity_ids = self.uses_entity_ids;
        let option = if let Shape::Option(item) = shape { self.option(item) } else { "" };
        let mut each = |method: &str, item: &Shape, count: String| {
            let (kind, write) = (self.name(item), self.write(item, "v_"));
            format!(".Put{method}<{kind}>({value}, {count}static (c_, v_) => c_{write})")
        };
        match shape {
            Shape::Option(item) => each(option, item, String::new()),
            Shape::List(item) => each("List", item, String::new()),
            Shape::Array(item, count) => each("Array", item, format!("{count}, ")),
            Shape::Entity if uses_entity_ids => format!(".PutId({value})"),
            _ if has_fields(shape) => format!(".PutReflected({value})"),
            _ => format!(".Put({value})"),
        }
    }

    /// The `Call` and `Reply` method for `T?`, which differs between reference and value types.
    fn option(&self, item: &Shape) -> &'static str {
        match item {
            Shape::Entity if self.uses_entity_ids => "Nullable",
            Shape::String | Shape::Entity | Shape::List(_) | Shape::Array(..) => "Optional",
            _ => "Nullable",
        }
    }

    fn declared(&mut self, shape: &Shape) -> String {
        let has_ids = self.uses_entity_ids && shape.may_hold_entity();
        if let Some((.., name)) = self.known.iter().find(|it| it.0 == *shape && it.1 == has_ids) {
            return name.clone();
        }
        let wanted = match shape {
            Shape::Struct(shape) => shape.name.to_string(),
            Shape::Enum(shape) => shape.name.to_string(),
            Shape::Asset(kind) => format!("{kind}Asset"),
            Shape::Vector(vector) => vector_name(*vector),
            _ => unreachable!("C# has no type for {shape:?}"),
        };
        let name =
            self.names.claim(&if has_ids { format!("System{wanted}") } else { wanted }, "Data");
        self.known.push((shape.clone(), has_ids, name.clone()));
        let declaration = match shape {
            Shape::Struct(shape) => self.record(&name, shape),
            Shape::Enum(variants) if has_fields(shape) => self.union(&name, variants),
            Shape::Enum(shape) => plain_enum(&name, shape, "").0,
            Shape::Asset(kind) => asset(&name, kind),
            Shape::Vector(vector) => self.vector(&name, *vector),
            _ => unreachable!("it has a name"),
        };
        self.declarations += &declaration;
        name
    }

    fn vector(&mut self, name: &str, vector: VectorShape) -> String {
        let fields: Vec<_> = match vector.count() {
            count @ ..=4 => ["X", "Y", "Z", "W"][..count].iter().map(|&it| it.into()).collect(),
            count => (0..count).map(|index| format!("M{index}")).collect(),
        };
        let kind = self.name(&vector.element());
        let list = Vec::from_iter(fields.iter().map(|field| format!("{kind} {field}"))).join(", ");
        let about = match vector.count() {
            count @ ..=4 => doc(&format!("A vector of {count} `{kind}` components.")),
            _ => doc("A matrix, stored column by column."),
        };
        let component = |field: &String| parameter_doc(field, &format!("The {field} component."));
        let about = about + &fields.iter().map(component).collect::<String>();
        format!("\n{about}\npublic record struct {name}({list});\n")
    }

    fn record(&mut self, name: &str, shape: &StructShape) -> String {
        let (mut body, mut read, mut write) = (String::new(), String::new(), String::new());
        for (field, member) in shape.fields.iter().zip(member_names(name, shape)) {
            let kind = self.name(&field.shape);
            body += &format!("    {}\n    public {kind} {member};\n\n", doc(&field.tooltip));
            read += &format!("{member} = r_{}, ", self.read(&field.shape));
            write += &self.write(&field.shape, &member);
        }
        let codec = codec(name, &shape.name, &format!("new() {{ {read}}}"), &format!("c_{write}"));
        let about = doc(&shape.tooltip);
        format!(
            "\n{about}\npublic record struct {name} : IReflected<{name}>\n{{\n{body}{codec}}}\n"
        )
    }

    /// Declares an enum with fields. It is one struct rather than a class for each variant, so that
    /// reading it allocates nothing.
    fn union(&mut self, name: &str, shape: &EnumShape) -> String {
        let (mut body, variants) = plain_enum("Variant", shape, name);
        body += "\n    /// <summary>Which variant this value is.</summary>\n    \
                 public Variant Kind { get; private init; }\n";
        let (mut read, mut write) = (String::new(), String::new());
        for (variant, tag) in shape.variants.iter().zip(variants) {
            let mut names = Names::of_members("");
            let (mut list, mut reads) = (Vec::new(), Vec::new());
            let (mut set, mut get, mut sent) = (String::new(), String::new(), String::new());
            let mut about = doc(&variant.tooltip);
            for field in &variant.fields {
                let (member, kind) = (names.claim(&field.name, "Value"), self.name(&field.shape));
                let (stored, parameter) = (format!("{tag}_{member}"), parameter(&member));
                body += &format!("\n    private {kind} {stored} {{ get; init; }}\n");
                if !field.tooltip.is_empty() {
                    about += &parameter_doc(&parameter, &field.tooltip);
                }
                set += &format!(", {stored} = {parameter}");
                get += &format!("{parameter} = {stored}; ");
                sent += &self.write(&field.shape, &stored);
                reads.push(format!("r_{}", self.read(&field.shape)));
                list.push(format!("{kind} {parameter}"));
            }
            let brackets = |items: &[String]| match items {
                [] => String::new(),
                _ => format!("({})", items.join(", ")),
            };
            let outs = Vec::from_iter(list.iter().map(|parameter| format!("out {parameter}")));
            let fields = if outs.is_empty() { "" } else { ", and gets its fields" };
            body += &format!(
                "\n    {about}\n    public static {name} {tag}{} => new() {{ Kind = Variant.{tag}{set} }};\n\
                 \n    /// <summary>Returns whether this value is <c>{tag}</c>{fields}.</summary>\n    \
                 public bool Is{tag}({}) {{ {get}return Kind == Variant.{tag}; }}\n",
                brackets(&list),
                outs.join(", ")
            );
            read += &format!("Variant.{tag} => {tag}{}, ", brackets(&reads));
            write += &format!("Variant.{tag} => c_.Put(Kind){sent}, ");
        }
        let read = format!("r_.Get<Variant>() switch {{ {read}_ => default }}");
        let codec = codec(name, &shape.name, &read, &format!("Kind switch {{ {write}_ => c_ }}"));
        let about = doc(&shape.tooltip);
        format!(
            "\n{about}\npublic readonly record struct {name} : IReflected<{name}>\n{{{body}\n{codec}}}\n"
        )
    }
}

/// Returns an enum's declaration and its members' names. If the enum is nested in `owner`, the
/// names are also valid as members of `owner`.
fn plain_enum(name: &str, shape: &EnumShape, owner: &str) -> (String, Vec<String>) {
    let mut names = Names::of_members(owner);
    if !owner.is_empty() {
        names.reserve("Kind");
        names.reserve("Variant");
    }
    let members = Vec::from_iter(shape.variants.iter().map(|it| names.claim(&it.name, "Variant")));
    let lines = shape.variants.iter().zip(&members);
    let body: String =
        lines.map(|(it, member)| format!("    {}\n    {member},\n", doc(&it.tooltip))).collect();
    let about = match owner {
        "" => doc(&shape.tooltip),
        _ => doc(&format!("The variants of `{owner}`, which its `Kind` property returns.")),
    };
    (format!("\n{about}\npublic enum {name} : uint\n{{\n{body}}}\n"), members)
}

fn codec(name: &str, rust_name: &str, read: &str, write: &str) -> String {
    format!(
        "    static string IReflected<{name}>.RustName => {};\n\n    \
         static {name} IReflected<{name}>.Read(ref Reply r_) => {read};\n\n    \
         Call IReflected<{name}>.Write(Call c_) => {write};\n",
        literal(rust_name)
    )
}

fn asset(name: &str, kind: &str) -> String {
    format!(
        "\n{}\n[AssetKind({})]\npublic readonly record struct {name}\n{{\n    \
         private readonly AssetBits _bits;\n\n    \
         private {name}(AssetBits bits) => _bits = bits;\n\n    \
         /// <summary>Whether the reference is empty, as the default value is.</summary>\n    \
         [System.Text.Json.Serialization.JsonIgnore]\n    \
         public bool IsNone => _bits == default;\n\n    \
         [System.Text.Json.Serialization.JsonInclude]\n    \
         private string Id {{ get => _bits.ToString(); init => _bits = AssetBits.Parse(value); }}\n\n    \
         /// <summary>Returns the asset at a path relative to the project's folder. It throws if there is none.</summary>\n    \
         public static {name} At(string path) => new(AssetBits.At(path));\n}}\n",
        doc(&format!(
            "A reference to an asset of kind {kind}. The default value refers to nothing."
        )),
        literal(kind)
    )
}

/// A name in the style of the hand-written `Vector2Int`.
fn vector_name(vector: VectorShape) -> String {
    use VectorShape::*;
    let count = vector.count();
    match vector {
        DVec2 | DVec3 | DVec4 => format!("Vector{count}Double"),
        IVec3 | IVec4 => format!("Vector{count}Int"),
        UVec2 | UVec3 | UVec4 => format!("Vector{count}UInt"),
        _ => format!("{vector:?}"),
    }
}

fn has_fields(shape: &Shape) -> bool {
    match shape {
        Shape::Struct(_) => true,
        Shape::Enum(shape) => shape.variants.iter().any(|variant| !variant.fields.is_empty()),
        _ => false,
    }
}

/// The names of the members of the struct `name`, in the order of its fields.
pub(super) fn member_names(name: &str, shape: &StructShape) -> Vec<String> {
    let mut names = Names::of_members(name);
    shape.fields.iter().map(|field| names.claim(&field.name, "Value")).collect()
}

fn integer(kind: IntKind) -> &'static str {
    match kind {
        IntKind::I8 => "sbyte",
        IntKind::I16 => "short",
        IntKind::I32 => "int",
        IntKind::I64 => "long",
        IntKind::U8 => "byte",
        IntKind::U16 => "ushort",
        IntKind::U32 => "uint",
        IntKind::U64 => "ulong",
    }
}
