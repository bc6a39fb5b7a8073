using System;
using Filbert;

namespace Storm;

/// <summary>How far a bullet has come. At the end of its range it is fired again, so none is ever destroyed.</summary>
[Component]
public struct Flight
{
    public float Distance, Range, Speed;
}

/// <summary>The line that a bullet flies along.</summary>
[Component]
public struct Aim
{
    public Vector2 Origin, Heading;

    /// <summary>The turn of its barrel from one firing to the next, as a cosine and a sine.</summary>
    public Vector2 Turn;
}

/// <summary>The engine calls each system with a few thousand rows at a time, on all its threads.</summary>
public static class Bullets
{
    const float Size = 0.11f;

    [System(Stage.Update)]
    static void Fly(Span<Flight> flights, Span<Aim> aims, float delta)
    {
        for (int i = 0; i < flights.Length; i++)
        {
            ref Flight flight = ref flights[i];
            flight.Distance += flight.Speed * delta;
            if (flight.Distance < flight.Range) continue;

            ref Aim aim = ref aims[i];
            flight.Distance -= flight.Range;
            aim.Heading = (aim.Heading * aim.Turn.X + aim.Heading.Perpendicular * aim.Turn.Y).Normalized;
        }
    }

    [System(Stage.Update)]
    static void Place(Span<Transform> transforms, ReadOnlySpan<Flight> flights, ReadOnlySpan<Aim> aims)
    {
        for (int i = 0; i < transforms.Length; i++)
        {
            // It grows out of the muzzle, and shrinks away before its range.
            float distance = flights[i].Distance;
            float size = Size * Math.Clamp(MathF.Min(0.2f + distance / 8, flights[i].Range - distance), 0.01f, 1);
            transforms[i].Translation = aims[i].Origin + aims[i].Heading * distance;
            transforms[i].Scale = new(size, size, 1);
        }
    }
}
