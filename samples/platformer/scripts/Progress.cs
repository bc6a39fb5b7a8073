namespace NutRun;

/// <summary>How this run has gone. Statics last from scene to scene.</summary>
public static class Progress
{
    public static int Score, Coins, CoinsOffered, Falls;
    public static float Seconds;

    public static void Reset() => (Score, Coins, CoinsOffered, Falls, Seconds) = (0, 0, 0, 0, 0);
}
