using System;
using System.Collections;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;
using Filbert;

public enum Mood { Calm, Wary, Angry }

public record struct Step(Vector2 At, Mood Mood, string? Note);

public class Node
{
    public Node? Next;
    public int Value;
}

/// Holds every kind of state, and derives its position from all of it.
public class Hoarder : Entity
{
    static readonly List<Hoarder> s_all = [];
    static int s_turns;
    static event Action<int>? Rang;

    public float Speed = 1;

    readonly Random _random = new(7);
    readonly List<Step> _trail = [];
    readonly Dictionary<string, int> _counts = [];
    readonly HashSet<Node> _visited = [];
    readonly Dictionary<Entity, float> _grudges = [];
    readonly Queue<long> _queue = new();
    readonly SortedDictionary<int, char> _sorted = [];
    readonly PriorityQueue<string, int> _urgent = new();
    readonly StringBuilder _diary = new();
    readonly byte[,] _grid = new byte[3, 4];
    Node _ring = new();
    Hoarder? _rival;
    Entity? _post;
    Func<int>? _next;
    IEnumerator<int>? _routine;
    object _boxed = 1.5;
    int? _maybe;
    int[] _none = [];

    int Heard { get; set; }

    void OnCreate()
    {
        Log.Info("created");
        s_all.Add(this);
        _ring.Next = new Node { Next = _ring };
        int counter = 0;
        _next = () => counter += 3;
        _routine = Count();
        Rang += turn => Heard += turn;
    }

    void OnStart() => (_rival, _post) = (s_all[0], Find("post"));

    void OnDestroy() => Log.Info($"destroyed after hearing {Heard}");

    void OnUpdate(float delta)
    {
        Rang!(++s_turns);
        int roll = _random.Next(12);
        _trail.Add(new Step(new Vector2(roll, delta), (Mood)(roll % 3), roll > 5 ? $"high {roll}" : null));
        // Removing leaves gaps, which decide where later keys go.
        if (!_counts.Remove($"key {roll}")) _counts[$"key {roll}"] = s_turns;
        if (!_visited.Remove(_ring = _ring.Next!)) _visited.Add(_ring);
        _ring.Value += roll;
        _grudges[_rival!] = _grudges.GetValueOrDefault(_rival!) + Speed++;
        _queue.Enqueue(roll);
        if (_queue.Count > 3) _queue.Dequeue();
        _sorted[roll] = (char)('a' + s_turns % 26);
        _urgent.Enqueue($"{s_turns}", roll);
        _diary.Append(roll);
        _grid[roll % 3, roll % 4]++;
        (_boxed, _maybe, _none) = ((double)_boxed * 1.1, roll > 6 ? roll : null, []);
        _routine!.MoveNext();

        float sum = _trail.Sum(step => step.At.X + (int)step.Mood + (step.Note?.Length ?? 0))
            + _counts.Values.Select((count, place) => count * place).Sum() + _visited.Sum(node => node.Value)
            + _grudges.Values.Sum() + _queue.Peek() + _sorted.Values.First() + int.Parse(_urgent.Peek()) + _diary.Length
            + _grid[1, 1] + (float)(double)_boxed + (_maybe ?? -1) + _next!() + _routine.Current + Heard + _rival!.Heard;
        Translation = new Vector3(sum, s_all.Count, 0);
        _post!.Translation += Vector3.UnitX * roll;
    }

    IEnumerator<int> Count()
    {
        for (int i = 0; ; i++) yield return i * i;
    }
}

public class Secretive : Entity
{
    int _frames;

    void OnUpdate(float delta) => _frames += Name == "counts" ? 1 : 0;
}

public class Chained : Entity
{
    Node? _head;

    void OnCreate()
    {
        for (int i = 0; i < 200_000; i++) _head = new Node { Next = _head, Value = 1 };
    }

    void OnUpdate(float delta)
    {
        int total = 0;
        for (Node? node = _head; node is not null; node = node.Next) total += node.Value++;
        Translation = new Vector3(total, 0, 0);
    }
}

public class Outsider : Entity
{
    readonly MemoryStream _file = new();
    [Transient] readonly MemoryStream _known = new();

    void OnUpdate(float delta)
    {
        _file.WriteByte(1);
        _known.WriteByte(1);
        Translation = new Vector3(_file.Length, _known.Length, 0);
    }
}

public class Doomed : Entity
{
    int _left = 3;

    void OnUpdate(float delta) => Translation += Vector3.UnitX * (6 / --_left);
}
