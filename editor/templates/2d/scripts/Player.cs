using Filbert;

/// <summary>Moves left and right with A and D.</summary>
public class Player : Entity
{
    /// <summary>Metres a second.</summary>
    public float Speed = 4;

    void OnUpdate(float delta)
    {
        if (Input.IsKeyDown(KeyCode.A)) Translation -= new Vector3(Speed * delta, 0, 0);
        if (Input.IsKeyDown(KeyCode.D)) Translation += new Vector3(Speed * delta, 0, 0);
    }
}
