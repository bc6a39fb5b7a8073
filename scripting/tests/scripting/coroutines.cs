using System;
using System.Collections;
using System.Collections.Generic;
using Filbert;

public abstract class Talker : Entity
{
    protected static void Say(object what) => Log.Info($"{Time.Frame} {what}");

    protected static IEnumerator<WaitFor> Forever(string name)
    {
        try
        {
            while (true) yield return WaitFor.NextFrame;
        }
        finally
        {
            Say($"{name} ended");
        }
    }
}

public class Waits : Talker
{
    int _steps;

    void OnStart() => StartCoroutine(Run());

    void OnFixedUpdate(float delta) => _steps++;

    IEnumerator Run()
    {
        Say("started");
        yield return null;
        Say("frame");
        yield return WaitFor.Frames(3);
        Say("frames");
        yield return WaitFor.Seconds(0.1f);
        Say("seconds");
        int before = _steps;
        yield return WaitFor.FixedSteps(2);
        Say($"steps {_steps - before}");
        long goal = Time.Frame + 7;
        yield return WaitFor.Condition(() => Time.Frame >= goal);
        Say("condition");
        yield return Count(2);
        Say("nested");
        CoroutineId other = StartCoroutine(Count(1));
        yield return other;
        Say($"other {other.IsRunning}");
    }

    IEnumerator<WaitFor> Count(int count)
    {
        for (int i = 0; i < count; i++)
        {
            yield return WaitFor.NextFrame;
            Say(i);
        }
    }
}

public class Slow : Talker
{
    void OnCreate()
    {
        StartCoroutine(Once(WaitFor.Frames(10), "frames"));
        StartCoroutine(Once(WaitFor.Seconds(0.2f), "seconds"));
        StartCoroutine(Once(WaitFor.FixedSteps(15), "steps"));
        StartCoroutine(Once(WaitFor.Condition(() => Time.Frame > 8), "condition"));
    }

    IEnumerator<WaitFor> Once(WaitFor wait, string name)
    {
        yield return wait;
        Say(name);
    }
}

public class Stops : Talker
{
    CoroutineId _first, _self;

    void OnStart()
    {
        _first = StartCoroutine(Forever("first"));
        StartCoroutine(Outer());
        _self = StartCoroutine(StopsItself());
    }

    void OnUpdate(float delta)
    {
        if (Time.Frame == 3)
        {
            Say(_first.IsRunning);
            StopCoroutine(_first);
            _first.Stop();
            Say($"{_first.IsRunning} {default(CoroutineId).IsRunning}");
        }
        if (Time.Frame == 4) StopAllCoroutines();
        if (Time.Frame == 5) StartCoroutine(Forever("last"));
        if (Time.Frame == 6) Destroy();
    }

    void OnDestroy() => Say("destroyed");

    IEnumerator Outer()
    {
        try { yield return Forever("inner"); }
        finally { Say("outer ended"); }
    }

    IEnumerator StopsItself()
    {
        yield return null;
        _self.Stop();
        Say("stopped itself");
        yield return null;
        Say("never");
    }
}

public class Fails : Talker
{
    void OnStart() => StartCoroutine(Run());

    void OnUpdate(float delta) => Say("update");

    IEnumerator Run()
    {
        yield return null;
        if (Name == "yields") yield return 1.5f;
        if (Name == "starts") StartCoroutine(Starts());
        if (Name == "nests") yield return Nests();
        throw new InvalidOperationException("thrown");
    }

    IEnumerator Starts()
    {
        StartCoroutine(Starts());
        yield break;
    }

    IEnumerator Nests()
    {
        yield return Nests();
    }
}

public class Thrifty : Talker
{
    long _allocated;

    void OnStart()
    {
        StartCoroutine(Loop());
        StartCoroutine(Forever("frames"));
    }

    void OnUpdate(float delta)
    {
        long allocated = GC.GetAllocatedBytesForCurrentThread();
        if (Time.Frame == 50) _allocated = allocated;
        if (Time.Frame == 100) Say(allocated - _allocated);
    }

    IEnumerator<WaitFor> Loop()
    {
        while (true)
        {
            yield return WaitFor.Seconds(0.05f);
            yield return WaitFor.FixedSteps();
            yield return WaitFor.Condition(static () => Time.Frame % 4 == 0);
        }
    }
}
