using Filbert;

namespace NutRun;

/// <summary>A spring.</summary>
public class Toadstool : Touchable
{
    [Range(1, 12)]
    public float Height = 6.8f;

    protected override void OnTouch(Player player)
    {
        player.Launch(Height, canCut: false);
        GetComponent<SpriteAnimation>().Play("bounce", restart: true);
        GoOff();
    }
}
