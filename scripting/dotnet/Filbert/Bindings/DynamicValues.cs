// Converts between Rust's dynamically typed Value and any C# type.

using System;
using System.Buffers.Binary;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Filbert.Hosting;

internal static class DynamicValues
{
    private const int MaxDepth = 32;

    private const BindingFlags Own = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

    /// <summary>
    /// Reads a value without knowing which C# type it is meant for. <see cref="Convert"/> does the rest.
    /// </summary>
    public static object? Read(ref Reply reply) => reply.Get<ValueTag>() switch
    {
        ValueTag.Bool => reply.Get<bool>(),
        ValueTag.Int => reply.Get<long>(),
        ValueTag.UInt => reply.Get<ulong>(),
        ValueTag.F32 => reply.Get<float>(),
        ValueTag.F64 => reply.Get<double>(),
        ValueTag.String => reply.Text(),
        ValueTag.Entity => reply.Entity() is { Handle: not Call.Dangling } entity ? entity : null,
        ValueTag.Asset => new AssetBits(BinaryPrimitives.ReverseEndianness(reply.Get<UInt128>())),
        ValueTag.Option => reply.Get<bool>() ? Read(ref reply) : null,
        ValueTag.List => reply.List(Read),
        ValueTag.Struct => ReadFields(ref reply),
        _ => (reply.Text(), ReadFields(ref reply)).Item1,
    };

    /// <summary>Whether a value already has this type. All integer types count as the same.</summary>
    public static bool IsLike(object? value, Type type) =>
        value?.GetType() == type || (value is long or ulong && IsInteger(type));

    public static object? Convert(object? value, Type type)
    {
        type = type.IsByRef ? type.GetElementType()! : type;
        if (value is null && (!type.IsValueType || Nullable.GetUnderlyingType(type) is not null))
        {
            return null;
        }
        type = Nullable.GetUnderlyingType(type) ?? type;
        return value switch
        {
            _ when type.IsInstanceOfType(value) && value is not object?[] => value,
            string name when type.IsEnum && Enum.TryParse(type, name, out object? member) => member,
            long or ulong when type.IsEnum => Enum.ToObject(type, value),
            long or ulong when IsInteger(type) => Narrow(value, type),
            long or ulong or float or double when type == typeof(float) || type == typeof(double) =>
                System.Convert.ChangeType(value, type),
            null or Entity when type == typeof(EntityId) => new EntityId((Entity?)value),
            Entity entity when type == typeof(Hazel.Entity) => Session.Required.Api.HazelEntity(entity.Handle),
            Entity entity when Session.Required.Scripts.Find(entity.Handle, type) is { } script => script,
            AssetBits when IsAsset(type) => Fill(type, [(type.GetFields(Own)[0], value)]),
            AssetBits id when type.IsDefined(typeof(DataAssetAttribute)) =>
                Session.Required.DataAssets.LoadForField(id, type),
            object?[] items when IsVector(type) && items.Length == type.GetFields(Own).Length =>
                Fill(type, type.GetFields(Own).Zip(items)),
            object?[] items when ItemType(type) is { } itemType => ToList(items, type, itemType),
            (string Name, object? Value)[] fields when HasFields(type) =>
                Fill(type, fields.Select(field => (FindField(type, field.Name), field.Value))),
            _ => throw new MismatchException($"{Describe(value)} doesn't fit the type {type.Name}"),
        };
    }

    public static void Write(Call call, object? value) => Write(call, value, MaxDepth);

    private static Call Write(Call call, object? value, int depth) => value switch
    {
        _ when depth == 0 => throw new MismatchException("the value is nested too deeply, or refers to itself"),
        null => call.Put(ValueTag.Option).Put(false),
        bool flag => call.Put(ValueTag.Bool).Put(flag),
        sbyte or short or int or long => call.Put(ValueTag.Int).Put(System.Convert.ToInt64(value)),
        byte or ushort or char or uint or ulong => call.Put(ValueTag.UInt).Put(System.Convert.ToUInt64(value)),
        float number => call.Put(ValueTag.F32).Put(number),
        double number => call.Put(ValueTag.F64).Put(number),
        string text => call.Put(ValueTag.String).Put(text),
        Enum flags when flags.GetType().IsDefined(typeof(FlagsAttribute)) =>
            Write(call, System.Convert.ChangeType(flags, flags.GetTypeCode()), depth),
        EntityId id => Write(call, id.Entity, depth),
        Enum member => call.Put(ValueTag.Variant).Put(member.ToString()).PutCount(0),
        Entity entity => call.Put(ValueTag.Entity).Put(entity),
        AssetBits asset => call.Put(ValueTag.Asset).Put(BinaryPrimitives.ReverseEndianness(asset.Value)),
        _ when IsAsset(value.GetType()) => Write(call, value.GetType().GetFields(Own)[0].GetValue(value), depth),
        _ when Session.Required.DataAssets.IdOf(value) is { } id => Write(call, id, depth),
        _ when IsVector(value.GetType()) =>
            Write(call, Array.ConvertAll(value.GetType().GetFields(Own), field => field.GetValue(value)), depth),
        ICollection items =>
            call.Put(ValueTag.List).PutList<object?>([.. items], (c, item) => Write(c, item, depth - 1)),
        _ when HasFields(value.GetType()) => call.Put(ValueTag.Struct).PutList<FieldInfo>(
            [.. Fields(value.GetType())], (c, field) => Write(c.Put(NameOf(field)), field.GetValue(value), depth - 1)),
        _ => throw new MismatchException($"a {value.GetType().Name} can't be given to Rust"),
    };

    private static (string, object?)[] ReadFields(ref Reply reply) =>
        reply.List(static (ref Reply r) => (r.Text(), Read(ref r)));

    private static object Narrow(object value, Type type)
    {
        try
        {
            return System.Convert.ChangeType(value, type);
        }
        catch (OverflowException)
        {
            throw new MismatchException($"{value} doesn't fit the type {type.Name}");
        }
    }

    private static object Fill(Type type, IEnumerable<(FieldInfo Field, object? Value)> values)
    {
        object made = type.GetConstructor(Own, Type.EmptyTypes)?.Invoke(null)
            ?? RuntimeHelpers.GetUninitializedObject(type);
        foreach ((FieldInfo field, object? value) in values)
        {
            field.SetValue(made, Convert(value, field.FieldType));
        }
        return made;
    }

    private static object ToList(object?[] values, Type type, Type itemType)
    {
        IList items = Array.CreateInstance(itemType, values.Length);
        for (int i = 0; i < values.Length; i++)
        {
            items[i] = Convert(values[i], itemType);
        }
        return type.IsInstanceOfType(items) ? items : Activator.CreateInstance(type, [items])!;
    }

    private static Type? ItemType(Type type) =>
        type.IsSZArray ? type.GetElementType()
        : type.GenericTypeArguments is [var item] && type.IsAssignableFrom(typeof(List<>).MakeGenericType(item)) ? item
        : null;

    private static FieldInfo FindField(Type type, string name) =>
        Fields(type).FirstOrDefault(field =>
            NameOf(field).Replace("_", "").Equals(name.Replace("_", ""), StringComparison.OrdinalIgnoreCase))
        ?? throw new MismatchException($"{type.Name} has no field named {name}");

    private static IEnumerable<FieldInfo> Fields(Type? type) =>
        type is null ? [] : Fields(type.BaseType).Concat(type.GetFields(Own | BindingFlags.DeclaredOnly));

    /// <summary>A field's name. An auto-property's backing field takes the name of the property.</summary>
    private static string NameOf(FieldInfo field) => field.Name.TrimStart('<').Split('>')[0];

    private static bool IsInteger(Type type) =>
        !type.IsEnum && Type.GetTypeCode(type) is >= TypeCode.Char and <= TypeCode.UInt64;

    private static bool IsAsset(Type type) => type.IsDefined(typeof(AssetKindAttribute));

    private static bool IsVector(Type type) => type.Assembly == typeof(Entity).Assembly
        && (type.Name.StartsWith("Vector") || type == typeof(Quaternion) || type == typeof(Color));

    /// <summary>
    /// Whether a type is converted field by field. Only tuples and the scripts' own types are, since the fields of
    /// .NET's types are private details.
    /// </summary>
    private static bool HasFields(Type type) =>
        (type.Assembly.IsCollectible || type.IsAssignableTo(typeof(ITuple)))
        && !type.IsEnum && !type.IsAbstract && !type.IsAssignableTo(typeof(Entity));

    private static string Describe(object? value) => value switch
    {
        null => "null",
        string text => $"\"{text}\"",
        object?[] items => $"a list of {items.Length}",
        Array => "a struct",
        _ => value.ToString()!,
    };
}
