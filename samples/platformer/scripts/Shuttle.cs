using System;
using Filbert;

namespace NutRun;

/// <summary>Takes a kinematic body there and back. It sets a velocity and not a position, so riders are carried.</summary>
public class Shuttle : Entity
{
    /// <summary>From where it starts to where it turns round.</summary>
    public Vector2 Travel = new(4, 0);

    /// <summary>Seconds for the round trip.</summary>
    [Range(0.5, 20)]
    public float Period = 4;

    Vector2 _start;
    float _time;

    void OnStart() => _start = Position;

    void OnFixedUpdate(float step)
    {
        _time = Maths.Wrap(_time + step, Period);
        Vector2 next = _start + Travel * (0.5f - 0.5f * MathF.Cos(_time / Period * MathF.Tau));
        GetComponent<RigidBody>().LinearVelocity = (next - Position) / step;
    }
}
