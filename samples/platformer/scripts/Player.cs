using System;
using Filbert;

namespace NutRun;

/// <summary>The squirrel. Its origin is at its feet, and it applies its own gravity to shape each jump.</summary>
public class Player : Entity
{
    /// <summary>Units a second.</summary>
    [Range(1, 20)]
    public float RunSpeed = 8;

    /// <summary>Units a second, each second.</summary>
    public float GroundAcceleration = 70, AirAcceleration = 48;

    /// <summary>How high it jumps while the button is held.</summary>
    [Range(1, 8)]
    public float JumpHeight = 3.4f;

    /// <summary>Seconds to the top of a full jump.</summary>
    [Range(0.1, 1)]
    public float RiseTime = 0.38f;

    /// <summary>Multiplies gravity on the way down, and on the way up once the button is let go.</summary>
    public float FallGravity = 1.4f, ReleasedGravity = 3;

    /// <summary>Seconds after leaving a ledge in which it can still jump.</summary>
    [Range(0, 0.3)]
    public float CoyoteTime = 0.1f;

    /// <summary>Seconds for which a press waits for the ground.</summary>
    [Range(0, 0.3)]
    public float JumpBuffer = 0.12f;

    public SoundAsset JumpSound, LandSound, HurtSound;
    public Prefab Dust, Splash;

    const float HalfWidth = 0.28f, TopFallSpeed = 22, WaterLevel = 1.3f;

    RigidBody _body = null!;
    PlayerLook _look = null!;
    float _runSpeed, _coyoteLeft, _bufferLeft;
    bool _canCutJump, _hasWon;

    /// <summary>Where it comes back after being hurt.</summary>
    [NotSaved]
    public Vector2 Checkpoint;

    [NotSaved]
    public bool IsGrounded { get; private set; }

    [NotSaved]
    public bool IsHurt { get; private set; }

    /// <summary>How fast it means to rise, as of the start of this step.</summary>
    [NotSaved]
    public float RiseSpeed { get; private set; }

    float Gravity => 2 * JumpHeight / (RiseTime * RiseTime);

    void OnStart()
    {
        _body = GetComponent<RigidBody>();
        _look = FindChild("Look")!.GetScript<PlayerLook>()!;
        Checkpoint = Position;
    }

    void OnFixedUpdate(float step)
    {
        bool hasControl = !IsHurt && !_hasWon;
        Vector2? ground = IsHurt ? null : GroundVelocity();
        if (ground is not null && !IsGrounded && RiseSpeed < -6) Land();
        IsGrounded = ground is not null;

        float steer = hasControl ? Actions.Value("run") : 0;
        float acceleration = IsGrounded ? GroundAcceleration : AirAcceleration;
        _runSpeed = Maths.MoveTowards(_runSpeed, steer * RunSpeed, acceleration * step);

        _coyoteLeft = IsGrounded ? CoyoteTime + step : _coyoteLeft - step;
        _bufferLeft = hasControl && Actions.WasPressed("jump") ? JumpBuffer + step : _bufferLeft - step;
        RiseSpeed = ground?.Y ?? _body.LinearVelocity.Y;
        if (_coyoteLeft > 0 && _bufferLeft > 0) Jump();

        RiseSpeed = MathF.Max(RiseSpeed - Gravity * GravityScale() * step, -TopFallSpeed);
        _body.LinearVelocity = new(_runSpeed + (ground?.X ?? 0), RiseSpeed);
        _look.Show(Clip(steer), steer);

        if (Position.Y < WaterLevel && !IsHurt)
        {
            Instantiate(Splash, at: Position);
            Hurt(recoil: 0);
        }
    }

    /// <summary>Throws it upwards. If it can be cut, the height needs the button held.</summary>
    public void Launch(float height, bool canCut)
    {
        RiseSpeed = MathF.Sqrt(2 * Gravity * height);
        _body.LinearVelocity = _body.LinearVelocity with { Y = RiseSpeed };
        (_canCutJump, _coyoteLeft, _bufferLeft, IsGrounded) = (canCut, 0, 0, false);
        _look.Squash(-0.25f);
    }

    /// <summary>Knocks it out of the level, to come back at the last checkpoint.</summary>
    public void Hurt(float recoil = 2)
    {
        if (IsHurt || _hasWon) return;
        IsHurt = true;
        Progress.Falls++;
        Audio.Play(HurtSound);
        GetComponent<CollisionLayers>().Mask = 0;
        Launch(recoil, canCut: false);
        FindScript<FollowCamera>()?.Shake(0.3f);
        After(1, Respawn);
    }

    /// <summary>Takes the controls away, and keeps it safe until the level ends.</summary>
    public void Win() => _hasWon = true;

    void Respawn()
    {
        (Position, _body.LinearVelocity, IsHurt) = (Checkpoint, Vector2.Zero, false);
        GetComponent<CollisionLayers>().Mask = uint.MaxValue;
        Instantiate(Dust, at: Position);
    }

    /// <summary>The velocity of what it stands on, or null in the air.</summary>
    Vector2? GroundVelocity()
    {
        const float Lift = 0.1f, Reach = 0.05f;
        for (int side = -1; side <= 1; side += 2)
        {
            Vector2 foot = Position + new Vector2(side * HalfWidth, Lift);
            if (Physics.RayCast(foot, -Vector2.UnitY, Lift + Reach, ignore: this) is not { } hit) continue;

            // Passing up through a one-way platform is not standing on it.
            Vector2 velocity = hit.Entity.GetComponent<RigidBody>().LinearVelocity;
            if (_body.LinearVelocity.Y < velocity.Y + 1 && hit.Distance > Lift - 0.04f) return velocity;
        }
        return null;
    }

    float GravityScale()
    {
        if (RiseSpeed <= 0) return FallGravity;
        return _canCutJump && !Actions.IsDown("jump") ? ReleasedGravity : 1;
    }

    string Clip(float steer)
    {
        if (IsHurt) return "hurt";
        if (IsGrounded) return steer == 0 ? "idle" : "run";
        return RiseSpeed > 0 ? "jump" : "fall";
    }

    void Jump()
    {
        Launch(JumpHeight, canCut: true);
        Audio.Play(JumpSound, pitch: Rng.Range(0.95f, 1.05f));
        Instantiate(Dust, at: Position);
    }

    void Land()
    {
        _look.Squash(0.3f);
        Audio.Play(LandSound);
        Instantiate(Dust, at: Position);
    }
}
