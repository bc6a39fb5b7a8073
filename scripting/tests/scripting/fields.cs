// Scripts with fields of every kind.

using System;
using System.Collections.Generic;
using Filbert;

namespace Game;

public enum Mood { Calm = 5, Cross = 9 }

[Flags]
public enum Sides : byte { Left = 1, Right = 2 }

public abstract class Base<T> : Entity
{
    public T? Inherited;
    public float Hidden;
    [Saved] private int _secret = 7;

    protected int Secret => _secret;
}

public class Kinds : Base<long>
{
    private new string Hidden => "another type";

    public bool Flag = true;
    public sbyte Small = -3;
    public ulong Large = ulong.MaxValue;
    public char Letter = 'é';
    public double Precise = 1 / 4.0;
    public string Text = "hi";
    public Vector2 Point = new(y: 2, x: 1);
    public Vector3 Size = -Vector3.UnitY * 2;
    public Color Tint = new(1, 0.5f, 0);
    public Mood Mood = Mood.Cross;
    public Sides Sides = Sides.Left | Sides.Right;
    public List<float> Weights = new() { 1, 2 };
    public Mood[] Moods = [Mood.Calm];
    public Entity? Target;
    public Tuned? Friend;
    public int Property { get; set; } = 6;

    void OnCreate() => Log.Info(string.Join(' ', Inherited, Secret, Flag, Small, Large, Letter, Precise, Text, Point,
        Size, Tint, Mood, Sides, string.Join('+', Weights), string.Join('+', Moods), Target, Friend?.Speed, Property));
}

public class Tuned : Entity
{
    /// <summary>
    /// Units a second,
    /// at most.
    /// </summary>
    [Range(0, 20), Label("Top speed"), FormerName("Pace")]
    public float Speed = 4;

    public int Count = Compute();

    public static int Shared;
    public readonly int Fixed;
    [NotSaved] public int Scratch;
    public object? Unsupported;
    internal int Hidden;

    public int Computed { get => Count; set { } }

    public int Guarded { get; private set; }

    static int Compute()
    {
        Log.Info("script code ran");
        return 40;
    }

    void OnUpdate(float delta) => Translation = new Vector3(Speed, ++Count, 0);

    public class Inner : Entity;
}
