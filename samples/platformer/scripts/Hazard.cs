using Filbert;

namespace NutRun;

/// <summary>Hurts the player from any side.</summary>
public class Hazard : Entity
{
    void OnTriggerEnter(Entity other) => other.GetScript<Player>()?.Hurt();
}
