// Hazel's components, as views of Filbert's.

using System;
using Filbert.Hosting;

namespace Hazel;

/// <summary>The base class of Hazel's components, which are views of Filbert's.</summary>
public abstract class Component : Filbert.Component
{
    /// <summary>The entity that has the component.</summary>
    public new Entity Entity => Session.Required.Api.HazelEntity(base.Entity.Handle);

    private protected Filbert.Entity Owner => base.Entity;

    private protected void Set<T>(ReadOnlySpan<byte> field, T value)
        where T : unmanaged => WriteField(field).Put(value).Send("Component.Set"u8);
}

/// <summary>A view of an entity's transform.</summary>
[ComponentLayout("Transform", hash: 0, size: 0, isReplaceable: false)]
public class TransformComponent : Component
{
    /// <summary>The position, relative to the parent.</summary>
    public Vector3 Translation
    {
        get => Owner.Translation;
        set => Owner.Translation = value;
    }
}

/// <summary>A view of an entity's <c>RigidBody</c>.</summary>
[ComponentLayout("RigidBody", hash: 0, size: 0, isReplaceable: false)]
public class Rigidbody2DComponent : Component
{
    /// <summary>The ways in which a body can move.</summary>
    public enum BodyType
    {
        /// <summary>The body never moves.</summary>
        Static,

        /// <summary>Gravity, forces and collisions move the body.</summary>
        Dynamic,

        /// <summary>Only its own velocity moves the body.</summary>
        Kinematic,
    }

    /// <summary>The velocity in metres a second. An impulse shows here only after the next step.</summary>
    public Vector2 LinearVelocity => ReadField("linear_velocity"u8).Get<Vector2>();

    /// <summary>Whether the body is static, dynamic or kinematic.</summary>
    public BodyType Type
    {
        get => (BodyType)Renumber(ReadField("kind"u8).Get<int>());
        set => Set("kind"u8, Renumber((int)value));
    }

    /// <summary>
    /// Applies an impulse at a point in world space, in the next step. The body wakes whatever <paramref name="wake"/>
    /// is.
    /// </summary>
    public void ApplyLinearImpulse(Vector2 impulse, Vector2 worldPosition, bool wake) =>
        Call.New.Put(Owner).Put(impulse).Put(true).Put(worldPosition).Send("RigidBody.ApplyImpulse/2"u8);

    /// <summary>
    /// Applies an impulse at the centre of mass, in the next step. The body wakes whatever <paramref name="wake"/> is.
    /// </summary>
    public void ApplyLinearImpulse(Vector2 impulse, bool wake) =>
        Call.New.Put(Owner).Put(impulse).Put(false).Send("RigidBody.ApplyImpulse/2"u8);

    /// <summary>Converts between the two enums, in either direction. Filbert lists Kinematic before Dynamic.</summary>
    private static int Renumber(int kind) => kind == 0 ? 0 : 3 - kind;
}

/// <summary>A view of an entity's <c>Text</c>.</summary>
[ComponentLayout("Text", hash: 0, size: 0, isReplaceable: false)]
public class TextComponent : Component
{
    /// <summary>The text that is shown.</summary>
    public string Text
    {
        get => ReadField("text"u8).Text();
        set => WriteField("text"u8).Put(value).Send("Component.Set"u8);
    }

    /// <summary>The text's colour, as red, green, blue and opacity.</summary>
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
}
