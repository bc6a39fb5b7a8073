// An entity's relatives, and its place in the world.

using System.Collections.Generic;
using Filbert.Hosting;

namespace Filbert;

public partial class Entity
{
    /// <summary>The X and Y of <see cref="Translation"/>. Setting it keeps Z.</summary>
    public Vector2 Position
    {
        get => Translation.XY;
        set => Translation = new Vector3(value, Translation.Z);
    }

    /// <summary>The rotation about Z, in radians anticlockwise. Setting it drops any other rotation.</summary>
    public float Angle
    {
        get => (Rotation * Vector3.UnitX).XY.Angle;
        set => Rotation = Quaternion.FromAxisAngle(Vector3.UnitZ, value);
    }

    /// <summary>The position in the world, as of now.</summary>
    public Vector3 WorldTranslation
    {
        get => ToWorld(Vector3.Zero);
        set => Translation = Parent?.ToLocal(value) ?? value;
    }

    /// <summary>The X and Y of <see cref="WorldTranslation"/>. Setting it keeps Z.</summary>
    public Vector2 WorldPosition
    {
        get => WorldTranslation.XY;
        set => WorldTranslation = new Vector3(value, WorldTranslation.Z);
    }

    /// <summary>The rotation in the world, as of now.</summary>
    public Quaternion WorldRotation
    {
        get => Call.New.Put(this).Send("Entity.WorldRotation"u8).Get<Quaternion>();
        set => Rotation = Parent is { } parent ? parent.WorldRotation.Inverse * value : value;
    }

    /// <summary>The parent, or null. Setting it leaves the entity where it is in the world.</summary>
    public Entity? Parent
    {
        get => Call.New.Put(this).Send("Entity.Parent"u8).OptionalEntity();
        set => SetParent(value, keepWorld: true);
    }

    /// <summary>A new array of the children, in order.</summary>
    public Entity[] Children => Call.New.Put(this).Send("Entity.Children"u8).List(static (ref Reply r) => r.Entity());

    /// <summary>Refills a list with the children, in order.</summary>
    public void GetChildren(List<Entity> children) =>
        Call.New.Put(this).Send("Entity.Children"u8).Refill(children, static (ref Reply r) => r.Entity());

    /// <summary>The first descendant with this name, or null.</summary>
    public Entity? FindChild(string name) => Call.New.Put(this).Put(name).Send("Entity.FindChild"u8).OptionalEntity();

    /// <summary>Makes it the last child of an entity, or with null, a root. It throws if that would make a circle.</summary>
    /// <param name="parent">The new parent.</param>
    /// <param name="keepWorld">Whether it stays where it is in the world, rather than keeping its own transform.</param>
    public void SetParent(Entity? parent, bool keepWorld) =>
        Call.New.Put(this).PutOptional(parent).Put(keepWorld).Send("Entity.SetParent"u8);

    /// <summary>Where a point in the entity's own space is in the world.</summary>
    public Vector3 ToWorld(Vector3 point) => Call.New.Put(this).Put(point).Send("Entity.ToWorld"u8).Get<Vector3>();

    /// <summary>Where a point of the world is in the entity's own space.</summary>
    public Vector3 ToLocal(Vector3 point) => Call.New.Put(this).Put(point).Send("Entity.ToLocal"u8).Get<Vector3>();
}
