using Filbert;

namespace NutRun;

/// <summary>Adds to the score.</summary>
public class Coin : Touchable
{
    public int Points = 10;

    // Neighbours turn one after another, as a wave.
    void OnStart() => GetComponent<SpriteAnimation>().Time = Maths.Wrap(Position.X * -0.07f, 0.64f);

    protected override void OnTouch(Player player)
    {
        Progress.Coins++;
        Progress.Score += Points;
        GoOff(pitch: Rng.Range(0.98f, 1.02f));
        Destroy();
    }
}
