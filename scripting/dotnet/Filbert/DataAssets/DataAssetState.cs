// Captures and restores which object belongs to which data asset.
//
// This comes before the static fields and the scripts' fields in a captured state. So a restore reaches each object
// here first, and can overwrite in place the one that the session already has for that asset.

using System.Collections.Generic;

namespace Filbert.Hosting.State;

internal sealed partial class StateWriter
{
    private void WriteDataAssets()
    {
        Write(session.DataAssets.Loaded.Count);
        foreach ((AssetBits id, (object instance, ulong fingerprint)) in session.DataAssets.Loaded)
        {
            Write(id);
            Write(fingerprint);
            TryWriteReference(instance);
        }
    }
}

internal ref partial struct StateReader
{
    private void ReadDataAssets()
    {
        var present = session.DataAssets.Loaded;
        int count = _reader.Read<int>();
        if (count == 0 && present.Count == 0)
        {
            return;
        }
        // New code may have loaded assets in its initialisers, which the captured state doesn't know of.
        Dictionary<AssetBits, (object, ulong)> restored = isReload ? new(present) : [];
        for (; count > 0; count--)
        {
            (AssetBits id, ulong fingerprint) = (_reader.Read<AssetBits>(), _reader.Read<ulong>());
            if (ReadReference(present.GetValueOrDefault(id).Instance) is { } instance && instance != s_unrestorable)
            {
                restored[id] = (instance, fingerprint);
            }
        }
        session.DataAssets.Restore(restored);
    }
}
