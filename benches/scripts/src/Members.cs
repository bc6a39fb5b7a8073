// Writes a script that times each public member of the C# API, both generated and hand-written.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using Filbert;

public class Lister : Entity
{
    const BindingFlags Declared = BindingFlags.Public | BindingFlags.Instance | BindingFlags.Static | BindingFlags.DeclaredOnly;

    const string Header = """
        #pragma warning disable
        using System; using System.Collections.Generic; using System.Diagnostics; using Filbert;
        [Component] public struct Health { public int Value; }
        [Resource] public struct Score { public int Value; }
        [Event] public struct Scored { public int Value; }
        [DataAsset] public class Weapon { public int Damage; }
        public class Extra : Entity { }
        public class Members : Entity
        {
            Entity other;
            Prefab prefab;
            static T[] SinkFor<T>(Func<T> _) => new T[1];
            static void Nothing() { }
            static System.Collections.IEnumerator Routine() { yield return null; }
            void OnCreate()
            {
                Actions.Bind("jump", "Space");
                (other, prefab) = (Spawn("other"), Prefab.At("thing.prefab"));
                Spawn("child").Parent = this;
                SetData(new Health());
                AddComponent<Sprite>();
                Spawn("camera").AddComponent<Camera>();
            }

        """;

    /// <summary>The script's source, and then the name of each member. Member N is timed by its method TimeN.</summary>
    static List<string> List()
    {
        Type[] types = [.. typeof(Entity).Assembly.GetExportedTypes(), .. typeof(Sprite).Assembly.GetExportedTypes()];
        var cases =
            (from type in types
             where type is { Namespace: "Filbert", IsClass: true, IsNested: false } && !type.IsAssignableTo(typeof(Attribute))
             where !type.IsGenericType && !type.Name.StartsWith("System")
             where (type.IsAbstract && type.IsSealed) || type == typeof(Entity) || type.BaseType == typeof(Component)
             from method in type.GetMethods(Declared)
             where method.GetBaseDefinition().DeclaringType != typeof(object) && !method.Name.StartsWith("op_")
             select Case(type, method)).ToList();
        cases.Add(("Entity.Translation +=", "", "Translation += Vector3.UnitX", false));
        cases.Add(("Resource<T>.Value", "", "Resource<Score>.Value.Value", true));
        cases.Add(("Events<T>.Send", "", "Events<Scored>.Send(default)", false));
        cases.Add(("Events<T>.LastFrame", "", "Events<Scored>.LastFrame.Length", true));
        return [Header + string.Concat(cases.Select(Method)) + "}", .. cases.Select(it => it.Name)];
    }

    static string Method((string Name, string Setup, string Call, bool HasResult) it, int number) => $$"""
            double Time{{number}}(int calls)
            {
                {{it.Setup}}
                {{(it.HasResult ? $"var sink = SinkFor(() => {it.Call});" : "")}}
                long start = Stopwatch.GetTimestamp();
                for (int i = 0; i < calls; i++) {{(it.HasResult ? "sink[0] = " : "")}}{{it.Call}};
                return Stopwatch.GetElapsedTime(start).TotalNanoseconds / calls;
            }

        """;

    static (string Name, string Setup, string Call, bool HasResult) Case(Type type, MethodInfo method)
    {
        string setup = "", owner = method.IsStatic ? $"Filbert.{type.Name}"
            // A clone of this entity would run OnCreate too, and one entity never has thousands of scripts.
            : method.Name == "Clone" ? "other" : method.Name == "AddScript" ? "Spawn()" : "this";
        if (type.BaseType == typeof(Component))
        {
            (setup, owner) = ($"var view = AddComponent<{type.Name}>();", "view");
        }
        string generic = !method.IsGenericMethod ? ""
            : type == typeof(DataAsset) ? "Weapon"
            : method.Name.Contains("Data") ? "Health"
            : method.Name.Contains("Script") ? (method.Name.StartsWith("Add") ? "Extra" : "Members")
            : type == typeof(Entity) ? "Sprite" : "int";
        // A property's accessors are methods too. Those of an extension property can be called as such.
        bool isAccessor = method.IsSpecialName && !type.Name.EndsWith("Extensions");
        string name = $"{type.Name.Replace("Extensions", "")}.{method.Name.Replace("get_", "").Replace("set_", "")}";
        if (isAccessor && method.ReturnType == typeof(void))
        {
            return ($"{name} =", $"{setup} var value = {owner}.{method.Name[4..]};", $"{owner}.{method.Name[4..]} = value", false);
        }
        var arguments = new List<string>();
        foreach (ParameterInfo parameter in method.GetParameters().Where(it => !it.IsOptional))
        {
            string kind = NameOf(parameter.ParameterType, generic);
            setup += $" {kind} @{parameter.Name} = {Sample(parameter, kind, generic)};";
            string passing = parameter.IsOut ? "out " : parameter.ParameterType.IsByRef && !parameter.IsIn ? "ref " : "";
            arguments.Add($"{passing}@{parameter.Name}");
        }
        string call = isAccessor
            ? $"{owner}.{method.Name[4..]}"
            : $"{owner}.{method.Name}{(generic == "" ? "" : $"<{generic}>")}({string.Join(", ", arguments)})";
        string list = isAccessor ? "" : $"({string.Join(", ", method.GetParameters().Select(it => it.Name))})";
        return (name + list, setup, call, method.ReturnType != typeof(void));
    }

    static string NameOf(Type type, string generic) =>
        type.IsByRef ? NameOf(type.GetElementType()!, generic)
        : type.IsGenericParameter ? generic
        // A lambda can't capture a span, and an array converts to one.
        : type.IsByRefLike ? $"{NameOf(type.GenericTypeArguments[0], generic)}[]"
        : type.IsGenericType
            ? $"{type.Namespace}.{type.Name.Split('`')[0]}<{string.Join(", ", type.GenericTypeArguments.Select(it => NameOf(it, generic)))}>"
        : type.FullName!.Replace('+', '.');

    static string Sample(ParameterInfo parameter, string kind, string generic) => (kind, parameter.Name) switch
    {
        ("System.String", "action") => "\"jump\"",
        ("System.String", "controls") => "\"Space\"",
        ("System.String", "path") when generic == "Weapon" => "\"axe.dataasset\"",
        ("System.String", "path") => "\"thing.prefab\"",
        ("System.String", "field") => ((MethodInfo)parameter.Member).GetParameters().FirstOrDefault(it => it.Name == "to")?.ParameterType.Name switch
        {
            "Single" => "\"Sprite.nine_slice.texels_per_unit\"",
            "Vector2" => "\"Sprite.pivot\"",
            "Color" or "Vector4" => "\"Sprite.color\"",
            "Quaternion" => "\"Transform.rotation\"",
            _ => "\"Transform.translation\"",
        },
        ("System.String", _) => "\"other\"",
        ("Filbert.Entity", "self_") => "this",
        ("Filbert.Entity", _) => "this.other",
        ("Filbert.Prefab", _) => "this.prefab",
        ("System.Action", _) => "Nothing",
        ("System.Collections.IEnumerator", _) => "Routine()",
        ("Filbert.Vector2", _) => "Vector2.One",
        ("System.Single" or "System.Int32" or "System.UInt32", "min") => "0",
        ("System.Single" or "System.Int32" or "System.UInt32", _) => "1",
        _ when kind.EndsWith("[]") || kind.Contains("List<") && generic == "int" => "[default]",
        _ when kind.Contains("List<") => "[]",
        _ => "default",
    };
}
