// The fields of one type that are captured, with nested structs flattened into numbers and references.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Filbert.Hosting.State;

/// <summary>One number or reference within an object.</summary>
/// <param name="Path">The fields that lead to it, as in <c>target.X</c>.</param>
/// <param name="FormerPaths">What the path was before fields were renamed.</param>
/// <param name="Type">Its declared type.</param>
/// <param name="Code">The kind of number, or <see cref="TypeCode.Object"/> for a reference.</param>
/// <param name="Offset">Its byte offset in the object or array item.</param>
internal sealed record LeafField(string Path, string[] FormerPaths, Type Type, TypeCode Code, int Offset)
{
    /// <summary>
    /// The code used for a hash table entry's link to the next entry. Only the links of free entries are state.
    /// </summary>
    public const TypeCode Link = TypeCode.DBNull;

    public static int SizeOf(TypeCode code) => code switch
    {
        TypeCode.Boolean or TypeCode.SByte or TypeCode.Byte => 1,
        TypeCode.Char or TypeCode.Int16 or TypeCode.UInt16 => 2,
        TypeCode.Int32 or TypeCode.UInt32 or TypeCode.Single or Link => 4,
        _ => 8,
    };

    /// <summary>An enum's members and their values. Other types have none.</summary>
    public (string Name, long Bits)[] Members() => Type.IsEnum
        ? [.. Type.GetFields(BindingFlags.Public | BindingFlags.Static)
            .Select(f => (f.Name, Numbers.Bits(f.GetRawConstantValue()!)))]
        : [];
}

internal sealed class Layout
{
    /// <summary>The instance members that a type itself declares.</summary>
    public const BindingFlags Declared =
        BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

    public Layout(Type type, string name)
    {
        Type = type;
        var leaves = new List<LeafField>();
        if (type.GetElementType() is { } item)
        {
            Stride = Offsets.SizeOf(item);
            AddValue(leaves, [""], item, 0);
        }
        else if (type.IsValueType)
        {
            AddValue(leaves, [""], type, 0);
        }
        else
        {
            AddFields(leaves, [""], type, 0);
        }
        Leaves = [.. leaves];
        IsByValue = Capturable.HasNoIdentity(type);
        IsEntity = type.IsAssignableTo(typeof(Entity));
        IsPlainArray = Stride > 0 && Leaves is [{ Code: >= TypeCode.Boolean and <= TypeCode.UInt64 } only]
            && LeafField.SizeOf(only.Code) == Stride;
        Rehash = HashTables.RehasherOf(type);
        Description = Describe(name);
    }

    public Type Type { get; }

    public LeafField[] Leaves { get; }

    /// <summary>For an array, the size of an item. Otherwise 0.</summary>
    public int Stride { get; }

    /// <summary>Whether it is an array whose bytes can be copied whole.</summary>
    public bool IsPlainArray { get; }

    /// <summary>Whether it is captured by value, once for each reference to it.</summary>
    public bool IsByValue { get; }

    public bool IsEntity { get; }

    /// <summary>Whether some field is left out, so that only a constructor can give it a value.</summary>
    public bool HasUncapturedFields { get; set; }

    /// <summary>For a hash table, the function that rebuilds its buckets once its keys have been restored.</summary>
    public Action<object>? Rehash { get; }

    /// <summary>
    /// The description that lets <see cref="Migration"/> read captured values, even after the code has changed.
    /// </summary>
    public byte[] Description { get; }

    /// <summary>
    /// The type's index in the current capture. It is valid only if <see cref="Capture"/> is that capture's number.
    /// </summary>
    public int Index { get; set; }

    public long Capture { get; set; }

    /// <summary>A field's name as it appears in the source, followed by its former names.</summary>
    public static string[] NamesOf(FieldInfo field)
    {
        MemberInfo member = Declaration(field);
        return IsOfMathsType(field)
            ? [member.Name]
            : [member.Name, .. member.GetCustomAttributes<FormerNameAttribute>().Select(former => former.Name)];
    }

    public static bool IsTransient(FieldInfo field) =>
        !IsOfMathsType(field) && Declaration(field).IsDefined(typeof(TransientAttribute));

    /// <summary>
    /// Whether it is a public field of one of the API's structs. Reading its attributes would load the JSON library.
    /// </summary>
    private static bool IsOfMathsType(FieldInfo field) =>
        field is { IsPublic: true, DeclaringType: { IsValueType: true } owner }
        && owner.Assembly == typeof(Layout).Assembly;

    /// <summary>The auto-property that a field backs, or else the field.</summary>
    private static MemberInfo Declaration(FieldInfo field) =>
        field.Name.EndsWith(">k__BackingField", StringComparison.Ordinal)
        && field.DeclaringType!.GetProperty(field.Name[1..field.Name.LastIndexOf('>')],
            Declared | BindingFlags.Static) is { } property
            ? property
            : field;

    private static TypeCode CodeOf(Type type) =>
        !type.IsValueType ? TypeCode.Object
        : type == typeof(nint) || type == typeof(nuint) ? TypeCode.Int64
        : Type.GetTypeCode(type);

    private void AddValue(List<LeafField> leaves, string[] paths, Type type, int offset)
    {
        if (!type.IsValueType || type.IsPrimitive || type.IsEnum)
        {
            leaves.Add(new LeafField(paths[0], paths[1..], type, CodeOf(type), offset));
        }
        else if (type.GetCustomAttribute<InlineArrayAttribute>() is { Length: var length })
        {
            Type item = type.GetFields(Declared)[0].FieldType;
            for (int i = 0; i < length; i++)
            {
                AddValue(leaves, [.. paths.Select(path => $"{path}[{i}]")], item, offset + i * Offsets.SizeOf(item));
            }
        }
        else
        {
            AddFields(leaves, paths, type, offset);
        }
    }

    private void AddFields(List<LeafField> leaves, string[] paths, Type type, int start)
    {
        FieldInfo[] all =
        [
            .. Capturable.TypeAndBases(type)
                .SelectMany(owner => owner.GetFields(Declared).OrderBy(field => field.MetadataToken)),
        ];
        HasUncapturedFields |= all.Any(IsTransient);
        FieldInfo[] fields = Array.FindAll(all, field => Capturable.IsState(field) && !IsTransient(field));
        var taken = new HashSet<string>();
        foreach ((FieldInfo field, int offset) in fields.Zip(Offsets.Of(fields)))
        {
            string[] names = NamesOf(field);
            if (!taken.Add(names[0]))
            {
                // A base class has a field of the same name.
                names = [$"{field.DeclaringType!.Name}.{names[0]}"];
            }
            string[] inner = [.. paths.SelectMany(path => names.Select(name => path == "" ? name : $"{path}.{name}"))];
            AddValue(leaves, inner, field.FieldType, start + offset);
            if (HashTables.IsLink(field))
            {
                leaves[^1] = leaves[^1] with { Code = LeafField.Link };
            }
        }
    }

    private byte[] Describe(string name)
    {
        var writer = new MessageWriter();
        writer.Name(name);
        writer.Write((byte)(Type.IsArray ? Type.GetArrayRank() : 0));
        writer.Write(IsByValue);
        writer.Write(IsEntity);
        writer.Write(Leaves.Length);
        foreach (LeafField leaf in Leaves)
        {
            writer.Name(leaf.Path);
            writer.Write((byte)leaf.Code);
            (string Name, long Bits)[] members = leaf.Members();
            writer.Write(members.Length);
            foreach ((string member, long bits) in members)
            {
                writer.Name(member);
                writer.Write(bits);
            }
        }
        return writer.Written.ToArray();
    }
}
