using Filbert;

namespace NutRun;

/// <summary>A sensor that does something when the player touches it.</summary>
public abstract class Touchable : Entity
{
    public SoundAsset Sound;

    /// <summary>What appears when it goes off.</summary>
    public Prefab Effect;

    protected abstract void OnTouch(Player player);

    protected void GoOff(float pitch = 1)
    {
        Audio.Play(Sound, pitch: pitch);
        Instantiate(Effect, at: WorldPosition);
    }

    void OnTriggerEnter(Entity other)
    {
        if (other.TryGetScript(out Player? player) && !player.IsHurt) OnTouch(player);
    }
}
