using System;
using Filbert;

namespace Game
{
    [Component]
    struct Health
    {
        public int Points;
    }
}

class Probe : Entity
{
    bool _hasLooked;

    void OnUpdate(float delta)
    {
        if (_hasLooked || Ui.Focused?.GetComponent<UiNode>()?.Rect is not { } rect)
        {
            return;
        }
        _hasLooked = true;
        Log.Info($"> {rect.Min.X:F0} {rect.Min.Y:F0} {rect.Size.X:F0} {rect.Size.Y:F0}");
        this.Tween("Transform.Translation.X", 3, 0.1f, Ease.BounceOut);
        this.Tween("Sprite.Color", new Color(0, 0, 0, 1), 0.1f, delay: 0.5f);
        this.Tween("Transform.Scale", new Vector3(2, 2, 2), 0.1f, realTime: true);
        SetData(new Game.Health());
        this.Tween("Game.Health.Points", 40, 0.2f);
        this.Tween("Transform.Rotation", Quaternion.Identity, 0.1f);
        this.StopTween("Transform.rotation");
        try
        {
            this.Tween("Sprite.Colour", 1, 1);
        }
        catch (Exception error)
        {
            Log.Info($"> {error.Message}");
        }
    }

    void OnTweenEnd(string field)
    {
        float value = field switch
        {
            _ when this.IsTweening(field) => float.NaN,
            "Transform.Scale" => Scale.Y,
            "Sprite.Color" => GetComponent<Sprite>()!.Color.R,
            "Game.Health.Points" => GetData<Game.Health>().Points,
            _ => Translation.X,
        };
        Log.Info($"> {field} ended at time scale {Time.Scale}: {value}");
    }
}
