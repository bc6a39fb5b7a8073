using Filbert;

namespace NutRun;

/// <summary>Fades each scene in, and out again before the next.</summary>
public class Curtain : Entity
{
    const float FadeSeconds = 0.35f;

    Prefab _next;

    /// <summary>Fades out, and then switches to a scene.</summary>
    public static void CloseOn(Prefab next) => FindScript<Curtain>()!.Close(next);

    void OnStart()
    {
        Time.Scale = 1;
        UiNode node = GetComponent<UiNode>();
        (node.Visible, node.Opacity) = (true, 1);
        this.Tween("UiNode.Opacity", 0, FadeSeconds);
    }

    void Close(Prefab next)
    {
        _next = next;
        UiNode node = GetComponent<UiNode>();
        (node.Visible, node.Modal) = (true, true);
        this.Tween("UiNode.Opacity", 1, FadeSeconds);
    }

    void OnTweenEnd(string field)
    {
        if (_next.IsNone) GetComponent<UiNode>().Visible = false;
        else Scene.SwitchTo(_next);
    }
}
