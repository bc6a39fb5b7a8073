using Filbert;

namespace NutRun;

/// <summary>Shows the level's name and the score, and pauses the game.</summary>
public class Hud : Entity
{
    public Entity Coins = null!, Score = null!, Banner = null!, PauseMenu = null!;

    int _shownCoins = -1, _shownScore = -1;

    public void SetPaused(bool isPaused)
    {
        Time.Scale = isPaused ? 0 : 1;
        PauseMenu.GetComponent<UiNode>().Visible = isPaused;
    }

    void OnStart()
    {
        Banner.GetComponent<UiLabel>().Text = FindScript<Level>()!.Title;
        Banner.Tween("UiNode.Opacity", 0, seconds: 0.6f, delay: 1.8f);
    }

    void OnUpdate(float delta)
    {
        if (Actions.WasPressed("pause")) SetPaused(Time.Scale > 0);
        Show(Coins, Progress.Coins, ref _shownCoins);
        Show(Score, Progress.Score, ref _shownScore);
    }

    static void Show(Entity label, int number, ref int shown)
    {
        if (number == shown) return;
        shown = number;
        label.GetComponent<UiLabel>().Text = number.ToString();
        label.GetComponent<UiNode>().Scale = 1.3f;
        label.Tween("UiNode.Scale", 1, seconds: 0.25f);
    }
}
