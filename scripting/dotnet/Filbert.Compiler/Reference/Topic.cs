// The pages of the API reference, and the rule that assigns each type to one of them.

using System;
using System.Linq;
using Microsoft.CodeAnalysis;

namespace Filbert.Compiler.Reference;

internal sealed record Topic(string File, string Title, string Introduction)
{
    private static readonly Topic s_entities = new(
        "entities.md", "Entities", "The base class of scripts, and the types that its members use.");

    private static readonly Topic s_components = new(
        "components.md",
        "Components",
        "There is a class for each component that is defined in Rust. Get one with `GetComponent<T>()`.");

    private static readonly Topic s_services = new(
        "services.md", "Engine services", "The static classes through which scripts use the rest of the engine.");

    private static readonly Topic s_types = new(
        "types.md",
        "Structs and enums",
        "The values that components and services take and return. A struct made with `new` is all zeros. "
        + "The defaults below are those of a new component, so copy its value with `with` to change one field.");

    private static readonly Topic s_maths = new(
        "maths.md", "Maths", "Vectors, rotations, colours and numeric helpers. They work on any thread.");

    private static readonly Topic s_attributes = new(
        "attributes.md",
        "Attributes and systems",
        "The attributes that control saved fields, and the types for writing components and systems in C#.");

    private static readonly Topic s_hazel = new(
        "hazel.md", "Hazel's API", "The types in the `Hazel` namespace, which let Hazel's scripts run unchanged.");

    /// <summary>The one page that lists methods instead of types.</summary>
    public static Topic Callbacks { get; } = new(
        "callbacks.md",
        "Callbacks",
        "The methods that the engine calls on a script. It finds them by name, whether they are private or public, "
        + "in the script's class or in a base class.");

    public static Topic[] All { get; } =
        [s_entities, Callbacks, s_components, s_services, s_types, s_maths, s_attributes, s_hazel];

    public static Topic Of(INamedTypeSymbol type) =>
        type.ContainingNamespace.Name == nameof(Hazel) ? s_hazel
        : type.Name is nameof(Entity) or nameof(Component) or nameof(TimerId) or nameof(EntityDestroyedException)
            or nameof(CoroutineId) or nameof(WaitFor)
            ? s_entities
        : IsDeclaredIn(type, "Filbert/Maths/") ? s_maths
        : IsDeclaredIn(type, "Filbert/Data/") || type.Has<Hosting.SystemParameterAttribute>()
            || type.BaseType?.Name == nameof(Attribute) ? s_attributes
        : type.BaseType?.Name == nameof(Component) ? s_components
        : type.IsStatic ? s_services
        : s_types;

    private static bool IsDeclaredIn(INamedTypeSymbol type, string folder) =>
        type.DeclaringSyntaxReferences.All(it => it.SyntaxTree.FilePath.StartsWith(folder, StringComparison.Ordinal));
}
