// A vector of two integers.

using System.Text.Json.Serialization;

namespace Filbert;

/// <summary>A vector of two integers, such as a tile's column and row.</summary>
public record struct Vector2Int
{
    /// <summary>The X component.</summary>
    [JsonInclude]
    public int X;

    /// <summary>The Y component.</summary>
    [JsonInclude]
    public int Y;

    /// <summary>Creates a vector from its components.</summary>
    public Vector2Int(int x, int y) => (X, Y) = (x, y);

    /// <summary>Adds two vectors.</summary>
    public static Vector2Int operator +(Vector2Int a, Vector2Int b) => new(a.X + b.X, a.Y + b.Y);

    /// <summary>Subtracts the second vector from the first.</summary>
    public static Vector2Int operator -(Vector2Int a, Vector2Int b) => new(a.X - b.X, a.Y - b.Y);

    /// <summary>Multiplies a vector by a number.</summary>
    public static Vector2Int operator *(Vector2Int a, int k) => new(a.X * k, a.Y * k);

    /// <summary>Formats the components in parentheses, separated by commas.</summary>
    public override readonly string ToString() => $"({X}, {Y})";
}
