// Hazel's components, as views of Filbert's.

using System;
using Filbert.Hosting;

namespace Hazel;

/// <summary>A view of one of an entity's components.</summary>
public abstract class Component : Filbert.Component
{
    /// <summary>The entity that has the component.</summary>
    public new Entity Entity => Session.Required.Api.HazelEntity(base.Entity.Handle);

    /// <inheritdoc/>
    protected override ReadOnlySpan<byte> ComponentName => [];

    private protected Filbert.Entity Owner => base.Entity;

    private protected void Set<T>(ReadOnlySpan<byte> field, T value)
        where T : unmanaged => WriteField(field).Put(value).Send("Component.Set"u8);
}

/// <summary>An entity's transform.</summary>
public class TransformComponent : Component
{
    /// <summary>The position, relative to the parent.</summary>
    public Vector3 Translation
    {
        get => Owner.Translation;
        set => Owner.Translation = value;
    }

    /// <inheritdoc/>
    protected override ReadOnlySpan<byte> ComponentName => "Transform"u8;
}

/// <summary>An entity's rigid body.</summary>
public class Rigidbody2DComponent : Component
{
    /// <summary>What moves a body.</summary>
    public enum BodyType
    {
        /// <summary>Nothing.</summary>
        Static,

        /// <summary>Gravity and collisions.</summary>
        Dynamic,

        /// <summary>Only its velocity.</summary>
        Kinematic,
    }

    /// <summary>Metres a second.</summary>
    public Vector2 LinearVelocity => ReadField("linear_velocity"u8).Get<Vector2>();

    /// <summary>What moves it.</summary>
    public BodyType Type
    {
        get => (BodyType)Renumber(ReadField("kind"u8).Get<int>());
        set => Set("kind"u8, Renumber((int)value));
    }

    /// <inheritdoc/>
    protected override ReadOnlySpan<byte> ComponentName => "RigidBody"u8;

    /// <summary>Strikes it at a point of the world in the next step. The body always wakes.</summary>
    public void ApplyLinearImpulse(Vector2 impulse, Vector2 worldPosition, bool wake) =>
        Call.New.Put(Owner).Put(impulse).Put(true).Put(worldPosition).Send("RigidBody.ApplyImpulse/2"u8);

    /// <summary>Strikes it at its centre of mass in the next step. The body always wakes.</summary>
    public void ApplyLinearImpulse(Vector2 impulse, bool wake) =>
        Call.New.Put(Owner).Put(impulse).Put(false).Send("RigidBody.ApplyImpulse/2"u8);

    /// <summary>Filbert has Kinematic before Dynamic.</summary>
    private static int Renumber(int kind) => kind == 0 ? 0 : 3 - kind;
}

/// <summary>An entity's text.</summary>
public class TextComponent : Component
{
    /// <summary>What it says.</summary>
    public string Text
    {
        get => ReadField("text"u8).Text();
        set => WriteField("text"u8).Put(value).Send("Component.Set"u8);
    }

    /// <summary>Red, green, blue and opacity.</summary>
    public Vector4 Color
    {
        get => ReadField("color"u8).Get<Vector4>();
        set => Set("color"u8, value);
    }

    /// <summary>Extra space between letters.</summary>
    public float Kerning
    {
        get => ReadField("letter_spacing"u8).Get<float>();
        set => Set("letter_spacing"u8, value);
    }

    /// <summary>Extra space between lines.</summary>
    public float LineSpacing
    {
        get => ReadField("line_spacing"u8).Get<float>();
        set => Set("line_spacing"u8, value);
    }

    /// <inheritdoc/>
    protected override ReadOnlySpan<byte> ComponentName => "Text"u8;
}
