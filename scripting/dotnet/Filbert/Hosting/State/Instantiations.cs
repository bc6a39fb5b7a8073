// Finds the instantiations of generic types that a game's code can reach. .NET keeps no list of them.

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;

namespace Filbert.Hosting.State;

internal sealed class Instantiations
{
    /// <summary>How deep type arguments may nest. A generic method may call itself with ever deeper ones.</summary>
    private const int MaxNesting = 4;

    private const BindingFlags Declared = BindingFlags.Instance | BindingFlags.Static | BindingFlags.Public
        | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

    private readonly HashSet<Assembly> _assemblies;
    private readonly HashSet<MemberInfo> _seen = [];
    private readonly Queue<MemberInfo> _unread = [];

    private Instantiations(Type[] declared) => _assemblies = [.. declared.Select(type => type.Assembly)];

    /// <summary>
    /// Returns the game's non-generic types, and each instantiation of its generic types that its code uses.
    /// </summary>
    public static IEnumerable<Type> ReachedFrom(Type[] declared)
    {
        var search = new Instantiations(declared);
        Array.ForEach(declared, search.Add);
        while (search._unread.TryDequeue(out MemberInfo? member))
        {
            try
            {
                search.Read(member);
            }
            catch (Exception exception) when (exception is TypeLoadException or IOException or MissingMemberException)
            {
                // The member needs a library that is missing. It can't run, so it is skipped.
            }
        }
        return search._seen.OfType<Type>();
    }

    private static int Nesting(Type type) => type.GetElementType() is { } item
        ? 1 + Nesting(item)
        : type.GenericTypeArguments.Select(argument => 1 + Nesting(argument)).DefaultIfEmpty().Max();

    private void Add(Type? type)
    {
        if (type is null || type.ContainsGenericParameters || Nesting(type) > MaxNesting)
        {
            return;
        }
        Add(type.GetElementType());
        Array.ForEach(type.GenericTypeArguments, Add);
        if (!type.HasElementType)
        {
            Enqueue(type);
        }
    }

    private void Enqueue(MemberInfo member)
    {
        if (_assemblies.Contains(member.Module.Assembly) && _seen.Add(member))
        {
            _unread.Enqueue(member);
        }
    }

    private void Read(MemberInfo member)
    {
        if (member is MethodBase method)
        {
            ReadCode(method);
        }
        // Skip the generated API, which is large and uses none of the game's types.
        else if (member is Type { Namespace: not nameof(Filbert) } type)
        {
            Add(type.BaseType);
            Array.ForEach(type.GetInterfaces(), Add);
            Array.ForEach(type.GetConstructors(Declared), Enqueue);
            Array.ForEach(Array.FindAll(type.GetMethods(Declared), it => !it.IsGenericMethod), Enqueue);
        }
    }

    private void ReadCode(MethodBase method)
    {
        foreach (MemberInfo used in MethodCode.Uses(method).OfType<MemberInfo>())
        {
            Add(used as Type ?? used.DeclaringType);
            if (used is MethodInfo { IsConstructedGenericMethod: true } callee)
            {
                Type[] arguments = callee.GetGenericArguments();
                Array.ForEach(arguments, Add);
                if (arguments.Append(callee.DeclaringType!).All(type => Nesting(type) <= MaxNesting))
                {
                    Enqueue(callee);
                }
            }
        }
    }
}
