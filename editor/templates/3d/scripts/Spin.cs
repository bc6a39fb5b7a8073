using Filbert;

/// <summary>Turns about the vertical axis.</summary>
public class Spin : Entity
{
    /// <summary>Radians a second.</summary>
    public float Speed = 1;

    void OnUpdate(float delta)
    {
        Rotation *= Quaternion.FromAxisAngle(Vector3.UnitY, Speed * delta);
    }
}
