using System;
using Filbert;
using N = System.Numerics;

// Each check logs its name if it fails. System.Numerics gives the expected values.
abstract class Checks : Entity
{
    protected static void Near(string name, N.Vector3 actual, N.Vector3 expected)
    {
        if (!(N.Vector3.Distance(actual, expected) < 1e-4f)) Log.Info($"{name}: {actual}, not {expected}");
    }

    protected static void Near(string name, N.Matrix4x4 actual, N.Matrix4x4 expected)
    {
        for (int row = 0; row < 4; row++)
        {
            float error = N.Vector4.Distance(actual[row], expected[row]);
            if (!(error < 1e-3f)) Log.Info($"{name}: {actual}, not {expected}");
        }
    }

    protected static void Near(string name, N.Quaternion actual, N.Quaternion expected) =>
        Near(name, N.Matrix4x4.CreateFromQuaternion(actual), N.Matrix4x4.CreateFromQuaternion(expected));

    protected static Vector3 AnyVector(float limit) =>
        new(Rng.Range(-limit, limit), Rng.Range(-limit, limit), Rng.Range(-limit, limit));

    protected abstract void Check();

    void OnStart()
    {
        for (int round = 0; round < 200; round++) Check();
        Log.Info("done");
    }
}

class Rotations : Checks
{
    protected override void Check()
    {
        Vector3 angles = AnyVector(3.1f) * new Vector3(1, 0.48f, 1);
        Quaternion turn = Quaternion.FromEuler(angles);
        Near("angles", turn.EulerAngles, angles);
        Near("negated", new Quaternion(-turn.X, -turn.Y, -turn.Z, -turn.W).EulerAngles, angles);
        foreach (float y in new[] { MathF.PI / 2, -MathF.PI / 2, 1.5707f, 3 })
        {
            Quaternion locked = Quaternion.FromEuler(angles with { Y = y });
            Near("quarter turn", Quaternion.FromEuler(locked.EulerAngles), locked);
        }
        Near("forward", turn.Forward, N.Vector3.Transform(-N.Vector3.UnitZ, turn));
        Near("right", turn.Right, N.Vector3.Transform(N.Vector3.UnitX, turn));
        Near("up", turn.Up, N.Vector3.Transform(N.Vector3.UnitY, turn));

        Vector3 direction = AnyVector(9), up = AnyVector(9);
        Matrix4 looking = Matrix4.FromRotation(Quaternion.LookTowards(direction, up));
        Near("look", looking, N.Matrix4x4.CreateWorld(default, direction, up));
        Near("look along up", Quaternion.LookTowards(up, up).Forward, up.Normalized);

        var transform = new Transform { Translation = AnyVector(9), EulerAngles = angles, Scale = Vector3.One };
        transform.LookAt(transform.Translation);
        Near("look at itself", transform.EulerAngles, angles);
        transform.LookAt(transform.Translation + direction);
        Near("transform", transform.Matrix, N.Matrix4x4.CreateWorld(transform.Translation, direction, Vector3.Up));
        Near("axes", Vector3.Cross(transform.Forward, transform.Up), transform.Right);
    }
}

class Matrices : Checks
{
    protected override void Check()
    {
        Vector3 move = AnyVector(9), point = AnyVector(2);
        Vector3 scale = (AnyVector(1) + new Vector3(2)) * new Vector3(Rng.Chance(0.5f) ? -1 : 1, 1, 1);
        Quaternion turn = Quaternion.FromEuler(AnyVector(3));
        Matrix4 matrix = Matrix4.FromTransform(move, turn, scale);
        N.Matrix4x4 expected = N.Matrix4x4.CreateScale(scale) * N.Matrix4x4.CreateFromQuaternion(turn)
            * N.Matrix4x4.CreateTranslation(move);
        Near("compose", matrix, expected);
        Matrix4 product = Matrix4.FromTranslation(move) * Matrix4.FromRotation(turn) * Matrix4.FromScale(scale);
        Near("product", product, expected);
        Near("point", matrix.TransformPoint(point), N.Vector3.Transform(point, expected));
        Near("vector", matrix.TransformVector(point), N.Vector3.TransformNormal(point, expected));
        Near("translation", matrix.Translation, move);
        Near("rotation", matrix.Rotation, turn);
        Near("scale", matrix.Scale, scale);
        Near("transposed", matrix.Transposed, N.Matrix4x4.Transpose(expected));

        N.Matrix4x4 projected = expected * N.Matrix4x4.CreatePerspective(2, 2, 1, 3);
        Matrix4 general = projected;
        Near("inverse", general.Inverse * general, Matrix4.Identity);
        Near("determinant", new Vector3(general.Determinant / projected.GetDeterminant()), Vector3.One);
    }
}

class Looker : Checks
{
    protected override void Check()
    {
        Parent ??= Spawn("Base");
        (Parent.Translation, Parent.Scale, Translation) = (AnyVector(5), new Vector3(2), AnyVector(5));
        Parent.EulerAngles = AnyVector(1.5f);
        Vector3 target = AnyVector(30), point = AnyVector(1);
        this.LookAt(target);
        Near("forward", this.Forward, (target - WorldTranslation).Normalized);
        Near("level", new Vector3(this.Right.Y), Vector3.Zero);
        Near("up", this.Up, Vector3.Cross(this.Right, this.Forward));
        Near("angles", Quaternion.FromEuler(this.EulerAngles), Rotation);
        Near("world", this.WorldMatrix.TransformPoint(point), ToWorld(point));
        Near("local", Parent.LocalMatrix * this.LocalMatrix, this.WorldMatrix);
    }
}

class Conversions : Entity
{
    void OnStart()
    {
        (N.Vector2 two, N.Vector4 four) = (new Vector2(1, 2), new Vector4(1, 2, 3, 4));
        N.Quaternion turn = new Quaternion(1, 2, 3, 4);
        Translation = new N.Vector3(1, 2, 3);
        Log.Info($"{two} {four} {turn} {(N.Vector4)new Color(1, 2, 3, 4)}");
        Log.Info($"{(Vector2)two} {Translation} {(Vector4)four} {(Quaternion)turn} {(Color)four}");
    }
}
