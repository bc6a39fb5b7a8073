using System;
using Filbert;

namespace NutRun;

/// <summary>Follows the player, looking ahead. It moves as a kinematic body, so that it is drawn between steps as the player is.</summary>
public class FollowCamera : Entity
{
    /// <summary>The corners of the area that its centre keeps within.</summary>
    public Vector2 Min = new(12, 6.5f), Max = new(100, 12);

    /// <summary>Seconds of the player's running to look ahead by.</summary>
    [Range(0, 1)]
    public float Lead = 0.45f;

    /// <summary>How far above its footing the player may go before the view rises.</summary>
    public float Headroom = 3.6f;

    Player _player = null!;
    Vector2 _centre;
    float _ahead, _footing, _shake;

    /// <summary>Shakes the view by up to this many units, dying away.</summary>
    public void Shake(float reach) => _shake = reach;

    void OnStart()
    {
        _player = FindScript<Player>()!;
        _footing = _player.Position.Y;
        Position = _centre = Aim();
    }

    void OnFixedUpdate(float step)
    {
        if (!_player.IsHurt)
        {
            float height = _player.Position.Y;
            _footing = _player.IsGrounded ? height : Math.Clamp(_footing, height - Headroom, height);
            _ahead = Maths.Damp(_ahead, _player.GetComponent<RigidBody>().LinearVelocity.X * Lead, 0.35f, step);
            _centre = Vector2.Damp(_centre, Aim(), 0.15f, step);
        }
        _shake = Maths.MoveTowards(_shake, 0, step);
        GetComponent<RigidBody>().LinearVelocity = (_centre + Rng.InCircle() * _shake - Position) / step;
    }

    Vector2 Aim() => Vector2.Clamp(new(_player.Position.X + _ahead, _footing + 2), Min, Max);
}
