// Converts a timer's delegate to a type name and a method name, and back. src/bindings/timers.rs stores the names.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using Filbert.Hosting.State;

namespace Filbert.Hosting;

internal sealed class Timers(Session session)
{
    private const BindingFlags Any = BindingFlags.Instance | BindingFlags.Static | BindingFlags.Public
        | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

    private readonly Dictionary<(Type Script, string Owner, string Name), Callee?> _methods = [];

    private StableNames Names => session.TypeCache.Names;

    public TimerId Start(Entity script, float seconds, Action action, bool repeats)
    {
        if (!float.IsFinite(seconds) || seconds < 0)
        {
            throw new ArgumentOutOfRangeException(nameof(seconds), $"A timer can't wait for {seconds} seconds.");
        }
        MethodInfo method = action.Method;
        (string owner, string name) = (Names.Of(method.DeclaringType ?? typeof(object)), Names.Of(method));
        bool hasValidTarget = action.Target is null || ReferenceEquals(action.Target, script)
            || IsNonCapturingClosure(action.Target.GetType());
        if (!action.HasSingleTarget || !hasValidTarget || Find(script.GetType(), owner, name) is null)
        {
            throw new ArgumentException(
                "A timer's action must be a method of this script, or a lambda that uses no local variable. "
                + "Keep what it needs in a field.");
        }
        Call call = session.Scripts.BeginScriptCall(script).Put(owner).Put(name);
        call.Put(session.Scripts.ScriptOf(script)!.Id).Put(seconds).Put(repeats);
        return call.Send("Timer.Start"u8).Get<TimerId>();
    }

    /// <summary>Calls the timers in a list of <c>DueTimer</c> messages.</summary>
    public void Fire(ref Reply due)
    {
        for (int left = due.Count(); left > 0; left--)
        {
            (ulong timer, Script? script) = (due.Get<ulong>(), session.Scripts.ById[due.Get<int>()]);
            // The timer stays due if its script is disabled, or has failed and may be fixed by a reload.
            if (script is not { IsCalled: true })
            {
                continue;
            }
            Reply action = Call.New.Put(timer).Send("Timer.Fire"u8);
            if (action.Get<bool>())
            {
                // Skip the script's address, which comes before the names.
                _ = (action.Get<ulong>(), action.Text(), action.Get<uint>());
                session.CallOne(script, (this, timer, action.Text(), action.Text()), Invoke);
            }
        }
    }

    private static unsafe void Invoke(Script script, (Timers Timers, ulong Id, string Owner, string Name) action)
    {
        switch (action.Timers.Find(script.Class.Type, action.Owner, action.Name))
        {
            case null:
                Log.Warning($"a timer of {script.Class.Type} has ended, since {action.Name} is no longer there");
                Call.New.Put(action.Id).Send("Timer.Cancel"u8);
                break;
            case { IsStatic: true } callee:
                ((delegate*<void>)callee.Address)();
                break;
            case var callee:
                ((delegate*<object, void>)callee.Address)(callee.Target ?? script.Instance!);
                break;
        }
    }

    /// <summary>Whether this is the class in which the C# compiler puts lambdas that capture nothing.</summary>
    private static bool IsNonCapturingClosure(Type type) => type.Name == "<>c";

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
        while (owner is not null && Names.Of(owner) != ownerName)
        {
            owner = owner.BaseType;
        }
        Type? type = owner ?? session.TypeCache.Resolve(ownerName);
        IEnumerable<MethodInfo> actions = (type?.GetMethods(Any) ?? [])
            .Where(m => !m.IsGenericMethod && m.GetParameters() is [] && m.ReturnType == typeof(void));
        MethodInfo? method = Names.Find(actions, name);
        if (method is null || (owner is null && !method.IsStatic && !IsNonCapturingClosure(type!)))
        {
            return null;
        }
        object? target = owner is null && !method.IsStatic ? RuntimeHelpers.GetUninitializedObject(type!) : null;
        return new Callee(method.MethodHandle.GetFunctionPointer(), method.IsStatic, target);
    }

    private sealed record Callee(nint Address, bool IsStatic, object? Target);
}
