// A script class: its callbacks as function pointers, and its running scripts in update order.

using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Filbert.Hosting.State;

namespace Filbert.Hosting;

internal sealed unsafe class ScriptClass(Type type)
{
    private const BindingFlags Declared =
        BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

    private readonly Dictionary<string, MemberInfo> _members = [];
    private readonly List<Script> _scripts = [];
    private readonly List<Entity?> _instances = [];
    private nint[] _methods = [];
    private nint _constructor;

    public Type Type => type;

    /// <summary>
    /// The full name. It is cached because .NET allocates the string again after a garbage collection.
    /// </summary>
    public string Name { get; } = type.FullName!;

    /// <summary>The enabled scripts, in the order of their entities' rows.</summary>
    public ReadOnlySpan<Script> Scripts => CollectionsMarshal.AsSpan(_scripts);

    /// <summary>The object of each of <see cref="Scripts"/>, or null for a script that a fault stopped.</summary>
    public ReadOnlySpan<Entity?> Instances => CollectionsMarshal.AsSpan(_instances);

    /// <summary>How many of its scripts the guard has stopped.</summary>
    public int Aborts { get; set; }

    public bool IsStopped { get; private set; }

    /// <summary>The layout used to capture this class's objects, or null before the first capture.</summary>
    public Layout? Layout { get; set; }

    /// <summary>The address of a callback, which takes the object as its first argument, or 0.</summary>
    public nint Method(Callback callback) => _methods.Length == 0 ? 0 : _methods[(int)callback];

    /// <summary>
    /// Creates an object and runs its constructor. The object is bound to its entity first, so the constructor can use
    /// it.
    /// </summary>
    public Entity Construct(Session session, ulong handle)
    {
        Entity instance = Allocate(session, handle);
        ((delegate*<Entity, void>)_constructor)(instance);
        return instance;
    }

    /// <summary>
    /// Creates an object without running its constructor, so that all of the script's fields are zero.
    /// </summary>
    public Entity Allocate(Session session, ulong handle)
    {
        if (_constructor == 0)
        {
            // Taking a method's address may run static initialisers, so it is delayed until a failure can be attributed
            // to a script.
            _methods = Array.ConvertAll(Enum.GetValues<Callback>(), FindMethod);
            _constructor = type.GetConstructor(Declared, Type.EmptyTypes)!.MethodHandle.GetFunctionPointer();
        }
        var instance = (Entity)RuntimeHelpers.GetUninitializedObject(type);
        instance.Bind(session, handle);
        return instance;
    }

    /// <summary>The field or property with this name, which the compiler has listed.</summary>
    public MemberInfo Member(string name)
    {
        if (!_members.TryGetValue(name, out MemberInfo? member))
        {
            for (Type owner = type; member is null; owner = owner.BaseType!)
            {
                member = (MemberInfo?)owner.GetField(name, Declared) ?? owner.GetProperty(name, Declared);
            }
            _members[name] = member;
        }
        return member;
    }

    /// <summary>
    /// Changes the length of the update order. The caller must then fill each new index with <see cref="Place"/>.
    /// </summary>
    public void Resize(int count)
    {
        CollectionsMarshal.SetCount(_scripts, count);
        CollectionsMarshal.SetCount(_instances, count);
    }

    public void Place(int position, Script script)
    {
        script.Position = position;
        _scripts[position] = script;
        _instances[position] = script.IsStopped ? null : script.Instance;
    }

    /// <summary>Whether the script is in the update order, which means that it is enabled.</summary>
    public bool Calls(Script script) => script.Position < _scripts.Count && _scripts[script.Position] == script;

    /// <summary>Empties the update order and sets the count of aborts, for a restore.</summary>
    public void Reset(int aborts)
    {
        (Aborts, IsStopped) = (aborts, aborts > 1);
        Resize(0);
    }

    public void Stop()
    {
        IsStopped = true;
        CollectionsMarshal.AsSpan(_instances).Clear();
    }

    public void Skip(Script script)
    {
        if (Calls(script))
        {
            _instances[script.Position] = null;
        }
    }

    private nint FindMethod(Callback callback)
    {
        Type[] parameters = callback.TakesTime() ? [typeof(float)] : [];
        for (Type owner = type; owner != typeof(Entity); owner = owner.BaseType!)
        {
            MethodInfo? method =
                owner.GetMethod(callback.ToString(), 0, Declared | BindingFlags.ExactBinding, parameters);
            if (method?.ReturnType == typeof(void))
            {
                // Once the method is compiled, its address is that of its code, not that of a stub which jumps there.
                if (callback.TakesTime() && !owner.IsGenericType && !method.IsAbstract)
                {
                    RuntimeHelpers.PrepareMethod(method.MethodHandle);
                }
                return method.MethodHandle.GetFunctionPointer();
            }
        }
        return 0;
    }
}
