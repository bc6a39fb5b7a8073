// Creating, deactivating and destroying entities.

using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using Filbert.Hosting;

namespace Filbert;

public partial class Entity
{
    /// <summary>
    /// Whether the entity is gone, or will be at the end of this stage. It is true as soon as <see cref="Destroy"/> is
    /// called.
    /// </summary>
    public bool IsDestroyed => Call.New.PutOptional(this).Send("Entity.IsDestroyed"u8).Get<bool>();

    /// <summary>
    /// Whether the entity itself is active. While it is false, the entity and its descendants aren't drawn, simulated
    /// or updated.
    /// </summary>
    public bool Active
    {
        get => Call.New.Put(this).Send("Entity.Active"u8).Get<byte>() != 0;
        set
        {
            if (value != Active)
            {
                Call.New.Put(this).Put(value).Send("Entity.SetActive"u8);
                CreateAddedScripts(this);
            }
        }
    }

    /// <summary>Whether the entity and all of its ancestors are <see cref="Active"/>.</summary>
    public bool IsActiveInScene => Call.New.Put(this).Send("Entity.Active"u8).Rest[1] != 0;

    /// <summary>Creates an entity that has only a name and a transform.</summary>
    public static Entity Spawn(string name = "") => Call.New.Put(name).Send("Entity.Spawn"u8).Entity();

    /// <summary>
    /// Creates an instance of a prefab. Its scripts have had <c>OnCreate</c> when this returns, and get <c>OnStart</c>
    /// when the stage ends.
    /// </summary>
    /// <param name="prefab">The prefab to copy.</param>
    /// <param name="at">The instance's translation. If it is null, the prefab's own is used.</param>
    /// <param name="parent">The instance's parent, if it should have one.</param>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static Entity Instantiate(Prefab prefab, Vector3? at = null, Entity? parent = null)
    {
        Session session = Session.Required;
        (ulong handle, bool mayHaveScripts) = CopyPrefab(session, prefab, at, parent);
        Entity instance = session.Api.Entity(handle);
        return mayHaveScripts ? CreateAddedScripts(instance) : instance;
    }

    /// <summary>
    /// Creates an instance of a prefab at each of many translations. They all exist before the first of their scripts
    /// gets <c>OnCreate</c>.
    /// </summary>
    /// <param name="prefab">The prefab to copy.</param>
    /// <param name="at">The instances' translations.</param>
    /// <param name="instances">A list to clear and fill with the instances, if they are wanted.</param>
    /// <param name="parent">The instances' parent, if they should have one.</param>
    public static void InstantiateMany(
        Prefab prefab, ReadOnlySpan<Vector3> at, List<Entity>? instances = null, Entity? parent = null)
    {
        Call call = Call.New.Put(prefab).PutList(at, static (call, translation) => call.Put(translation));
        Reply reply = call.PutOptional(parent).Send("Prefab.InstantiateMany"u8);
        instances?.Clear();
        // Scripts make calls of their own, which overwrite the reply, so they are created once it has been read.
        List<Entity>? scripted = null;
        for (int left = reply.Count(); left > 0; left--)
        {
            (ulong handle, bool mayHaveScripts) = (reply.Get<ulong>(), reply.Get<bool>());
            instances?.Add(Session.Required.Api.Entity(handle));
            if (mayHaveScripts)
            {
                (scripted ??= new(left)).Add(Session.Required.Api.Entity(handle));
            }
        }
        scripted?.ForEach(static instance => CreateAddedScripts(instance));
    }

    /// <summary>
    /// Copies the entity and its descendants, and returns the copy. The copied scripts start from their saved values.
    /// </summary>
    public Entity Clone() => CreateAddedScripts(Call.New.Put(this).Send("Entity.Clone"u8).Entity());

    /// <summary>
    /// Destroys the entity and its descendants at the end of this stage. Calling it again does nothing.
    /// </summary>
    public void Destroy() => Call.New.PutOptional(this).Send("Entity.Destroy"u8);

    /// <summary>Creates an instance's entities, but not its scripts.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal static (ulong Root, bool MayHaveScripts) CopyPrefab(
        Session session, Prefab prefab, Vector3? at, Entity? parent)
    {
        // Separate numbers stay in registers. A vector is stored in parts and loaded whole, which stalls the processor.
        Vector3 place = at.GetValueOrDefault();
        Call call = session.Call.Cleared().Put(prefab).PutOptional(parent).Put(at.HasValue);
        Reply reply = call.Put(place.X).Put(place.Y).Put(place.Z).Send("Prefab.Instantiate"u8);
        return (reply.Get<ulong>(), reply.Get<bool>());
    }

    private static Entity CreateAddedScripts(Entity root)
    {
        Session.Required.Scripts.CreateAdded(root);
        return root;
    }
}
