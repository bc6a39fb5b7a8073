// The types that a saved field may have, and how each one is described to Rust.

using System;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.Linq;
using System.Runtime.InteropServices;
using Filbert.Hosting;
using Microsoft.CodeAnalysis;

namespace Filbert.Compiler;

/// <summary>The variants of <c>FieldType</c> in src/messages.rs, in the same order.</summary>
internal enum FieldKind : uint
{
    Bool, I8, I16, I32, I64, U8, U16, U32, U64, F32, F64, String,
    Vector2, Vector3, Vector4, Quaternion, Color, Entity, Enum, List, Asset, Struct,
}

/// <summary>The type of a saved field or property.</summary>
/// <param name="Kind">What sort of value it holds.</param>
internal sealed record FieldType(FieldKind Kind)
{
    private const int MaxStructDepth = 8;

    /// <summary>The name of an enum or a struct, or an asset's kind.</summary>
    public string Name { get; init; } = "";

    /// <summary>For a list, the type of its items.</summary>
    public FieldType? Item { get; init; }

    /// <summary>For a struct, its members.</summary>
    public Member[] Members { get; init; } = [];

    private IFieldSymbol[] Variants { get; init; } = [];

    public static bool IsEntity(ITypeSymbol? type) =>
        type is { TypeKind: TypeKind.Class } && (type.FullName() == "Filbert.Entity" || IsEntity(type.BaseType));

    /// <summary>Whether a class, or one of its bases, is marked <c>[DataAsset]</c>.</summary>
    public static bool IsDataAsset(ITypeSymbol? type) =>
        type is { TypeKind: TypeKind.Class } && (type.Has<DataAssetAttribute>() || IsDataAsset(type.BaseType));

    /// <summary>Whether a value of this type is or contains an entity.</summary>
    public bool HoldsEntity() =>
        Kind == FieldKind.Entity || Item?.HoldsEntity() == true || Members.Any(member => member.Type.HoldsEntity());

    /// <summary>Describes a type, or returns null if values of that type can't be saved.</summary>
    /// <param name="type">The type.</param>
    /// <param name="within">The enclosing structs. A struct may not contain one of them, even through a list.</param>
    public static FieldType? Of(ITypeSymbol type, ImmutableList<ITypeSymbol> within) => type switch
    {
        IArrayTypeSymbol { IsSZArray: true } array => ListOf(array.ElementType, within),
        INamedTypeSymbol { TypeArguments: [var item] } when type.FullName() == "System.Collections.Generic.List`1" =>
            ListOf(item, within),
        INamedTypeSymbol { EnumUnderlyingType: { } integer } =>
            type.Has<FlagsAttribute>() ? Of(integer, within) : EnumOf(type),
        _ when PlainKind(type) is { } kind => new FieldType(kind),
        _ when type.Attributes("Filbert.AssetKindAttribute").FirstOrDefault() is [string kind] =>
            new FieldType(FieldKind.Asset) { Name = kind },
        // DataAsset::class_in_kind, in Rust, reads this name.
        INamedTypeSymbol { IsGenericType: false } when IsDataAsset(type) =>
            new FieldType(FieldKind.Asset) { Name = $"DataAsset<{type.FullName()}>" },
        INamedTypeSymbol { TypeKind: TypeKind.Struct, IsRefLikeType: false } declared => StructOf(declared, within),
        _ => null,
    };

    /// <summary>Writes a <c>FieldType</c> message.</summary>
    public void WriteShape(MessageWriter reply, Constants constants)
    {
        reply.Write(Kind);
        switch (Kind)
        {
            case FieldKind.Enum:
                reply.Text(Name);
                reply.List(Variants, variant =>
                {
                    reply.Text(variant.Name);
                    reply.List([.. variant.Attributes<FormerNameAttribute>()], name =>
                        reply.Text(name[0] as string ?? ""));
                });
                break;
            case FieldKind.List:
                Item!.WriteShape(reply, constants);
                break;
            case FieldKind.Asset:
                reply.Text(Name);
                break;
            case FieldKind.Struct:
                reply.Text(Name);
                reply.List(Members, member => member.WriteShape(reply, constants));
                reply.List(Members, member => member.Type.WriteValue(reply, constants.InitialValue(member.Symbol)));
                break;
        }
    }

    /// <summary>
    /// Writes a result of <see cref="Constants"/> as a reflected <c>Value</c>. Null is written as this type's zero.
    /// </summary>
    public void WriteValue(MessageWriter reply, object? value)
    {
        switch (Kind)
        {
            case FieldKind.Bool:
                WriteTagged(reply, ValueTag.Bool, value is true);
                break;
            case >= FieldKind.I8 and <= FieldKind.I64:
                WriteTagged(reply, ValueTag.Int, Convert.ToInt64(value));
                break;
            case >= FieldKind.U8 and <= FieldKind.U32:
                WriteTagged(reply, ValueTag.UInt, Convert.ToInt64(value));
                break;
            case FieldKind.U64:
                WriteTagged(reply, ValueTag.UInt, Convert.ToUInt64(value));
                break;
            case FieldKind.F32:
                WriteTagged(reply, ValueTag.F32, Convert.ToSingle(value));
                break;
            case FieldKind.F64:
                WriteTagged(reply, ValueTag.F64, Convert.ToDouble(value));
                break;
            case FieldKind.String:
                reply.Write(ValueTag.String);
                reply.Text(value as string);
                break;
            case FieldKind.Vector2:
                WriteVector<Vector2>(reply, value is Hazel.Vector2 v2 ? v2 : value as Vector2? ?? default);
                break;
            case FieldKind.Vector3:
                WriteVector<Vector3>(reply, value is Hazel.Vector3 v3 ? v3 : value as Vector3? ?? default);
                break;
            case FieldKind.Vector4:
                WriteVector<Vector4>(reply, value is Hazel.Vector4 v4 ? v4 : value as Vector4? ?? default);
                break;
            case FieldKind.Quaternion:
                WriteVector(reply, value as Quaternion? ?? Quaternion.Identity);
                break;
            case FieldKind.Color:
                WriteVector(reply, value as Color? ?? default);
                break;
            // An entity or an asset can't be a compile-time constant, so its default is always empty.
            case FieldKind.Entity:
                WriteTagged(reply, ValueTag.Entity, Call.Dangling);
                break;
            case FieldKind.Asset:
                WriteTagged(reply, ValueTag.Asset, UInt128.Zero);
                break;
            case FieldKind.Struct:
                // A script's struct is evaluated to a dictionary, and an engine struct to a real instance.
                Dictionary<string, object?>? known = value as Dictionary<string, object?>
                    ?? value?.GetType().GetFields().ToDictionary(field => field.Name, field => field.GetValue(value));
                reply.Write(ValueTag.Struct);
                reply.List(Members, member =>
                {
                    reply.Text(member.Symbol.Name);
                    member.Type.WriteValue(reply, known?.GetValueOrDefault(member.Symbol.Name));
                });
                break;
            case FieldKind.Enum:
                decimal number = Convert.ToDecimal(value);
                IFieldSymbol? named = Array.Find(Variants, v => Convert.ToDecimal(v.ConstantValue) == number);
                reply.Write(ValueTag.Variant);
                reply.Text((named ?? Variants[0]).Name);
                // The members of a C# enum have no fields.
                reply.Count(0);
                break;
            case FieldKind.List:
                reply.Write(ValueTag.List);
                reply.List(value as object?[] ?? [], item => Item!.WriteValue(reply, item));
                break;
        }
    }

    private static void WriteTagged<T>(MessageWriter reply, ValueTag tag, T value)
        where T : unmanaged
    {
        reply.Write(tag);
        reply.Write(value);
    }

    /// <summary>Writes a struct of floats as a list, which is how reflection represents vectors and colours.</summary>
    private static void WriteVector<T>(MessageWriter reply, T vector)
        where T : unmanaged
    {
        reply.Write(ValueTag.List);
        float[] numbers = MemoryMarshal.Cast<T, float>([vector]).ToArray();
        reply.List(numbers, number => WriteTagged(reply, ValueTag.F32, number));
    }

    private static FieldType? ListOf(ITypeSymbol item, ImmutableList<ITypeSymbol> within) =>
        Of(item, within) is { } type ? new FieldType(FieldKind.List) { Item = type } : null;

    private static FieldType? EnumOf(ITypeSymbol type) =>
        type.GetMembers().OfType<IFieldSymbol>().Where(field => field.HasConstantValue).ToArray() is [_, ..] variants
            ? new FieldType(FieldKind.Enum) { Name = type.Name, Variants = variants }
            : null;

    private static FieldType? StructOf(INamedTypeSymbol type, ImmutableList<ITypeSymbol> within) =>
        within.Count < MaxStructDepth && !within.Contains(type, SymbolEqualityComparer.Default)
        && Member.AllOf(type, within.Add(type)).Where(member => member.IsStored).ToArray() is [_, ..] members
            ? new FieldType(FieldKind.Struct) { Name = type.Name, Members = members }
            : null;

    private static FieldKind? PlainKind(ITypeSymbol type) => type.ToDisplayString(NullableFlowState.None) switch
    {
        "bool" => FieldKind.Bool,
        "sbyte" => FieldKind.I8,
        "short" => FieldKind.I16,
        "int" => FieldKind.I32,
        "long" => FieldKind.I64,
        "byte" => FieldKind.U8,
        "ushort" or "char" => FieldKind.U16,
        "uint" => FieldKind.U32,
        "ulong" => FieldKind.U64,
        "float" => FieldKind.F32,
        "double" => FieldKind.F64,
        "string" => FieldKind.String,
        "Filbert.Vector2" or "Hazel.Vector2" => FieldKind.Vector2,
        "Filbert.Vector3" or "Hazel.Vector3" => FieldKind.Vector3,
        "Filbert.Vector4" or "Hazel.Vector4" => FieldKind.Vector4,
        "Filbert.Quaternion" => FieldKind.Quaternion,
        "Filbert.Color" => FieldKind.Color,
        "Filbert.EntityId" => FieldKind.Entity,
        _ => IsEntity(type) ? FieldKind.Entity : null,
    };
}
