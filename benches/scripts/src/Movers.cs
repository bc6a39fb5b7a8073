using System;
using Filbert;

public class Mover : Entity
{
    public Vector3 Velocity;

    void OnUpdate(float delta)
    {
        Translation += Velocity * delta;
    }
}

[Component]
public struct Velocity
{
    public Vector3 Value;
}

public static class Motion
{
    [System]
    static void Move(Span<Transform> transforms, ReadOnlySpan<Velocity> velocities, float delta)
    {
        for (int i = 0; i < transforms.Length; i++)
        {
            transforms[i].Translation += velocities[i].Value * delta;
        }
    }
}
