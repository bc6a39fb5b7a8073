// An entity's parent and children, and its transform in world space.

using System.Collections.Generic;
using System.Runtime.CompilerServices;
using Filbert.Hosting;

namespace Filbert;

public partial class Entity
{
    /// <summary>The X and Y of <see cref="Translation"/>, for 2D games. Setting it keeps Z.</summary>
    public Vector2 Position
    {
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        get => Translation.XY;
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        set => Write(Transform.TranslationOffset, value);
    }

    /// <summary>
    /// The rotation about Z, in radians anticlockwise. Setting it discards any rotation about X and Y.
    /// </summary>
    public float Angle
    {
        get => (Rotation * Vector3.UnitX).XY.Angle;
        set => Rotation = Quaternion.FromAxisAngle(Vector3.UnitZ, value);
    }

    /// <summary>The position in world space. It is always up to date.</summary>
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

    /// <summary>The rotation in world space. It is always up to date.</summary>
    public Quaternion WorldRotation
    {
        get => Call.New.Put(this).Send("Entity.WorldRotation"u8).Get<Quaternion>();
        set => Rotation = Parent is { } parent ? parent.WorldRotation.Inverse * value : value;
    }

    /// <summary>The parent entity, or null. Setting it keeps the entity's place in the world.</summary>
    public Entity? Parent
    {
        get => Call.New.Put(this).Send("Entity.Parent"u8).OptionalEntity();
        set => SetParent(value, keepWorld: true);
    }

    /// <summary>A new array of the children, in order.</summary>
    public Entity[] Children => Call.New.Put(this).Send("Entity.Children"u8).List(static (ref Reply r) => r.Entity());

    /// <summary>Clears a list and fills it with the children, in order.</summary>
    public void GetChildren(List<Entity> children) =>
        Call.New.Put(this).Send("Entity.Children"u8).Refill(children, static (ref Reply r) => r.Entity());

    /// <summary>Returns the first descendant with this name, or null.</summary>
    public Entity? FindChild(string name) => Call.New.Put(this).Put(name).Send("Entity.FindChild"u8).OptionalEntity();

    /// <summary>
    /// Makes the entity the last child of another, or a root if the parent is null. It throws if that would create a
    /// cycle.
    /// </summary>
    /// <param name="parent">The new parent, or null.</param>
    /// <param name="keepWorld">True keeps its place in the world, and false keeps its local transform.</param>
    public void SetParent(Entity? parent, bool keepWorld) =>
        Call.New.Put(this).PutOptional(parent).Put(keepWorld).Send("Entity.SetParent"u8);

    /// <summary>Converts a point from the entity's local space to world space.</summary>
    public Vector3 ToWorld(Vector3 point) => Call.New.Put(this).Put(point).Send("Entity.ToWorld"u8).Get<Vector3>();

    /// <summary>Converts a point from world space to the entity's local space.</summary>
    public Vector3 ToLocal(Vector3 point) => Call.New.Put(this).Put(point).Send("Entity.ToLocal"u8).Get<Vector3>();
}
