using Filbert;

namespace NutRun;

/// <summary>Walks along the ground, and turns at walls and ledges.</summary>
public class Patrol : Entity
{
    /// <summary>Units a second. Below zero, it sets off to the left.</summary>
    public float Speed = -1.6f;

    void OnFixedUpdate(float step)
    {
        Vector2 eyes = Position + new Vector2(0, 0.3f), ahead = new(Speed < 0 ? -0.6f : 0.6f, 0);
        bool isBlocked = Physics.RayCast(eyes, ahead, 0.6f, mask: Layers.Ground) is not null;
        bool hasFloor = Physics.RayCast(eyes + ahead, -Vector2.UnitY, 0.6f, mask: Layers.Ground) is not null;
        if (isBlocked || !hasFloor) Speed = -Speed;
        GetComponent<RigidBody>().LinearVelocity = new(Speed, 0);
    }
}

/// <summary>The bits of <see cref="CollisionLayers"/>.</summary>
public static class Layers
{
    public const uint Ground = 1, Player = 2;
}
