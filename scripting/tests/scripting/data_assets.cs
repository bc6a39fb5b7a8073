using System.Collections.Generic;
using Filbert;

public enum Element { None, [FormerName("Flame")] Fire }

public struct Tier
{
    public float Scale;
    public Weapon Next;
}

[DataAsset]
public abstract class Item
{
    [Saved] private string title = "untitled";

    public string Title => title;
}

[FormerName("Gun")]
public class Weapon : Item
{
    [FormerName("Power")] public int Damage = 3;
    public int Uses;
    public Element Element;
    public TextAsset Story;
    public List<Tier> Tiers = [];
    // more fields
}

public class Potion : Item;

public class Hero : Entity
{
    public Weapon Held;
    public Item[] Bag = [];

    void OnUpdate(float delta) => Log.Info($"{Held?.Damage} {Held?.Uses}");
}

public class Describer : Hero
{
    void OnStart()
    {
        Log.Info($"{Held.Title} {Held.Element} {Held.Story.Text} {Held.Tiers[0].Scale}");
        Log.Info($"{Held.Tiers[0].Next.Tiers[0].Next == Held} {DataAsset.At<Item>("bow.dataasset") == Held}");
        Log.Info($"{Bag[0].GetType()} {Bag[0].Title} {Bag[1] is null}");
    }
}

public class Fighter : Hero
{
    static readonly Weapon Bow = DataAsset.At<Weapon>("bow.dataasset");

    void OnUpdate(float delta)
    {
        Held.Uses++;
        Log.Info($"{Bow.Damage} {Bow.Uses} {DataAsset.At<Weapon>("bow.dataasset") == Held}");
    }
}

public class Mistaken : Entity
{
    void OnStart() => DataAsset.At<Weapon>("tea.dataasset");
}
