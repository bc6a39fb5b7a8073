using Filbert;

namespace Sample;

/// <summary>Flies with W, A, S and D.</summary>
public class Player : Entity
{
    /// <summary>Metres a second.</summary>
    [Range(0, 20)]
    public float Speed = 4;

    void OnUpdate(float delta)
    {
        var direction = Vector3.Zero;
        if (Input.IsKeyDown(KeyCode.W)) direction.Y += 1;
        if (Input.IsKeyDown(KeyCode.S)) direction.Y -= 1;
        if (Input.IsKeyDown(KeyCode.A)) direction.X -= 1;
        if (Input.IsKeyDown(KeyCode.D)) direction.X += 1;
        Translation += direction.Normalized * Speed * delta;
    }
}
