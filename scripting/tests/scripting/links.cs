using System;
using System.Collections.Generic;
using System.Linq;
using Filbert;

public class Linker : Entity
{
    readonly List<Entity> _found = new();

    string Found => string.Join(' ', _found.Select(entity => entity.Name));

    void OnCreate()
    {
        Entity bag = Find("Bag")!, coin = Find("Coin")!;
        GetSources<CarriedBy>(_found);
        Log.Info($"{Found} {coin.GetComponent<CarriedBy>().Slot} {bag.HasComponent<CarriedBy>()}");

        CarriedBy link = bag.AddComponent<CarriedBy>();
        link.Slot = 7;
        Log.Info($"{link.Target.IsDestroyed}");
        link.Target = this;
        GetSources<CarriedBy>(_found);
        Log.Info($"{Found} {link.Target.Name}");
        try { AddComponent<CarriedBy>().Target = bag; }
        catch (Exception error) { Log.Info($"{error.Message.Contains("would make a cycle")}"); }
        RemoveComponent<CarriedBy>();
        coin.RemoveComponent<CarriedBy>();
        AddComponent<Likes>().Links = [new() { Target = coin, Amount = 2 }, new() { Target = bag }];

        Log.Info($"{HasComponent<Asleep>()} {bag.HasComponent<Asleep>()}");
        RemoveComponent<Asleep>();
        coin.AddComponent<Asleep>();
        FindAllWith<Asleep>(_found);
        Log.Info(Found);
        try { GetSources<Asleep>(_found); }
        catch (Exception error) { Log.Info(error.Message); }
    }
}

public class Leaver : Entity
{
    void OnUpdate(float delta) => Destroy();
}

public class Luggage : Entity
{
    void OnDestroy() => Log.Info($"{Name} leaves with {GetComponent<CarriedBy>().Target.Name}");
}

public static class Sleepwalking
{
    [System(Stage.Update), With<Asleep>]
    static void Walk(Span<Transform> transforms)
    {
        foreach (ref Transform transform in transforms) transform.Translation.X += 1;
    }
}
