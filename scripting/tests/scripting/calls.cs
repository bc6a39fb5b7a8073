// Scripts that show when they are called, and what they can reach.

using System;
using System.Threading.Tasks;
using Filbert;

public class Player : Entity
{
    public float Speed = 4;

    void OnUpdate(float delta)
    {
        if (Input.IsKeyDown(KeyCode.W)) Translation += Vector3.UnitY * Speed * delta;
    }
}

public class Stepper : Entity
{
    void OnUpdate(float delta) => Translation += Vector3.UnitX;
}

public class Reader : Entity
{
    float _seen;

    void OnUpdate(float delta) => _seen += Translation.X;
}

public abstract class Talker : Entity
{
    protected void Say(string what) => Log.Info($"{GetType().Name} {Name} {what}");

    private void OnCreate() => Say("create");

    protected virtual void OnUpdate(float delta) => Say("base update");

    public void OnDestroy() => Log.Info($"{GetType().Name} destroy, alive: {IsAlive}");
}

public class B : Talker
{
    protected override void OnUpdate(float delta) => Say("update");
}

public class A : Talker;

public class Stages : Entity
{
    Stages() => Console.WriteLine($"construct {Name}");

    void OnLateUpdate(float delta) => Log.Info("late");

    void OnUpdate(float delta) => Log.Info($"update {delta * 60:F3} {Time.Frame}");

    void OnFixedUpdate(float step) => Log.Info($"fixed {step == Time.FixedStep}");

    void OnStart() => Log.Info("start");

    void OnCreate() => Log.Info("create");
}

public class Poser : Entity
{
    void OnCreate()
    {
        Log.Info($"{Translation} {Rotation} {Scale}");
        Rotation = Quaternion.FromEuler(0.1f, 0.2f, 0.3f);
        Translation = Rotation * Vector3.Cross(new(1, 2, 3), new(-2, 0.5f, 4));
        Scale = new Vector3(3, 0, 4).Normalized;
    }
}

public class Keys : Entity
{
    void OnUpdate(float delta)
    {
        foreach (KeyCode key in Enum.GetValues<KeyCode>())
        {
            if (Input.IsKeyDown(key) || Input.WasKeyReleased(key))
            {
                Log.Info($"{(int)key} {Input.IsKeyDown(key)} {Input.WasKeyPressed(key)}");
            }
        }
        if (Input.IsKeyDown((KeyCode)(-1)) || Input.IsKeyDown((KeyCode)9999)) Log.Info("no such key");
    }
}

public class Counter : Entity
{
    static int s_frames;
    static event Action? Ticked;

    async void OnCreate()
    {
        Ticked += () => Translation = new Vector3(++s_frames, 0, 0);
        while (true) await Task.Yield();
    }

    void OnUpdate(float delta) => Ticked?.Invoke();
}

public class Waiter : Entity
{
    async void OnUpdate(float delta)
    {
        long frame = Time.Frame;
        await Task.Yield();
        Log.Info($"{Name} resumed {Time.Frame - frame} later");
    }
}

public class Meter : Entity
{
    long _allocated;

    void OnUpdate(float delta)
    {
        long now = GC.GetAllocatedBytesForCurrentThread();
        Translation = new Vector3(now - _allocated, 0, 0);
        _allocated = now;
    }
}
