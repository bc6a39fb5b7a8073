// An entity's scripts, and their timers.

using System;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using Filbert.Hosting;

namespace Filbert;

public partial class Entity
{
    /// <summary>Whether this script is called. A change takes effect when the stage ends.</summary>
    public bool Enabled
    {
        get => Session.Required.Scripts.CallAbout(this).Send("Script.IsEnabled"u8).Get<bool>();
        set => SetEnabled(Session.Required.Scripts.CallAbout(this), value);
    }

    /// <summary>The first running script of class <typeparamref name="T"/> in the scene, or null.</summary>
    public static T? FindScript<T>()
        where T : class => Search<T>(null);

    /// <summary>Refills a list with every running script of class <typeparamref name="T"/>.</summary>
    public static void FindScripts<T>(List<T> found)
        where T : class
    {
        found.Clear();
        Search(found);
    }

    /// <summary>This entity's first script of a class or interface, or null.</summary>
    public T? GetScript<T>()
        where T : class => IsAlive ? (T?)(object?)_session.Scripts.Find(Handle, typeof(T)) : throw Unusable();

    /// <summary>Gets this entity's first script of a class or interface. A destroyed entity has none.</summary>
    public bool TryGetScript<T>([NotNullWhen(true)] out T? script)
        where T : class => (script = IsAlive ? GetScript<T>() : null) is not null;

    /// <summary>Adds a script, which has had <c>OnCreate</c> by the time that this returns.</summary>
    public T AddScript<T>()
        where T : Entity, new()
    {
        if (!IsActiveInScene)
        {
            throw new InvalidOperationException($"The entity \"{Name}\" is not active, so a script can't start on it.");
        }
        Call.New.Put(this).Put(typeof(T).FullName).Send("Script.Add"u8);
        Admitted(this);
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
        if (CallAboutFirst<T>().Send("Script.Remove"u8).Get<bool>())
        {
            _session.Scripts.Admit(this, _session.ClassOf(typeof(T)));
        }
    }

    /// <summary>Sets <see cref="Enabled"/> for the first script of this class, even one that has never run.</summary>
    public void EnableScript<T>(bool enabled = true)
        where T : Entity => SetEnabled(CallAboutFirst<T>(), enabled);

    /// <summary>Calls an action once, after some seconds of game time. It waits while the script is paused.</summary>
    /// <param name="seconds">How long to wait.</param>
    /// <param name="action">A method of this script, or a lambda that uses no local variable.</param>
    public TimerId After(float seconds, Action action) =>
        Session.Required.Api.Timers.Start(this, seconds, action, repeats: false);

    /// <summary>Like <see cref="After"/>, but it repeats until it is cancelled, at most once a frame.</summary>
    public TimerId Every(float seconds, Action action) =>
        Session.Required.Api.Timers.Start(this, seconds, action, repeats: true);

    /// <summary>With no list, it stops at the first.</summary>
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

    private Call CallAboutFirst<T>() =>
        IsAlive ? Call.New.Put(this).Put(_session.ClassOf(typeof(T))?.Name).Put(0u) : throw Unusable();

    private void SetEnabled(Call aboutScript, bool enabled)
    {
        if (aboutScript.Put(enabled).Send("Script.SetEnabled"u8).Get<bool>())
        {
            Admitted(this);
        }
    }
}
