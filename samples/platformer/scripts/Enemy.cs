using Filbert;

namespace NutRun;

/// <summary>Hurts the player, unless it is landed on. Another script moves it.</summary>
public class Enemy : Touchable
{
    public int Points = 50;

    /// <summary>How high above its origin the player's feet must be to stomp it.</summary>
    public float Back = 0.15f;

    void OnUpdate(float delta)
    {
        float speed = GetComponent<RigidBody>().LinearVelocity.X;
        GetComponent<Sprite>().FlipX = speed < 0.01f;
    }

    protected override void OnTouch(Player player)
    {
        if (player.IsGrounded || player.RiseSpeed > 0 || player.Position.Y < Position.Y + Back)
        {
            player.Hurt();
            return;
        }
        Progress.Score += Points;
        player.Launch(player.JumpHeight, canCut: true);
        FindScript<FollowCamera>()?.Shake(0.12f);
        GoOff();
        Destroy();
    }
}
