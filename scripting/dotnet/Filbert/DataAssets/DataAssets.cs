// The object for each data asset that a session's scripts have used. src/data_assets.rs supplies their values.
//
// The objects are game state like any others, so a snapshot captures whatever scripts have written to them. An object
// is filled from its file again, in place, whenever the file's values differ from those that it was last filled with.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;
using Filbert.Hosting.State;

namespace Filbert.Hosting;

internal sealed partial class Session
{
    private DataAssets? _dataAssets;

    public DataAssets DataAssets => _dataAssets ??= new DataAssets(this);
}

internal sealed class DataAssets(Session session)
{
    // Objects wait here for their values, so that a cycle or a long chain of references needs no recursion.
    private readonly Queue<(AssetBits Id, object Instance, Contents Contents)> _unfilled = [];
    private readonly Dictionary<Type, ScriptClass> _classes = [];
    private readonly HashSet<string> _warned = [];
    private bool _isFilling;
    private ulong? _revision;

    /// <summary>Each asset's object, and the fingerprint of the values that it was last filled with.</summary>
    public Dictionary<AssetBits, (object Instance, ulong Fingerprint)> Loaded { get; private set; } = [];

    /// <summary>Returns an asset's object, or throws if it can't be loaded or is not of this type.</summary>
    public object Load(AssetBits id, Type type)
    {
        object instance = FindOrAllocate(id, type);
        FillQueued();
        return instance;
    }

    /// <summary>Returns the object for a saved field. If there is none, it warns and returns null.</summary>
    public object? LoadForField(AssetBits id, Type type)
    {
        object? instance = null;
        try
        {
            instance = id == default ? null : FindOrAllocate(id, type);
        }
        catch (InvalidOperationException exception)
        {
            WarnOnce($"{exception.Message}; the field that refers to it is null");
        }
        if (!_isFilling)
        {
            FillQueued();
        }
        return instance;
    }

    /// <summary>The asset that an object was loaded from, or null if it is any other object.</summary>
    public AssetBits? IdOf(object value) => value.GetType().IsDefined(typeof(DataAssetAttribute))
        ? Loaded.Where(it => it.Value.Instance == value).Select(it => (AssetBits?)it.Key).FirstOrDefault()
        : null;

    /// <summary>Fills the objects whose files have changed, if the assets' revision is a new one.</summary>
    public void Refresh(ulong revision)
    {
        if (_revision == revision)
        {
            return;
        }
        _revision = revision;
        foreach ((AssetBits id, (object instance, ulong fingerprint)) in Loaded.ToArray())
        {
            try
            {
                Contents contents = Read(id);
                if (contents.Type != instance.GetType())
                {
                    WarnOnce($"{contents.File} now holds a {contents.Type}; play again to use it");
                }
                else if (contents.Fingerprint != fingerprint)
                {
                    Loaded[id] = (instance, contents.Fingerprint);
                    _unfilled.Enqueue((id, instance, contents));
                }
            }
            catch (InvalidOperationException exception)
            {
                WarnOnce($"{exception.Message}; scripts keep its last values");
            }
        }
        FillQueued();
    }

    /// <summary>Replaces the objects with restored ones, which may be older than their files.</summary>
    public void Restore(Dictionary<AssetBits, (object Instance, ulong Fingerprint)> restored) =>
        (Loaded, _revision) = (restored, null);

    private object FindOrAllocate(AssetBits id, Type type)
    {
        bool isLoaded = Loaded.TryGetValue(id, out var loaded);
        if (isLoaded && type.IsInstanceOfType(loaded.Instance))
        {
            return loaded.Instance;
        }
        Contents contents = Read(id);
        Type actual = isLoaded ? loaded.Instance.GetType() : contents.Type;
        if (!actual.IsAssignableTo(type))
        {
            throw new InvalidOperationException($"{contents.File}: it holds a {actual}, not a {type}");
        }
        object instance = RuntimeHelpers.GetUninitializedObject(actual);
        Loaded[id] = (instance, contents.Fingerprint);
        _unfilled.Enqueue((id, instance, contents));
        return instance;
    }

    /// <summary>Fills every waiting object. If a class's code throws, the first exception is passed on.</summary>
    private void FillQueued()
    {
        (bool wasFilling, _isFilling) = (_isFilling, true);
        ExceptionDispatchInfo? failure = null;
        while (_unfilled.TryDequeue(out var next))
        {
            try
            {
                Fill(next.Instance, next.Contents);
            }
            catch (Exception exception)
            {
                // The next use makes another object, and so fails too, instead of getting half of the values.
                Loaded.Remove(next.Id);
                failure ??= ExceptionDispatchInfo.Capture(exception);
            }
        }
        _isFilling = wasFilling;
        failure?.Throw();
    }

    /// <summary>Makes an object as good as new: zeroed, constructed, and then given its values.</summary>
    private void Fill(object instance, Contents contents)
    {
        Array.ForEach(contents.Warnings, WarnOnce);
        foreach (Type owner in Capturable.TypeAndBases(contents.Type))
        {
            Array.ForEach(owner.GetFields(Layout.Declared), field => field.SetValue(instance, null));
        }
        contents.Type.GetConstructor(Layout.Declared, Type.EmptyTypes)!
            .Invoke(instance, BindingFlags.DoNotWrapExceptions, binder: null, parameters: null, culture: null);
        if (!_classes.TryGetValue(contents.Type, out ScriptClass? members))
        {
            _classes[contents.Type] = members = new ScriptClass(contents.Type);
        }
        FieldValues.Apply(instance, members, contents.Values);
    }

    private Contents Read(AssetBits id)
    {
        Reply reply = Call.New.Put(id).Send("DataAsset.Read"u8);
        (ulong fingerprint, string file, string name) = (reply.Get<ulong>(), reply.Text(), reply.Text());
        string[] warnings = reply.List(static (ref Reply item) => item.Text());
        // The values are a struct, whose members follow its tag.
        _ = reply.Get<ValueTag>();
        Type type = session.FindType(name) ?? throw new InvalidOperationException($"{name} can't be loaded");
        return new Contents(fingerprint, file, type, warnings, reply.Rest.ToArray());
    }

    private void WarnOnce(string message)
    {
        if (_warned.Add(message))
        {
            Engine.Log(LogLevel.Warning, message);
        }
    }

    private sealed record Contents(ulong Fingerprint, string File, Type Type, string[] Warnings, byte[] Values);
}
