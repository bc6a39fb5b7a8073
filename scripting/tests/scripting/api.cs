// Scripts that use the engine's API, and log what they see.

#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;
using Filbert;

class Logged : Entity
{
    public int Power = 1;

    void OnCreate() => Log.Info($"create {Name} {Power}");
    void OnStart() => Log.Info($"start {Name} {Power}");
    void OnUpdate(float delta) => Log.Info($"update {Name}");
    void OnDestroy() => Log.Info($"destroy {Name} at {Translation.X}");
}

class Breeder : Entity
{
    Entity _copy = null!;

    void OnUpdate(float delta)
    {
        if (Time.Frame == 1)
        {
            _copy = Find("Mould")!.Clone();
            (_copy.Name, _copy.Active) = ("Copy", true);
            _copy.GetScript<Logged>()!.Power *= 2;
            Entity child = Spawn("Child");
            child.Position = new Vector2(7, 0);
            child.Parent = _copy;
            child.AddScript<Logged>().Power = 9;
            Log.Info("made");
        }
        if (Time.Frame == 2)
        {
            _copy.Destroy();
            _copy.Destroy();
            Log.Info($"alive {_copy.IsAlive}, destroyed {_copy.Children[0].IsDestroyed}");
        }
    }
}

/// <summary>Moves itself between spawns, each of which may move its own row.</summary>
class Swarm : Entity
{
    void OnUpdate(float delta)
    {
        for (int i = 0; i < 500; i++)
        {
            Entity bee = Spawn();
            bee.AddScript<Bee>();
            Translation += Vector3.UnitX;
            if (i % 2 == 0) AddComponent<Circle>(); else RemoveComponent<Circle>();
        }
        Enabled = false;
    }
}

class Bee : Entity
{
    void OnStart() => Destroy();
    void OnDestroy() => Spawn("Wreck").AddScript<Wreck>();
}

class Wreck : Entity
{
    void OnUpdate(float delta) => Translation += Vector3.UnitY;
}

class Switcher : Entity
{
    void OnUpdate(float delta)
    {
        Entity lamp = Find("Lamp")!;
        switch (Time.Frame)
        {
            case 1: lamp.EnableScript<Logged>(); break;
            case 2: lamp.GetScript<Logged>()!.Enabled = false; break;
            case 4: lamp.RemoveScript<Logged>(); break;
        }
    }
}

class Family : Entity
{
    void OnCreate()
    {
        (Position, Angle, Scale) = (new(10, 0), 90 * Maths.Degrees, new(2));
        Entity child = Spawn("Child");
        child.Position = new(1, 0);
        child.SetParent(this, keepWorld: false);
        Log.Info($"{child.WorldPosition.X:0.00} {child.WorldPosition.Y:0.00}");
        child.WorldPosition = new(6, 4);
        Log.Info($"{child.Position.X:0.00} {child.Position.Y:0.00}");
        Log.Info($"{FindChild("Child") == child} {Find(child.Id) == child} {child.Parent == this} {Parent is null}");
        try
        {
            Parent = child;
        }
        catch (InvalidOperationException)
        {
            Log.Info($"refused {Parent is null}");
        }
    }
}

class Outfitter : Entity
{
    void OnCreate()
    {
        Log.Info($"{HasComponent<Kit>()} {TryGetComponent(out Kit? _)}");
        Kit kit = AddComponent<Kit>();
        Log.Info($"{kit.Level} {kit.Title} {kit.Owner is null} {kit.Stance} {kit.Weapon.Kind} {kit.EntityValue.IsAlive}");
        kit.Level = -300;
        kit.Title = "Ærø 剣";
        kit.Owner = this;
        kit.Stance = Stance.Crouched;
        kit.Weapon = Weapon.Bow(range: 2.5f, @string: [3, 4]);
        kit.Pockets = [new Pocket { Label = "left", Size = 2 }, new Pocket { Tint = Color.Black }];
        kit.Grid = new Vector2UInt(5, 6);
        kit.Capped = 1000;
        kit.Weapon.IsBow(out float range, out byte[] strings);
        Log.Info($"{kit.Level} {kit.Title} {kit.Owner == this} {range} {strings[1]} {kit.Pockets[0].Label} {kit.Capped}");
        AddComponent<Fuel>().Value += 1.5;
        AddComponent<Sprite>().Color = Color.FromHex(0xFF0000);
        var found = new List<Entity>();
        FindAllWith<Fuel>(found);
        Log.Info(found.Single().Name);
    }

    void OnUpdate(float delta)
    {
        Kit kit = GetComponent<Kit>();
        RemoveComponent<Kit>();
        kit.Level = 1;
    }
}

class Caller : Entity
{
    void OnCreate()
    {
        int total = 5;
        Pocket made = Shop.Stitch("é", ref total, out Vector2 place);
        Log.Info($"{made.Label} {made.Size} {total} {place}");
        var squares = new List<int> { 99 };
        Shop.Squares([1, 2, 3], squares);
        Log.Info(string.Join(",", squares));
        AddComponent<Fuel>().Burn();
        GetComponent<Fuel>().Burn(amount: 3);
        Time.Doubled = 8;
        Log.Info($"{GetComponent<Fuel>().Value} {Time.Doubled} {this.Index()}");
        foreach (Action action in (Action[])[Shop.Refuse, Shop.Panic, () => Find("Gone")!.Index()])
        {
            try
            {
                action();
            }
            catch (Exception exception)
            {
                Log.Info(exception.Message);
            }
        }
        Log.Info(Shop.CallBack());
    }
}

class Waiter : Entity
{
    TimerId _beat, _never;

    void OnCreate()
    {
        After(0.1f, Ring);
        _never = After(0.1f, () => Log.Info("cancelled"));
        After(0.05f, () => Log.Info($"early {Time.Frame}"));
        _beat = Every(0.25f, () => Log.Info($"beat {Time.Frame} {_beat.Remaining:0.00}"));
        After(0.6f, Destroy);
    }

    void Ring()
    {
        Log.Info($"ring {Time.Frame}");
        _never.Cancel();
    }
}

class Capturer : Entity
{
    void OnCreate()
    {
        float local = Time.Delta;
        After(1, () => Log.Info(local));
    }
}

class Gambler : Entity
{
    void OnCreate() => Every(0.05f, () => Translation += new Vector3(Rng.Value(), Rng.Range(0, 100), 0));
}

class Dice : Entity
{
    void OnCreate()
    {
        Rng.Seed(1234567);
        Log.Info((long)(Rng.Value() * (1 << 24)));
        var counts = new int[6];
        for (int i = 0; i < 6000; i++) counts[Rng.Range(-2, 4) + 2]++;
        Log.Info(counts.All(count => count is > 880 and < 1120));
    }
}

class Listener : Entity
{
    void OnPocket(Pocket pocket) => Log.Info($"{Name} {pocket.Label}");
    void OnPoke() => Destroy();
    void OnMeet(Entity other) => Log.Info($"{Name} meets {other.Name}");
    void OnWrong(int number) { }
}

class Gardener : Entity
{
    void OnCreate()
    {
        Position = new(10, 0);
        TileLayer layer = AddComponent<TileLayer>();
        Vector2Int cell = layer.CellAt(new(12.5f, -3.5f));
        layer.SetTile(cell, new Tile { Index = 7, FlipY = true });
        layer.Visible = false;
        Log.Info($"{cell} {layer.CenterOf(cell)} {layer.GetTile(cell)?.Index} {layer.GetTile(default) is null} {layer.Visible}");
    }
}

class Clicker : Entity
{
    void OnUpdate(float delta) => Log.Info(
        $"{Input.MousePosition} {Input.IsMouseDown(MouseButton.Right)} {Input.WasMousePressed(MouseButton.Right)} "
        + $"{Input.Scroll.Y} {Input.Axis(KeyCode.A, KeyCode.D)}");
}

class Sums : Entity
{
    void OnCreate()
    {
        Quaternion half = Quaternion.Slerp(Quaternion.Identity, Quaternion.FromEuler(0, 0, 270 * Maths.Degrees), 0.5f);
        Vector3 look = Quaternion.LookTowards(new(2, 3, 6)) * -Vector3.UnitZ * 7;
        Vector2 bounced = Vector2.Reflect(new(1, -2), Vector2.UnitY).Rotated(90 * Maths.Degrees);
        float[] all =
        [
            (half * Vector3.UnitX).XY.Angle / Maths.Degrees, look.X, look.Y, look.Z, bounced.X, bounced.Y,
            Maths.Damp(0, 8, 0.5f, 1), Maths.MoveTowards(5, 1, 3), Maths.Wrap(-1, 4), Maths.PingPong(5, 3),
            Maths.DeltaAngle(350 * Maths.Degrees, 10 * Maths.Degrees) / Maths.Degrees, new Vector2(6, 8).Limited(5).X,
        ];
        Log.Info(string.Join(" ", all.Select(number => number.ToString("0.###"))));
    }
}

class Thrifty : Entity
{
    readonly List<Entity> _children = [];
    readonly List<Thrifty> _scripts = [];
    long _before, _least = long.MaxValue;
    int _calls;

    void OnCreate()
    {
        AddComponent<Kit>();
        AddComponent<Text>();
        Spawn("Child").Parent = this;
        Every(0, () => _calls++);
    }

    void OnPocket(Pocket pocket) => _calls += pocket.Label.Length;

    void OnUpdate(float delta)
    {
        Kit kit = GetComponent<Kit>();
        kit.Level = (short)Rng.Range(0, 9);
        (kit.Owner, kit.Weapon) = (Find("Child")!.Parent, Weapon.Fist);
        _calls += kit.Owner!.Name.Length + kit.Title.Length + (int)kit.Weapon.Kind + (int)Input.MousePosition.X;
        GetComponent<Text>().Value = "steady";
        WorldPosition += Vector2.UnitX;
        Enabled = Active = true;
        GetChildren(_children);
        FindScripts(_scripts);
        if (Time.Frame % 10 != 0) return;

        // Another test's garbage collection counts as an allocation, so take the interval with the fewest.
        long bytes = GC.GetAllocatedBytesForCurrentThread();
        (_least, _before) = (Math.Min(_least, bytes - _before), bytes);
        if (Time.Frame == 60) Log.Info($"{_least} bytes, {_calls > 1000} {_children.Count} {_scripts.Count}");
    }
}
