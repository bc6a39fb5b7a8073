using Filbert;

namespace NutRun;

/// <summary>Plays a piece of music from when its scene starts.</summary>
public class Jukebox : Entity
{
    public SoundAsset Music;

    void OnStart() => Audio.PlayMusic(Music, fadeSeconds: 1);
}
