// Scripts that use the parts of the API that need the whole engine.

using Filbert;

class Keeper : Entity
{
    void OnCreate() => Log.Info("> keeper");

    void OnUpdate(float delta)
    {
        switch (Time.Frame)
        {
            case 1:
                Entity crate = Instantiate(Prefab.At("crate.prefab"), at: new Vector2(3, 4));
                Log.Info($"> {crate.FindChild("Lid")!.WorldPosition}");
                Scene.Load("second.scene");
                break;
            case 2: Scene.Restart(); break;
            case 3: Scene.Load("first.scene"); break;
            case 4: Time.Scale = 0.5f; break;
            case 5:
                Log.Info($"> {1 / delta:0} {Screen.Size} {Screen.MouseInWorld}");
                Application.Quit();
                break;
        }
    }
}

class Extra : Entity
{
    void OnCreate() => Log.Info($"> {Name} enters in {Time.Frame}");

    void OnDestroy() => Log.Info($"> {Name} leaves from {Position.X}");
}

class Lost : Entity
{
    void OnCreate() => Scene.Load("nowhere.scene");
}

class Dancer : Entity
{
    void OnAnimationFrame(AnimationCue cue) => Log.Info($"> frame {cue.Frame} of {cue.Clip}");

    void OnAnimationEnd() => Log.Info("> end");

    void OnUpdate(float delta) => GetComponent<SpriteAnimation>().Play("bow");
}

class Pushed : Entity
{
    void OnCreate()
    {
        GetComponent<RigidBody>().ApplyImpulse(new(0, 8));
        GetComponent<RigidBody>().ApplyAngularImpulse(4);
    }

    void OnFixedUpdate(float step)
    {
        GetComponent<RigidBody>().ApplyForce(new(12, 0));
        GetComponent<RigidBody>().ApplyTorque(-2);
    }
}

class Surveyor : Entity
{
    void OnUpdate(float delta)
    {
        Camera camera = GetComponent<Camera>();
        Vector2 pixel = camera.WorldToScreen(new(12, 1, 0))!.Value;
        Vector3 point = camera.ScreenToWorld(new(100, 150))!.Value;
        Ray ray = camera.ScreenToRay(new(400, 0));
        Log.Info($"> {pixel.X:0} {pixel.Y:0}, {point.X:0.0} {point.Y:0.0}, {ray.Origin.X:0} {ray.Origin.Y:0} {ray.Direction.Z:0}");

        // Each runs through the middle of a row of pixels.
        DebugDraw.Line(new(1, 4.025f, 0), new(5, 4.025f, 0), new Color(1, 0, 0));
        DebugDraw.Rectangle(new(10, 0.025f, 0), new(4, 2), new Color(0, 1, 0));
        DebugDraw.Circle(new(16.025f, 0.025f, 0), 3, new Color(0, 0, 1));
    }
}
