using System.Linq;
using Filbert;

[DataAsset]
public class Weapon
{
    public int Damage = 3;
    public Prefab Shot;
    public TextAsset Story;
    public Weapon Upgrade;
}

[DataAsset]
public class Potion;

public class Reader : Entity
{
    public Weapon Held;
    public TextAsset[] Pages;
    public string Notes;
    public string Language = "fr";

    void OnStart()
    {
        string[][] rows = TextAsset.At("data/weapons.csv").ReadCsv();
        Log.Info($"read {rows[1][1]} {TextAsset.At($"lang/{Language}.json").Text} {TextAsset.At(Notes).Text}");
        Log.Info($"read {string.Join(" ", Pages.Select(page => page.Text))} {TextAsset.At("data/sheet.json").Text}");
        Log.Info($"read {Held.Damage} {Held.Upgrade.Story.Text} {Instantiate(Held.Shot).Name}");
        Log.Info($"read {DataAsset.At<Weapon>("data/long.dataasset") == Held.Upgrade}");
    }
}
