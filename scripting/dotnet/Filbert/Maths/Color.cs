// Colours.

using System.Text.Json.Serialization;

namespace Filbert;

/// <summary>An sRGB colour with an opacity. Each channel goes from 0 to 1.</summary>
public record struct Color
{
    /// <summary>The red channel.</summary>
    [JsonInclude]
    public float R;

    /// <summary>The green channel.</summary>
    [JsonInclude]
    public float G;

    /// <summary>The blue channel.</summary>
    [JsonInclude]
    public float B;

    /// <summary>The opacity, where 0 is transparent and 1 is opaque.</summary>
    [JsonInclude]
    public float A;

    /// <summary>Creates a colour from its channels.</summary>
    public Color(float r, float g, float b, float a = 1) => (R, G, B, A) = (r, g, b, a);

    /// <summary>Opaque white.</summary>
    public static Color White => new(1, 1, 1);

    /// <summary>Opaque black.</summary>
    public static Color Black => new(0, 0, 0);

    /// <summary>Converts to .NET's vector, with the channels in the order R, G, B, A.</summary>
    public static explicit operator System.Numerics.Vector4(Color c) => new(c.R, c.G, c.B, c.A);

    /// <summary>Converts from .NET's vector, with the channels in the order R, G, B, A.</summary>
    public static explicit operator Color(System.Numerics.Vector4 v) => new(v.X, v.Y, v.Z, v.W);

    /// <summary>Creates an opaque colour from a number of the form <c>0xRRGGBB</c>.</summary>
    public static Color FromHex(uint rgb) => new((byte)(rgb >> 16) / 255f, (byte)(rgb >> 8) / 255f, (byte)rgb / 255f);

    /// <summary>
    /// Interpolates each channel linearly. <paramref name="t"/> is 0 at <paramref name="a"/> and 1 at <paramref
    /// name="b"/>, and is not clamped.
    /// </summary>
    public static Color Lerp(Color a, Color b, float t) =>
        new(Maths.Lerp(a.R, b.R, t), Maths.Lerp(a.G, b.G, t), Maths.Lerp(a.B, b.B, t), Maths.Lerp(a.A, b.A, t));

    /// <summary>Formats the colour as "(R, G, B, A)".</summary>
    public override readonly string ToString() => $"({R}, {G}, {B}, {A})";
}
