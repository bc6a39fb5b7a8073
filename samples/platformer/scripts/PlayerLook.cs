using Filbert;

namespace NutRun;

/// <summary>The squirrel's picture. It is a child, so that squashing it leaves the collider alone.</summary>
public class PlayerLook : Entity
{
    float _squash;

    /// <summary>Flattens it for a moment, or below zero, stretches it.</summary>
    public void Squash(float amount) => _squash = amount;

    /// <summary>Plays a clip, facing the way of <paramref name="steer"/> unless that is zero.</summary>
    public void Show(string clip, float steer)
    {
        GetComponent<SpriteAnimation>().Play(clip);
        GetComponent<ParticleEmitter>().Emitting = clip == "run";
        if (steer != 0) GetComponent<Sprite>().FlipX = steer < 0;
    }

    void OnUpdate(float delta)
    {
        _squash = Maths.Damp(_squash, 0, halfLife: 0.06f, delta);
        Scale = new(1 + _squash, 1 - _squash, 1);
    }
}
