// The usual way to host .NET: the engine calls each script, which calls back with its id for its transform.

using System.Numerics;
using System.Runtime.InteropServices;

public unsafe struct Functions
{
    public void* World;
    public delegate* unmanaged<void*, ulong, Vector3*, void> GetTranslation;
    public delegate* unmanaged<void*, ulong, Vector3*, void> SetTranslation;
    public delegate* unmanaged<ulong, Vector3*, nint> Create;
    public delegate* unmanaged<nint, float, void> Update;
}

public abstract unsafe class Script(ulong id)
{
    private static Functions* s_engine;

    protected Vector3 Translation
    {
        get
        {
            Vector3 value;
            s_engine->GetTranslation(s_engine->World, id, &value);
            return value;
        }
        set => s_engine->SetTranslation(s_engine->World, id, &value);
    }

    public static void Connect(ulong functions)
    {
        s_engine = (Functions*)functions;
        s_engine->Create = &Create;
        s_engine->Update = &Update;
    }

    protected abstract void OnUpdate(float delta);

    [UnmanagedCallersOnly]
    private static nint Create(ulong id, Vector3* velocity) => GCHandle<Script>.ToIntPtr(new(new Mover(id, *velocity)));

    [UnmanagedCallersOnly]
    private static void Update(nint script, float delta) => GCHandle<Script>.FromIntPtr(script).Target.OnUpdate(delta);
}

public sealed class Mover(ulong id, Vector3 velocity) : Script(id)
{
    protected override void OnUpdate(float delta) => Translation += velocity * delta;
}
