using Filbert;

namespace NutRun;

/// <summary>Removes an effect once it has played.</summary>
public class Fleeting : Entity
{
    public float Seconds = 1;

    void OnStart() => After(Seconds, Destroy);
}
