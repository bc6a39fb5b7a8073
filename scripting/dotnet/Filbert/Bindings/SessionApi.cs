// What a session reuses so that a steady frame allocates nothing. None of it is the game's state.

using System;
using System.Collections.Generic;
using System.Text;

namespace Filbert.Hosting;

internal sealed class SessionApi(Session session)
{
    private const int LongestKeptText = 128;
    private const int MostKeptTexts = 4096;

    private readonly HashSet<string> _texts = [];
    private readonly Entity _nobody = new(session, Call.Dangling);
    private Known[] _byIndex = [];

    public Call Call { get; } = new();

    public Timers Timers { get; } = new(session);

    public Callbacks Callbacks { get; } = new(session);

    public Objects Objects { get; } = new(session);

    /// <summary>The string with these bytes, which is the same object as last time if it is short.</summary>
    public string Text(ReadOnlySpan<byte> utf8)
    {
        if (utf8.Length > LongestKeptText)
        {
            return Encoding.UTF8.GetString(utf8);
        }
        Span<char> chars = stackalloc char[LongestKeptText];
        chars = chars[..Encoding.UTF8.GetChars(utf8, chars)];
        if (!_texts.GetAlternateLookup<ReadOnlySpan<char>>().TryGetValue(chars, out string? text))
        {
            if (_texts.Count == MostKeptTexts)
            {
                _texts.Clear();
            }
            _texts.Add(text = new string(chars));
        }
        return text;
    }

    public Entity Entity(ulong handle) => IsNobody(handle) ? _nobody : Slot(handle).Entity!;

    public Hazel.Entity HazelEntity(ulong handle) => Slot(handle).Hazel ??= new Hazel.Entity(session, handle);

    public T View<T>(ulong handle)
        where T : Component, new()
    {
        if (IsNobody(handle))
        {
            throw new EntityDestroyedException();
        }
        ref Known known = ref Slot(handle);
        foreach (Component view in known.Views)
        {
            if (view is T wanted)
            {
                return wanted;
            }
        }
        var made = new T { Entity = known.Entity! };
        known.Views = [.. known.Views, made];
        return made;
    }

    // No entity has generation 0, and the index of such a handle may be anything.
    private static bool IsNobody(ulong handle) => handle <= uint.MaxValue;

    /// <summary>A handle's low half is a small index, which is used again once its entity is gone.</summary>
    private ref Known Slot(ulong handle)
    {
        int index = (int)handle;
        if (index >= _byIndex.Length)
        {
            Array.Resize(ref _byIndex, Math.Max(index + 1, _byIndex.Length * 2));
        }
        ref Known known = ref _byIndex[index];
        if (known.Entity?.Handle != handle)
        {
            known = new Known { Entity = new Entity(session, handle), Views = [] };
        }
        return ref known;
    }

    private struct Known
    {
        public Entity? Entity;
        public Hazel.Entity? Hazel;
        public Component[] Views;
    }
}
