// Moves values between a script's members and src/fields.rs. On the wire they have no tags: both ends know the types.

using System;
using System.Collections;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Filbert.Hosting.State;

namespace Filbert.Hosting;

internal static class FieldValues
{
    private const BindingFlags Any = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

    /// <summary>These, and assets, cross just as they lie in memory.</summary>
    private static readonly Type[] s_sentAsBytes =
    [
        typeof(Vector2), typeof(Vector3), typeof(Vector4), typeof(Quaternion), typeof(Color), typeof(EntityId),
        typeof(Hazel.Vector2), typeof(Hazel.Vector3), typeof(Hazel.Vector4),
    ];

    /// <summary>Puts saved values into a script. Rust has already fitted each to its member's type.</summary>
    public static void Apply(Script script, ReadOnlySpan<byte> values)
    {
        var reader = new WireReader(values);
        ReadMembers(ref reader, script.Instance!, script.Class.Member);
    }

    private static void ReadMembers(ref WireReader reader, object owner, Func<string, MemberInfo> find)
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

    private static object? Read(ref WireReader reader, Type type)
    {
        if (type.IsEnum)
        {
            return type.IsDefined(typeof(FlagsAttribute))
                ? Enum.ToObject(type, reader.Read<long>())
                : Enum.Parse(type, reader.Text());
        }
        return Type.GetTypeCode(type) switch
        {
            TypeCode.Boolean => reader.Read<bool>(),
            TypeCode.Single => reader.Read<float>(),
            TypeCode.Double => reader.Read<double>(),
            TypeCode.String => reader.Text(),
            TypeCode.UInt64 => reader.Read<ulong>(),
            not TypeCode.Object => Convert.ChangeType(reader.Read<long>(), type),
            _ when IsBytes(type) => RuntimeHelpers.Box(
                ref MemoryMarshal.GetReference(reader.Take(Offsets.SizeOf(type))), type.TypeHandle),
            _ when type.IsValueType => ReadStruct(ref reader, type),
            _ when type.IsAssignableTo(typeof(Entity)) => ReadEntity(ref reader, type),
            _ => ReadList(ref reader, type),
        };
    }

    private static bool IsBytes(Type type) =>
        s_sentAsBytes.Contains(type) || type.IsDefined(typeof(AssetKindAttribute));

    private static object ReadStruct(ref WireReader reader, Type type)
    {
        object value = Activator.CreateInstance(type)!;
        ReadMembers(ref reader, value, name => type.GetMember(name, Any)[0]);
        return value;
    }

    private static Entity? ReadEntity(ref WireReader reader, Type type)
    {
        (Session session, ulong handle) = (Session.Required, reader.Read<ulong>());
        return handle == 0 ? null
            : type == typeof(Entity) ? new Entity(session, handle)
            : type == typeof(Hazel.Entity) ? new Hazel.Entity(session, handle)
            : session.Scripts.Find(handle, type);
    }

    private static object? ReadList(ref WireReader reader, Type type)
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
