using Filbert;

/// <summary>Loads by path what no scene refers to, and then switches scenes.</summary>
public class Loader : Entity
{
    void OnCreate()
    {
        Instantiate(Prefab.At("Prefabs/SIGN.prefab"));
        AddComponent<AudioSource>().Sound = SoundAsset.At("sounds/beep.wav");
        AddComponent<Terrain>().Grid = TileGridAsset.At($"maps/hill{1}.csv");
        After(1, () => Scene.Load("scenes/second.scene"));
    }
}
