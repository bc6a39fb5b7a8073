// Scripts that hear of touches, and make casts.

using System;
using System.Collections.Generic;
using Filbert;

class Ball : Entity
{
    void OnCollisionEnter(Collision touch) =>
        Log.Info($"> landed on {touch.Other.Name} at {touch.Point.Y:0.0} facing {touch.Normal.Y:0}");

    void OnTriggerEnter(Entity other) => Log.Info($"> entered {other.Name}");

    void OnTriggerExit(Entity other) => Log.Info($"> left {other}");
}

class Pickup : Entity
{
    void OnTriggerEnter(Entity other)
    {
        Log.Info($"> taken by {other.Name}");
        Destroy();
    }

    void OnTriggerExit() => Log.Info("> a destroyed entity heard of an exit");
}

class Radar : Entity
{
    readonly List<Hit> _hits = [];
    readonly List<Entity> _bodies = [];
    long _before;

    void OnFixedUpdate(float step)
    {
        Vector2 above = new(0, 10), down = new(0, -3);
        Hit? ray = Physics.RayCast(above, down, float.PositiveInfinity);
        Hit? past = Physics.RayCast(above, down, 20, ignore: ray?.Entity);
        Hit? circle = Physics.CircleCast(new(5, 10), 1, down, 20);
        Hit? box = Physics.BoxCast(new(5, 10), new(1, 4), down, 20);
        Hit? still = Physics.RayCast(above, Vector2.Zero, 20);
        Physics.RayCastAll(above, down, 20, _hits);
        bool isInGround = Physics.OverlapPoint(new(3, -0.5f), _bodies);
        Physics.OverlapBox(Vector2.Zero, Vector2.One, _bodies);
        if (Time.Frame == 100) _before = GC.GetAllocatedBytesForCurrentThread();
        if (Time.Frame != 120) return;

        Log.Info($"> {GC.GetAllocatedBytesForCurrentThread() - _before} bytes");
        Log.Info($"> {ray?.Entity} {ray?.Distance:0.0}, {past?.Entity} {past?.Distance:0.0} {past?.Normal.Y}");
        Log.Info($"> {circle?.Distance:0.0} {box?.Distance:0.0} {still is null} {_hits.Count} {isInGround} {_bodies.Count}");
        Log.Info($"> {ray?.Entity.GetComponent<RigidBody>().Mass:0.00} kg");
    }
}
