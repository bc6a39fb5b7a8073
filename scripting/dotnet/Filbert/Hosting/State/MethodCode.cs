// Scans a method's IL for the types, members and strings that it uses.

using System;
using System.Buffers.Binary;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;

namespace Filbert.Hosting.State;

internal static class MethodCode
{
    /// <summary>The top byte of a string literal's token.</summary>
    private const int StringTable = 0x70;

    private static readonly Dictionary<short, OperandType> s_operands = typeof(OpCodes).GetFields()
        .Select(field => (OpCode)field.GetValue(null)!)
        .ToDictionary(code => code.Value, code => code.OperandType);

    /// <summary>The types, fields, methods and strings that a method uses, in order of first use.</summary>
    public static IEnumerable<object?> Uses(MethodBase method) => Resolve(method, TokensOf(method).Distinct());

    /// <summary>Like <see cref="Uses"/>, but with an item for each use.</summary>
    public static IEnumerable<object?> EachUse(MethodBase method) => Resolve(method, TokensOf(method));

    private static IEnumerable<object?> Resolve(MethodBase method, IEnumerable<int> tokens)
    {
        Type[] ofType = method.DeclaringType!.GetGenericArguments();
        Type[] ofMethod = method.IsGenericMethod ? method.GetGenericArguments() : [];
        return tokens.Select(object? (token) => token >> 24 == StringTable
            ? method.Module.ResolveString(token)
            : method.Module.ResolveMember(token, ofType, ofMethod));
    }

    private static IEnumerable<int> TokensOf(MethodBase method)
    {
        byte[] code = method.GetMethodBody()?.GetILAsByteArray() ?? [];
        for (int at = 0; at < code.Length;)
        {
            // 0xFE begins an opcode of two bytes.
            int first = code[at++];
            OperandType operand = s_operands[(short)(first == 0xFE ? (first << 8) | code[at++] : first)];
            if (operand is OperandType.InlineField or OperandType.InlineMethod or OperandType.InlineType
                or OperandType.InlineTok or OperandType.InlineString)
            {
                yield return BinaryPrimitives.ReadInt32LittleEndian(code.AsSpan(at));
            }
            at += operand switch
            {
                OperandType.InlineNone => 0,
                OperandType.ShortInlineBrTarget or OperandType.ShortInlineI or OperandType.ShortInlineVar => 1,
                OperandType.InlineVar => 2,
                OperandType.InlineI8 or OperandType.InlineR => 8,
                OperandType.InlineSwitch => 4 + (4 * BinaryPrimitives.ReadInt32LittleEndian(code.AsSpan(at))),
                _ => 4,
            };
        }
    }
}
