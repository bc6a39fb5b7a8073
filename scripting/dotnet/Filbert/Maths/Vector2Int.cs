// A vector of two integers.

namespace Filbert;

/// <summary>A place on a grid, such as a tile's column and row.</summary>
public record struct Vector2Int
{
    /// <summary>A component.</summary>
    public int X, Y;

    /// <summary>A vector from its components.</summary>
    public Vector2Int(int x, int y) => (X, Y) = (x, y);

    /// <summary>The sum.</summary>
    public static Vector2Int operator +(Vector2Int a, Vector2Int b) => new(a.X + b.X, a.Y + b.Y);

    /// <summary>The difference.</summary>
    public static Vector2Int operator -(Vector2Int a, Vector2Int b) => new(a.X - b.X, a.Y - b.Y);

    /// <summary>The vector scaled.</summary>
    public static Vector2Int operator *(Vector2Int a, int k) => new(a.X * k, a.Y * k);

    /// <inheritdoc/>
    public override readonly string ToString() => $"({X}, {Y})";
}
