using System.Collections.Generic;
using Filbert;

// Each frame, a spawner destroys the entities that it made in the last one, and makes as many again.
public abstract class Spawner : Entity
{
    public int Count;
    public string File = "";

    protected readonly List<Entity> Made = [];
    protected Prefab Source;

    void OnCreate() => Source = Prefab.At(File);

    void OnUpdate(float delta)
    {
        foreach (Entity entity in Made)
        {
            entity.Destroy();
        }
        Made.Clear();
        Make();
    }

    protected abstract void Make();
}

public class OneByOne : Spawner
{
    protected override void Make()
    {
        for (int i = 0; i < Count; i++)
        {
            Made.Add(Instantiate(Source, at: new Vector3(i, 1, 0)));
        }
    }
}

public class InBatches : Spawner
{
    Vector3[]? _translations;

    protected override void Make()
    {
        _translations ??= new Vector3[Count];
        for (int i = 0; i < Count; i++)
        {
            _translations[i] = new Vector3(i, 1, 0);
        }
        InstantiateMany(Source, _translations, Made);
    }
}

public class Idle : Entity
{
}
