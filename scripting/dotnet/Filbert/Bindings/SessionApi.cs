// The objects that a session caches so that a steady frame allocates nothing. None of them is game state.

using System;
using System.Collections.Generic;
using System.Text;

namespace Filbert.Hosting;

internal sealed class SessionApi(Session session)
{
    private const int MaxCachedTextLength = 128;
    private const int MaxCachedTexts = 4096;

    private readonly HashSet<string> _texts = [];
    private readonly Entity _none = new(session, Call.Dangling);
    private CachedEntity[] _byIndex = [];

    public Timers Timers { get; } = new(session);

    public Callbacks Callbacks { get; } = new(session);

    public Objects Objects { get; } = new(session);

    /// <summary>Decodes UTF-8. Short strings are cached, so reading the same text again allocates nothing.</summary>
    public string Text(ReadOnlySpan<byte> utf8)
    {
        if (utf8.Length > MaxCachedTextLength)
        {
            return Encoding.UTF8.GetString(utf8);
        }
        Span<char> chars = stackalloc char[MaxCachedTextLength];
        chars = chars[..Encoding.UTF8.GetChars(utf8, chars)];
        if (!_texts.GetAlternateLookup<ReadOnlySpan<char>>().TryGetValue(chars, out string? text))
        {
            if (_texts.Count == MaxCachedTexts)
            {
                _texts.Clear();
            }
            _texts.Add(text = new string(chars));
        }
        return text;
    }

    public Entity Entity(ulong handle) =>
        IsNone(handle) ? _none : CacheEntry(handle).Entity ??= new Entity(session, handle);

    /// <summary>The first of an entity's views. The reference is valid until another entity is asked for.</summary>
    public ref Component? ViewsOf(ulong handle) => ref CacheEntry(handle).Views;

    public Hazel.Entity HazelEntity(ulong handle) => CacheEntry(handle).Hazel ??= new Hazel.Entity(session, handle);

    // Whether a handle refers to no entity, which is so if its generation is 0. Such a handle's index may be anything,
    // so it must not be used to index the cache.
    public static bool IsNone(ulong handle) => handle <= uint.MaxValue;

    /// <summary>
    /// Returns an entity's cache entry. The low half of a handle is an index that is reused after the entity is gone,
    /// so a stale entry is replaced.
    /// </summary>
    private ref CachedEntity CacheEntry(ulong handle)
    {
        int index = (int)handle;
        if (index >= _byIndex.Length)
        {
            Array.Resize(ref _byIndex, Math.Max(index + 1, _byIndex.Length * 2));
        }
        ref CachedEntity cached = ref _byIndex[index];
        if (cached.Handle != handle)
        {
            cached = new CachedEntity { Handle = handle };
        }
        return ref cached;
    }

    private struct CachedEntity
    {
        public ulong Handle;
        public Component? Views;
        public Entity? Entity;
        public Hazel.Entity? Hazel;
    }
}
