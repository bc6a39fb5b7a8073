// Creates objects, calls methods and accesses members by name, for ScriptObject in src/objects.rs.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Threading;

namespace Filbert.Hosting;

internal sealed class Objects(Session session)
{
    // The counter is shared by all sessions, so that one session's id never finds an object in another.
    private static ulong s_lastId;

    private readonly Dictionary<ulong, object> _created = [];

    private enum Target : uint { Class = 1, Script, Created }

    private enum Outcome : byte { Done, Mismatch, Exception }

    public ReadOnlySpan<byte> Handle(Request what, scoped ref Reply request)
    {
        try
        {
            (Type type, object? instance, ulong id) = ReadTarget(ref request);
            string member = request.Text();
            object?[] values = request.List(DynamicValues.Read);
            Call reply = new Call().Put(Outcome.Done);
            switch (what)
            {
                case Request.Create:
                    _created[id = Interlocked.Increment(ref s_lastId)] = Create(type, values);
                    reply.Put(id);
                    break;
                case Request.Call:
                    Invoke(Members(type, instance, member).OfType<MethodInfo>(), instance, values, reply);
                    break;
                case Request.Get:
                    DynamicValues.Write(reply, Get(Members(type, instance, member)[0], instance));
                    break;
                case Request.Set:
                    Set(Members(type, instance, member)[0], instance, values[0]);
                    break;
                default:
                    _created.Remove(id);
                    break;
            }
            return reply.Written;
        }
        catch (MismatchException mismatch)
        {
            return new Call().Put(Outcome.Mismatch).Put(mismatch.Message).Written;
        }
        catch (Exception exception)
        {
            return new Call().Put(Outcome.Exception).Put(FaultLog.Report(exception)).Written;
        }
    }

    private static object Create(Type type, object?[] values)
    {
        if (type.IsValueType && values is [])
        {
            return Activator.CreateInstance(type)!;
        }
        const BindingFlags Any = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;
        (ConstructorInfo constructor, object?[] arguments) = Choose(type.GetConstructors(Any), values);
        return constructor.Invoke(arguments);
    }

    private static void Invoke(IEnumerable<MethodInfo> methods, object? instance, object?[] values, Call reply)
    {
        (MethodInfo method, object?[] arguments) = Choose(methods, values);
        object? result = method.Invoke(instance, arguments);
        reply.PutCount(values.Length + 1);
        foreach ((ParameterInfo parameter, object? argument)
            in method.GetParameters().Zip(arguments).Take(values.Length))
        {
            WriteIf(parameter.ParameterType.IsByRef, argument);
        }
        WriteIf(method.ReturnType != typeof(void), result);

        void WriteIf(bool isWanted, object? value)
        {
            reply.Put(isWanted);
            if (isWanted)
            {
                DynamicValues.Write(reply, value);
            }
        }
    }

    /// <summary>
    /// Chooses the overload that accepts the values with the fewest type conversions, and converts them.
    /// </summary>
    private static (T Method, object?[] Arguments) Choose<T>(IEnumerable<T> overloads, object?[] values)
        where T : MethodBase
    {
        string reason = $"nothing of that name takes {values.Length} arguments";
        int Conversions(T method) =>
            method.GetParameters().Zip(values).Count(p => !DynamicValues.IsLike(p.Second, p.First.ParameterType));
        foreach (T method in overloads.Where(method => !method.ContainsGenericParameters).OrderBy(Conversions))
        {
            ParameterInfo[] parameters = method.GetParameters();
            if (parameters.Length < values.Length || !parameters.Skip(values.Length).All(p => p.HasDefaultValue))
            {
                continue;
            }
            try
            {
                return (method, Array.ConvertAll(parameters, p =>
                    p.Position >= values.Length ? p.DefaultValue
                    : p.IsOut ? null
                    : DynamicValues.Convert(values[p.Position], p.ParameterType)));
            }
            catch (MismatchException mismatch)
            {
                reason = $"{method.DeclaringType}.{method.Name}: {mismatch.Message}";
            }
        }
        throw new MismatchException(reason);
    }

    private static object? Get(MemberInfo member, object? instance) => member switch
    {
        FieldInfo field => field.GetValue(instance),
        PropertyInfo { CanRead: true } property => property.GetValue(instance),
        _ => throw new MismatchException($"{member.DeclaringType}.{member.Name} can't be read"),
    };

    private static void Set(MemberInfo member, object? instance, object? value)
    {
        switch (member)
        {
            case FieldInfo { IsInitOnly: false, IsLiteral: false } field:
                field.SetValue(instance, DynamicValues.Convert(value, field.FieldType));
                break;
            case PropertyInfo { CanWrite: true } property:
                property.SetValue(instance, DynamicValues.Convert(value, property.PropertyType));
                break;
            default:
                throw new MismatchException($"{member.DeclaringType}.{member.Name} can't be written");
        }
    }

    /// <summary>
    /// Returns the members with this name, the class's own before inherited ones. It throws if there are none.
    /// </summary>
    private static List<MemberInfo> Members(Type type, object? instance, string name)
    {
        BindingFlags flags = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly
            | BindingFlags.Static | (instance is null ? 0 : BindingFlags.Instance);
        var members = new List<MemberInfo>();
        for (Type? owner = type; owner is not null; owner = owner.BaseType)
        {
            members.AddRange(owner.GetMembers(flags).Where(member => member.Name == name));
        }
        string sort = instance is null ? "static member" : "member";
        return members is not [] ? members : throw new MismatchException($"{type} has no {sort} named {name}");
    }

    private (Type Type, object? Instance, ulong Id) ReadTarget(ref Reply request)
    {
        var target = request.Get<Target>();
        ulong id = target == Target.Class ? 0 : request.Get<ulong>();
        if (target == Target.Created)
        {
            object made = _created.GetValueOrDefault(id) ?? throw new MismatchException("the object is gone");
            return (made.GetType(), made, id);
        }
        string name = request.Text();
        Type type = session.FindType(name) ?? throw new MismatchException($"there is no class named {name}");
        return target == Target.Class
            ? (type, null, 0ul)
            : session.Scripts.Find(id, type) is { } script
                ? (script.GetType(), script, 0ul)
                : throw new MismatchException($"the entity has no {name}, or its scripts haven't started");
    }
}

/// <summary>
/// Thrown when the class, object or member that Rust named doesn't exist, or the values don't fit it.
/// </summary>
internal sealed class MismatchException(string message) : Exception(message);
