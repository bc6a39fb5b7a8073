using Filbert;

namespace NutRun;

/// <summary>Fills in the win screen.</summary>
public class Results : Entity
{
    public Entity Score = null!, Coins = null!, Clock = null!, Falls = null!;

    void OnStart()
    {
        int seconds = (int)Progress.Seconds;
        Score.GetComponent<UiLabel>().Text = $"{Progress.Score}";
        Coins.GetComponent<UiLabel>().Text = $"{Progress.Coins} of {Progress.CoinsOffered}";
        Clock.GetComponent<UiLabel>().Text = $"{seconds / 60}:{seconds % 60:00}";
        Falls.GetComponent<UiLabel>().Text = $"{Progress.Falls}";
    }
}
