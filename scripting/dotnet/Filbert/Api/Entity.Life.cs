// Making, finding, switching off and destroying entities.

using Filbert.Hosting;

namespace Filbert;

public partial class Entity
{
    /// <summary>Whether it is gone, or will be at the end of this stage.</summary>
    public bool IsDestroyed => Call.New.PutOptional(this).Send("Entity.IsDestroyed"u8).Get<bool>();

    /// <summary>Its own switch. While that is off, it and its descendants aren't drawn, simulated or updated.</summary>
    public bool Active
    {
        get => Call.New.Put(this).Send("Entity.Active"u8).Get<byte>() != 0;
        set
        {
            if (value != Active)
            {
                Call.New.Put(this).Put(value).Send("Entity.SetActive"u8);
                Admitted(this);
            }
        }
    }

    /// <summary>Whether it and all its ancestors are <see cref="Active"/>.</summary>
    public bool IsActiveInScene => Call.New.Put(this).Send("Entity.Active"u8).Rest[1] != 0;

    /// <summary>The entity with this <see cref="Id"/>, or null.</summary>
    public static Entity? Find(ulong id) => Call.New.Put(id).Send("Entity.FindById"u8).OptionalEntity();

    /// <summary>Makes an entity that has only a name and a transform.</summary>
    public static Entity Spawn(string name = "") => Call.New.Put(name).Send("Entity.Spawn"u8).Entity();

    /// <summary>Makes an instance of a prefab. Its scripts have had <c>OnCreate</c> by the time that it returns.</summary>
    /// <param name="prefab">What to make.</param>
    /// <param name="at">Its translation, in place of the prefab's own.</param>
    /// <param name="parent">The entity to put it under.</param>
    public static Entity Instantiate(Prefab prefab, Vector3? at = null, Entity? parent = null)
    {
        Entity instance = Call.New.Put(prefab).PutOptional(parent).Send("Prefab.Instantiate"u8).Entity();
        if (at is { } translation)
        {
            instance.Translation = translation;
        }
        return Admitted(instance);
    }

    /// <summary>Copies it and its descendants. The copies' scripts start from their saved values.</summary>
    public Entity Clone() => Admitted(Call.New.Put(this).Send("Entity.Clone"u8).Entity());

    /// <summary>Destroys it and its descendants at the end of this stage. Doing so again does nothing.</summary>
    public void Destroy()
    {
        if (!IsDestroyed)
        {
            Call.New.Put(this).Send("Entity.Destroy"u8);
        }
    }

    private static Entity Admitted(Entity root)
    {
        Session.Required.Scripts.Admit(root);
        return root;
    }
}
