using Filbert;

namespace NutRun;

/// <summary>The golden nut, which ends a level.</summary>
public class Goal : Touchable
{
    public int Points = 500;

    protected override void OnTouch(Player player)
    {
        Progress.Score += Points;
        player.Win();
        FindScript<Level>()!.Finish();
        GoOff();
        Destroy();
    }
}
