using Filbert;

public class Spender : Entity
{
    void OnCreate()
    {
        var purse = GetComponent<Purse>()!;
        var gold = purse.Coins[0];
        purse.Coins = [gold, new() { Key = gold.Key + "en", Value = 4 }];
        purse.Spot = new() { Item0 = purse.Spot.Item0 * 2, Item1 = purse.Spot.Item1.ToUpperInvariant() };
        purse.Delay = new() { Secs = 2, Nanos = 5 };
        purse.Route = [new() { Item0 = 1, Item1 = -1 }];
        purse.Span = purse.Span with { End = 9 };
    }
}
