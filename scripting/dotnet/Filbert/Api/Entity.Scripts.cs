// An entity's scripts, and their timers.

using System;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using Filbert.Hosting;

namespace Filbert;

public partial class Entity
{
    /// <summary>Whether the engine calls this script. A change takes effect when the stage ends.</summary>
    public bool Enabled
    {
        get => Session.Required.Scripts.BeginScriptCall(this).Send("Script.IsEnabled"u8).Get<bool>();
        set => SetEnabled(Session.Required.Scripts.BeginScriptCall(this), value);
    }

    /// <summary>Returns the first running script of a class or interface in the scene, or null.</summary>
    public static T? FindScript<T>()
        where T : class => Search<T>(null);

    /// <summary>Clears a list and fills it with every running script of a class or interface.</summary>
    public static void FindScripts<T>(List<T> found)
        where T : class
    {
        found.Clear();
        Search(found);
    }

    /// <summary>Returns this entity's first script of a class or interface, or null.</summary>
    /// <remarks>
    /// A script that has never been enabled has no object yet, so it is not found. Use <see cref="EnableScript"/> to
    /// start it.
    /// </remarks>
    public T? GetScript<T>()
        where T : class => IsAlive ? (T?)(object?)_session.Scripts.Find(Handle, typeof(T)) : throw Unusable();

    /// <summary>
    /// Gets this entity's first script of a class or interface, and returns whether there is one. A destroyed entity
    /// has none.
    /// </summary>
    public bool TryGetScript<T>([NotNullWhen(true)] out T? script)
        where T : class => (script = IsAlive ? GetScript<T>() : null) is not null;

    /// <summary>
    /// Adds a script to the entity and returns it. The script has had <c>OnCreate</c> when this returns.
    /// </summary>
    public T AddScript<T>()
        where T : Entity, new()
    {
        if (!IsActiveInScene)
        {
            throw new InvalidOperationException($"The entity \"{Name}\" is not active, so a script can't start on it.");
        }
        Call.New.Put(this).Put(typeof(T).FullName).Send("Script.Add"u8);
        CreateAddedScripts(this);
        Entity? last = null;
        for (Script? script = _session.Scripts.FirstOn(Handle); script is not null; script = script.Next)
        {
            last = script.Class.Type == typeof(T) ? script.Instance : last;
        }
        return (T?)last ?? throw new InvalidOperationException($"{typeof(T)} could not be created.");
    }

    /// <summary>Removes the first script of this class, if there is one, when the stage ends.</summary>
    public void RemoveScript<T>()
        where T : Entity
    {
        if (BeginCallForFirst<T>().Send("Script.Remove"u8).Get<bool>())
        {
            _session.Scripts.CreateAdded(this, _session.ClassOf(typeof(T)));
        }
    }

    /// <summary>Sets <see cref="Enabled"/> for the first script of this class, even one that has never run.</summary>
    public void EnableScript<T>(bool enabled = true)
        where T : Entity => SetEnabled(BeginCallForFirst<T>(), enabled);

    /// <summary>Starts a timer that calls an action once, after some seconds of game time.</summary>
    /// <remarks>
    /// The timer ends with the script that started it, and is held back while that script is disabled or has failed. If
    /// a hot reload removes its method, it ends with a warning.
    /// </remarks>
    /// <param name="seconds">The delay.</param>
    /// <param name="action">
    /// A method of this script, a static method, or a lambda that uses no local variable. Anything else throws.
    /// </param>
    public TimerId After(float seconds, Action action) =>
        Session.Required.Api.Timers.Start(this, seconds, action, repeats: false);

    /// <summary>
    /// Starts a timer like <see cref="After"/> that repeats until it is cancelled. It fires at most once a frame.
    /// </summary>
    public TimerId Every(float seconds, Action action) =>
        Session.Required.Api.Timers.Start(this, seconds, action, repeats: true);

    /// <summary>
    /// Adds every match to the list and returns null. If the list is null, it returns the first match instead.
    /// </summary>
    private static T? Search<T>(List<T>? found)
        where T : class
    {
        foreach (ScriptClass scriptClass in Session.Required.Classes)
        {
            foreach (Entity? instance in scriptClass.Type.IsAssignableTo(typeof(T)) ? scriptClass.Instances : [])
            {
                if (instance is T script && !instance.IsDestroyed)
                {
                    if (found is null)
                    {
                        return script;
                    }
                    found.Add(script);
                }
            }
        }
        return null;
    }

    private Call BeginCallForFirst<T>() =>
        IsAlive ? Call.New.Put(this).Put(_session.ClassOf(typeof(T))?.Name).Put(0u) : throw Unusable();

    private void SetEnabled(Call scriptCall, bool enabled)
    {
        if (scriptCall.Put(enabled).Send("Script.SetEnabled"u8).Get<bool>())
        {
            CreateAddedScripts(this);
        }
    }
}
