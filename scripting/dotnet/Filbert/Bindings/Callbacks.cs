// Delivers the callbacks that Rust has batched, by calling methods such as OnCollisionEnter by name.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Filbert.Hosting;

internal sealed unsafe class Callbacks(Session session)
{
    private const BindingFlags Declared =
        BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

    private readonly Dictionary<(Type Script, string Method, string Kind), Callee?> _callees = [];

    private delegate void Callee(Entity script, Reply argument);

    public void Deliver(ref Reply calls)
    {
        while (!calls.Rest.IsEmpty)
        {
            (ulong handle, string method, string kind) = (calls.Get<ulong>(), calls.Text(), calls.Text());
            // The request is in Rust's memory, which the garbage collector never moves, so it needs no pinning.
            ReadOnlySpan<byte> bytes = calls.Bytes();
            var argument = new Bytes((byte*)Unsafe.AsPointer(ref MemoryMarshal.GetReference(bytes)), bytes.Length);
            if (!Call.New.Put(true).Put(handle).Send("Entity.IsListening"u8).Get<bool>())
            {
                continue;
            }
            for (Script? script = session.Scripts.FirstOn(handle); script is not null; script = script.Next)
            {
                if (script.Class.Calls(script))
                {
                    session.CallOne(script, (this, method, kind, argument), Invoke);
                }
            }
        }
    }

    private static void Invoke(Script script, (Callbacks Callbacks, string Method, string Kind, Bytes Argument) call)
    {
        var key = (script.Class.Type, call.Method, call.Kind);
        if (!call.Callbacks._callees.TryGetValue(key, out Callee? callee))
        {
            call.Callbacks._callees[key] = callee = Search(script.Class.Type, call.Method, call.Kind);
        }
        callee?.Invoke(script.Instance!, new Reply(Session.Required, call.Argument.Span));
    }

    private static Callee? Search(Type script, string name, string kind)
    {
        bool foundByName = false;
        for (Type owner = script; owner != typeof(Entity); owner = owner.BaseType!)
        {
            IEnumerable<MethodInfo> named = owner.GetMethods(Declared).Where(method => method.Name == name);
            foreach (MethodInfo method in named.OrderByDescending(method => method.GetParameters().Length))
            {
                foundByName = true;
                if (method.ReturnType == typeof(void) && !method.IsGenericMethod && Bind(method, kind) is { } callee)
                {
                    return callee;
                }
            }
        }
        if (foundByName)
        {
            string takes = kind == "" ? "nothing" : $"nothing or one {kind}";
            Log.Warning($"{script}.{name} is not called: it must return void, and take {takes}");
        }
        return null;
    }

    private static Callee? Bind(MethodInfo method, string kind)
    {
        nint address = method.MethodHandle.GetFunctionPointer();
        return Array.ConvertAll(method.GetParameters(), parameter => parameter.ParameterType) switch
        {
            [] => (script, _) => ((delegate*<Entity, void>)address)(script),
            [var type] when type == typeof(Entity) && kind == "Entity" =>
                (script, argument) => ((delegate*<Entity, Entity, void>)address)(script, argument.Entity()),
            [var type] when type == typeof(Hazel.Entity) && kind == "Entity" => (script, argument) =>
                ((delegate*<Entity, Entity, void>)address)(
                    script, Session.Required.Api.HazelEntity(argument.Get<ulong>())),
            [var type] when type == typeof(string) && kind == "String" =>
                (script, argument) => ((delegate*<Entity, string, void>)address)(script, argument.Text()),
            [var type] when type.GetInterface(typeof(IReflected<>).Name) is not null =>
                (Callee?)typeof(Callbacks).GetMethod(nameof(BindStruct), BindingFlags.Static | BindingFlags.NonPublic)!
                    .MakeGenericMethod(type).Invoke(null, [address, kind]),
            _ => null,
        };
    }

    private static Callee? BindStruct<T>(nint address, string kind)
        where T : IReflected<T> => T.RustName != kind
        ? null
        : (script, argument) => ((delegate*<Entity, T, void>)address)(script, T.Read(ref argument));
}
