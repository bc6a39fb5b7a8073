// Colours.

namespace Filbert;

/// <summary>An sRGB colour and its opacity, each from 0 to 1.</summary>
public record struct Color
{
    /// <summary>A channel.</summary>
    public float R, G, B, A;

    /// <summary>A colour from its channels.</summary>
    public Color(float r, float g, float b, float a = 1) => (R, G, B, A) = (r, g, b, a);

    /// <summary>Opaque white.</summary>
    public static Color White => new(1, 1, 1);

    /// <summary>Opaque black.</summary>
    public static Color Black => new(0, 0, 0);

    /// <summary>An opaque colour written as <c>0xRRGGBB</c>.</summary>
    public static Color FromHex(uint rgb) => new((byte)(rgb >> 16) / 255f, (byte)(rgb >> 8) / 255f, (byte)rgb / 255f);

    /// <summary>The colour a fraction <paramref name="t"/> of the way from one to the other.</summary>
    public static Color Lerp(Color a, Color b, float t) =>
        new(Maths.Lerp(a.R, b.R, t), Maths.Lerp(a.G, b.G, t), Maths.Lerp(a.B, b.B, t), Maths.Lerp(a.A, b.A, t));

    /// <inheritdoc/>
    public override readonly string ToString() => $"({R}, {G}, {B}, {A})";
}
