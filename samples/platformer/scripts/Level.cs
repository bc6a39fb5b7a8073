using System.Collections.Generic;
using Filbert;

namespace NutRun;

/// <summary>Names a level, times it, and says what comes next.</summary>
public class Level : Entity
{
    public string Title = "";

    /// <summary>The scene that follows.</summary>
    public Prefab Next;

    bool _isFinished;

    public void Finish()
    {
        _isFinished = true;
        Audio.StopMusic(fadeSeconds: 0.3f);
        After(1.6f, () => Curtain.CloseOn(Next));
    }

    void OnStart()
    {
        List<Coin> coins = [];
        FindScripts(coins);
        Progress.CoinsOffered += coins.Count;
    }

    void OnUpdate(float delta)
    {
        if (!_isFinished) Progress.Seconds += delta;
    }
}
