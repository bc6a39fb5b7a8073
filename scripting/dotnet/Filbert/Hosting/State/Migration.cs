// Maps the captured values of a type onto the current version of that type. Fields are matched by name.

using System;
using System.Collections.Generic;
using System.Linq;

namespace Filbert.Hosting.State;

internal sealed class Migration
{
    public Migration(ReadOnlySpan<byte> description, TypeCache typeCache)
    {
        Description = description.ToArray();
        var reader = new MessageReader(description);
        Target = typeCache.Resolve(reader.Name()) is { IsAbstract: false } type ? typeCache.LayoutOf(type) : null;
        (Rank, IsByValue, IsEntity) = (reader.Read<byte>(), reader.Read<bool>(), reader.Read<bool>());
        var byPath = new Dictionary<string, LeafField>();
        foreach (LeafField leaf in Target?.Leaves ?? [])
        {
            byPath[leaf.Path] = leaf;
            Array.ForEach(leaf.FormerPaths, path => byPath.TryAdd(path, leaf));
        }
        Steps = new Step[reader.Read<int>()];
        foreach (ref Step step in Steps.AsSpan())
        {
            (string path, var code) = (reader.Name(), (TypeCode)reader.Read<byte>());
            var members = new (string Name, long Bits)[reader.Read<int>()];
            foreach (ref var member in members.AsSpan())
            {
                member = (reader.Name(), reader.Read<long>());
            }
            step = new Step(code, byPath.GetValueOrDefault(path), members);
        }
        IsSame = Target is not null && description.SequenceEqual(Target.Description);
    }

    public byte[] Description { get; }

    /// <summary>The type's current layout, or null if the type no longer exists.</summary>
    public Layout? Target { get; }

    /// <summary>For an array, its number of dimensions. Otherwise 0.</summary>
    public int Rank { get; }

    public bool IsByValue { get; }

    public bool IsEntity { get; }

    /// <summary>Whether the type's fields are unchanged since the capture.</summary>
    public bool IsSame { get; }

    public Step[] Steps { get; }

    /// <summary>Says which field receives one captured number or reference.</summary>
    public sealed class Step
    {
        private readonly (string Name, long Bits)[] _oldMembers;
        private readonly (string Name, long Bits)[] _newMembers;

        public Step(TypeCode code, LeafField? target, (string, long)[] members)
        {
            (Code, Size, _oldMembers) = (code, LeafField.SizeOf(code), members);
            Target = target?.Code == TypeCode.Object == (code == TypeCode.Object) ? target : null;
            _newMembers = Target?.Members() ?? [];
            IsCopy = Target?.Code == code && _oldMembers.All(_newMembers.Contains);
        }

        public TypeCode Code { get; }

        public int Size { get; }

        /// <summary>The field that receives the value, or null if it no longer exists.</summary>
        public LeafField? Target { get; }

        /// <summary>Whether the captured bytes can be copied into the field without conversion.</summary>
        public bool IsCopy { get; }

        /// <summary>
        /// Converts a number to the field's new type and stores it. Enum members are matched by name, not by value.
        /// </summary>
        public void Convert(ReadOnlySpan<byte> bytes, ref byte target)
        {
            object number = Numbers.Read(Code, bytes);
            if (_oldMembers.Length > 0 && _newMembers.Length > 0)
            {
                long old = Numbers.Bits(number);
                string[] names = Target!.Type.IsDefined(typeof(FlagsAttribute), inherit: false)
                    ? [.. _oldMembers.Where(member => (old & member.Bits) == member.Bits).Select(member => member.Name)]
                    : [.. _oldMembers.Where(member => member.Bits == old).Select(member => member.Name).Take(1)];
                long[] found =
                    [.. _newMembers.Where(member => names.Contains(member.Name)).Select(member => member.Bits)];
                number = found.Length > 0 ? found.Aggregate((all, bits) => all | bits) : number;
            }
            Numbers.Store(number, Target!.Code, ref target);
        }
    }
}
