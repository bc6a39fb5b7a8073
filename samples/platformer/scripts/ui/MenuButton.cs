using Filbert;

namespace NutRun;

/// <summary>What a <see cref="MenuButton"/> does.</summary>
public enum Choice
{
    NewGame,
    Resume,
    Title,
    Quit,
}

/// <summary>A button of any of the menus.</summary>
public class MenuButton : Entity
{
    public Choice Choice;
    public SoundAsset Sound;

    void OnFocus()
    {
        GetComponent<UiNode>().Scale = 1.08f;
        this.Tween("UiNode.Scale", 1, 0.25f, Ease.BackOut);
    }

    void OnClick()
    {
        Audio.Play(Sound, group: VolumeGroup.Interface);
        switch (Choice)
        {
            case Choice.NewGame:
                Progress.Reset();
                Curtain.CloseOn(Prefab.At("scenes/level1.scene"));
                break;
            case Choice.Resume:
                FindScript<Hud>()!.SetPaused(false);
                break;
            case Choice.Title:
                Curtain.CloseOn(Prefab.At("scenes/title.scene"));
                break;
            case Choice.Quit:
                Application.Quit();
                break;
        }
    }
}
