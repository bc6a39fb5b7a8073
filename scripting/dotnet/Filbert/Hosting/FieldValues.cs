// Sets the saved members of a script or a data asset from the reflected values that Rust sends.

using System;
using System.Buffers.Binary;
using System.Collections;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Filbert.Hosting;

/// <summary>
/// Decodes saved values into a script's members. Unlike <see cref="DynamicValues"/>, it converts nothing: Rust has
/// already fitted each value to its member's type.
/// </summary>
internal static class FieldValues
{
    private const BindingFlags Any = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

    /// <summary>Sets members from a list of names, each followed by a <c>Value</c>.</summary>
    public static void Apply(Script script, ReadOnlySpan<byte> values) => Apply(script.Instance!, script.Class, values);

    /// <summary>Like the other overload, for any object of a class that the compiler has described.</summary>
    public static void Apply(object instance, ScriptClass scriptClass, ReadOnlySpan<byte> values)
    {
        var reader = new MessageReader(values);
        ReadMembers(ref reader, instance, scriptClass.Member);
    }

    private static void ReadMembers(ref MessageReader reader, object owner, Func<string, MemberInfo> find)
    {
        for (int left = reader.Count(); left > 0; left--)
        {
            switch (find(reader.Text()))
            {
                case FieldInfo field:
                    field.SetValue(owner, Read(ref reader, field.FieldType));
                    break;
                case PropertyInfo property:
                    property.SetValue(owner, Read(ref reader, property.PropertyType));
                    break;
            }
        }
    }

    private static object? Read(ref MessageReader reader, Type type) => reader.Read<ValueTag>() switch
    {
        ValueTag.Bool => reader.Read<bool>(),
        ValueTag.Int => ToInteger(reader.Read<long>(), type),
        ValueTag.UInt => ToInteger(reader.Read<ulong>(), type),
        ValueTag.F32 => reader.Read<float>(),
        ValueTag.F64 => reader.Read<double>(),
        ValueTag.String => reader.Text(),
        ValueTag.Entity => ToEntity(reader.Read<ulong>(), type),
        ValueTag.Asset => ToAsset(reader.Read<UInt128>(), type),
        ValueTag.Struct => ReadStruct(ref reader, type),
        ValueTag.Variant => ReadEnum(ref reader, type),
        _ => type.IsValueType ? ReadVector(ref reader, type) : ReadList(ref reader, type),
    };

    /// <summary>
    /// Converts a number to an integer type, or to a <c>[Flags]</c> enum, which is saved as a number.
    /// </summary>
    private static object ToInteger(object number, Type type) =>
        type.IsEnum ? Enum.ToObject(type, number) : Convert.ChangeType(number, type);

    private static object? ToEntity(ulong handle, Type type)
    {
        // The field is empty, or its target is not in the scene.
        if (SessionApi.IsNone(handle))
        {
            return type == typeof(EntityId) ? default(EntityId) : (object?)null;
        }
        Session session = Session.Required;
        return type == typeof(EntityId) ? (object)new EntityId(handle)
            : type == typeof(Entity) ? new Entity(session, handle)
            : type == typeof(Hazel.Entity) ? new Hazel.Entity(session, handle)
            : session.Scripts.Find(handle, type);
    }

    /// <summary>
    /// Finds a data asset's object, or boxes a reference to any other asset. Such a struct holds only the bytes of its
    /// UUID, most significant first.
    /// </summary>
    private static object? ToAsset(UInt128 id, Type type)
    {
        UInt128 bytes = BinaryPrimitives.ReverseEndianness(id);
        return type.IsValueType
            ? RuntimeHelpers.Box(ref Unsafe.As<UInt128, byte>(ref bytes), type.TypeHandle)
            : Session.Required.DataAssets.LoadForField(new AssetBits(bytes), type);
    }

    private static object ReadEnum(ref MessageReader reader, Type type)
    {
        string name = reader.Text();
        // Skip the variant's list of fields, which is always empty.
        _ = reader.Count();
        return Enum.Parse(type, name);
    }

    private static object ReadStruct(ref MessageReader reader, Type type)
    {
        object value = Activator.CreateInstance(type)!;
        ReadMembers(ref reader, value, name => type.GetMember(name, Any)[0]);
        return value;
    }

    /// <summary>Reads a vector, quaternion or colour. Each is a struct of up to four floats.</summary>
    private static object? ReadVector(ref MessageReader reader, Type type)
    {
        Span<float> numbers = stackalloc float[4];
        foreach (ref float number in numbers[..reader.Count()])
        {
            _ = reader.Read<ValueTag>();
            number = reader.Read<float>();
        }
        return RuntimeHelpers.Box(ref Unsafe.As<float, byte>(ref numbers[0]), type.TypeHandle);
    }

    private static object? ReadList(ref MessageReader reader, Type type)
    {
        Type itemType = type.GetElementType() ?? type.GenericTypeArguments[0];
        IList items = Array.CreateInstance(itemType, reader.Count());
        for (int i = 0; i < items.Count; i++)
        {
            items[i] = Read(ref reader, itemType);
        }
        return type.IsArray ? items : Activator.CreateInstance(type, [items]);
    }
}
