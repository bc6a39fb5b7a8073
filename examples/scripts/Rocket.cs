using Filbert;

/// <summary>Climbs for as long as it has fuel. Edit this file while the example runs to reload it.</summary>
public class Rocket : Entity
{
    /// <summary>Units a second.</summary>
    public float Speed = 1;

    void OnUpdate(float delta)
    {
        // Fuel is a Rust component, defined in main.rs. The engine generates its C# class.
        Fuel fuel = GetComponent<Fuel>();
        if (fuel.Seconds <= 0) return;

        fuel.Seconds -= delta;
        Translation += Vector3.UnitY * Speed * delta;
    }
}
