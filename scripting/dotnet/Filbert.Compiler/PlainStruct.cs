// Works out where .NET will put the fields of an unmanaged struct, without loading it.

using System;
using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;

namespace Filbert.Compiler;

/// <summary>The memory layout of an unmanaged type.</summary>
/// <param name="Type">How it is shown and saved.</param>
/// <param name="Size">Its size in bytes, which the host checks when it loads the struct.</param>
/// <param name="Alignment">Its alignment in bytes.</param>
internal sealed record PlainStruct(FieldType Type, int Size, int Alignment)
{
    /// <summary>The largest component that the ECS accepts, in bytes.</summary>
    private const int MaxSize = 1 << 20;

    /// <summary>Computes a type's layout.</summary>
    /// <exception cref="NotSupportedException">It can't be a component, for the reason given.</exception>
    public static PlainStruct Of(ITypeSymbol type)
    {
        if (type is INamedTypeSymbol { EnumUnderlyingType: { } underlying })
        {
            // The engine stores an enum as the index of its variant. An enum numbered in any other way is shown as a
            // number.
            PlainStruct number = Of(underlying);
            bool isIndex = number.Size == 4 && type.GetMembers().OfType<IFieldSymbol>().Where(f => f.HasConstantValue)
                .Select((member, index) => Convert.ToDecimal(member.ConstantValue) == index).All(same => same);
            return isIndex && FieldType.Of(type, []) is { } named ? number with { Type = named } : number;
        }
        if (!type.IsUnmanagedType || type is not INamedTypeSymbol { IsRefLikeType: false } declared)
        {
            throw new NotSupportedException($"'{type}' is not plain data (for an entity, use EntityId)");
        }
        if (FieldType.Of(type, []) is { Kind: < FieldKind.String } primitive)
        {
            int size = primitive.Kind switch
            {
                FieldKind.Bool or FieldKind.I8 or FieldKind.U8 => 1,
                FieldKind.I16 or FieldKind.U16 => 2,
                FieldKind.I32 or FieldKind.U32 or FieldKind.F32 => 4,
                _ => 8,
            };
            return new PlainStruct(primitive, size, size);
        }
        if (FieldType.Of(type, []) is { Kind: FieldKind.Asset } asset)
        {
            return new PlainStruct(asset, 16, 4);
        }
        if (type.IsFromBaseLibrary() || type.FullName() == typeof(Transform).FullName)
        {
            throw new NotSupportedException($"'{type}' can't be stored in a component");
        }
        if (type.Attributes("System.Runtime.InteropServices.StructLayoutAttribute").Any()
            || type.Attributes("System.Runtime.CompilerServices.InlineArrayAttribute").Any())
        {
            throw new NotSupportedException($"'{type}' has a layout attribute");
        }
        PlainStruct whole = InSequence(declared);
        return FieldType.Of(type, []) is { Kind: not FieldKind.Struct } builtIn ? whole with { Type = builtIn } : whole;
    }

    private static PlainStruct InSequence(INamedTypeSymbol type)
    {
        var members = new List<Member>();
        (int end, int alignment) = (0, 1);
        foreach (IFieldSymbol field in type.GetMembers().OfType<IFieldSymbol>().Where(field => !field.IsStatic))
        {
            PlainStruct part = Of(field.Type);
            int offset = RoundUp(end, part.Alignment);
            if (field.Declaration() is var symbol && !symbol.Has<TransientAttribute>())
            {
                members.Add(new Member(symbol, part.Type, offset));
            }
            (end, alignment) = (offset + part.Size, Math.Max(alignment, part.Alignment));
            if (end > MaxSize)
            {
                throw new NotSupportedException("it is over 1 MiB");
            }
        }
        var shape = new FieldType(FieldKind.Struct) { Name = type.FullName(), Members = [.. members] };
        return new PlainStruct(shape, Math.Max(1, RoundUp(end, alignment)), alignment);
    }

    private static int RoundUp(int size, int multiple) => (size + multiple - 1) / multiple * multiple;
}
