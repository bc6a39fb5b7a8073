// Turns a timer's action into names for src/api/builtin/timers.rs to keep, and back.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Filbert.Hosting;

internal sealed class Timers(Session session)
{
    private const BindingFlags Any = BindingFlags.Instance | BindingFlags.Static | BindingFlags.Public
        | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

    private readonly Dictionary<(Type Script, string Owner, string Name), Callee?> _methods = [];

    public TimerId Start(Entity script, float seconds, Action action, bool repeats)
    {
        if (!float.IsFinite(seconds) || seconds < 0)
        {
            throw new ArgumentOutOfRangeException(nameof(seconds), $"A timer can't wait for {seconds} seconds.");
        }
        MethodInfo method = action.Method;
        (string owner, string name) = (method.DeclaringType?.FullName ?? "", method.Name);
        bool isOurs = action.Target is null || ReferenceEquals(action.Target, script) || HoldsNothing(action.Target.GetType());
        if (!action.HasSingleTarget || !isOurs || Find(script.GetType(), owner, name) is null)
        {
            throw new ArgumentException(
                "A timer's action must be a method of this script, or a lambda that uses no local variable. "
                + "Keep what it needs in a field.");
        }
        Call call = session.Scripts.CallAbout(script).Put(owner).Put(name).Put(seconds).Put(repeats);
        return call.Send("Timer.Start"u8).Get<TimerId>();
    }

    public void Fire(ref Reply ids)
    {
        while (!ids.Rest.IsEmpty)
        {
            Reply action = Call.New.Put(ids.Get<ulong>()).Send("Timer.Fire"u8);
            if (action.Get<bool>()
                && session.Scripts.At(action.Get<ulong>(), action.Text(), action.Get<uint>()) is { } script)
            {
                session.CallOne(script, (this, action.Text(), action.Text()), Invoke);
            }
        }
    }

    private static unsafe void Invoke(Script script, (Timers Timers, string Owner, string Name) action)
    {
        switch (action.Timers.Find(script.Class.Type, action.Owner, action.Name))
        {
            case null:
                Log.Warning($"a timer of {script.Class.Type} did nothing, since {action.Name} is no longer there");
                break;
            case { IsStatic: true } callee:
                ((delegate*<void>)callee.Address)();
                break;
            case var callee:
                ((delegate*<object, void>)callee.Address)(callee.Target ?? script.Instance!);
                break;
        }
    }

    /// <summary>The compiler puts lambdas that use nothing in a class like this.</summary>
    private static bool HoldsNothing(Type type) => type.Name == "<>c";

    private Callee? Find(Type script, string owner, string name)
    {
        if (!_methods.TryGetValue((script, owner, name), out Callee? callee))
        {
            _methods[(script, owner, name)] = callee = Search(script, owner, name);
        }
        return callee;
    }

    private Callee? Search(Type script, string ownerName, string name)
    {
        Type? owner = script;
        while (owner is not null && owner.FullName != ownerName)
        {
            owner = owner.BaseType;
        }
        Type? type = owner ?? session.FindType(ownerName) ?? typeof(Entity).Assembly.GetType(ownerName);
        MethodInfo? method = type?.GetMethods(Any).FirstOrDefault(m =>
            m.Name == name && !m.IsGenericMethod && m.GetParameters() is [] && m.ReturnType == typeof(void));
        if (method is null || (owner is null && !method.IsStatic && !HoldsNothing(type!)))
        {
            return null;
        }
        object? target = owner is null && !method.IsStatic ? RuntimeHelpers.GetUninitializedObject(type!) : null;
        return new Callee(method.MethodHandle.GetFunctionPointer(), method.IsStatic, target);
    }

    private sealed record Callee(nint Address, bool IsStatic, object? Target);
}
