using Filbert;

namespace NutRun;

/// <summary>A checkpoint.</summary>
public class Lantern : Touchable
{
    protected override void OnTouch(Player player)
    {
        player.Checkpoint = Position;
        Entity flame = FindChild("Flame")!;
        if (flame.Active) return;
        flame.Active = true;
        GetComponent<SpriteAnimation>().Play("lit");
        GoOff();
    }

    void OnStart() => FindChild("Flame")!.Active = false;
}
