// The members of .NET that make one run of a game differ from another, and what to do about each.

using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using Filbert.Hosting;
using Microsoft.CodeAnalysis;

namespace Filbert.Compiler;

internal static class Hazards
{
    private const string New = WellKnownMemberNames.InstanceConstructorName;

    private static readonly HashSet<(string Type, string Member)> s_random =
    [
        .. Members("System.Random", "Shared"),
        .. Members("System.Guid", "NewGuid", "CreateVersion7"),
    ];

    private static readonly HashSet<(string Type, string Member)> s_clock =
    [
        .. Members("System.DateTime", "Now", "UtcNow", "Today"),
        .. Members("System.DateTimeOffset", "Now", "UtcNow"),
        .. Members("System.Environment", "TickCount", "TickCount64"),
        .. Members("System.TimeProvider", "GetUtcNow", "GetLocalNow", "GetTimestamp", "CreateTimer"),
        .. Members("System.Diagnostics.Stopwatch", New, "StartNew", "GetTimestamp"),
        .. Members("System.Threading.CancellationTokenSource", "CancelAfter"),
        .. Members("System.Threading.PeriodicTimer", New),
        .. Members("System.Threading.Tasks.Task", "Delay"),
        .. Members("System.Threading.Thread", "Sleep"),
        .. Members("System.Threading.Timer", New),
        .. Members("System.Timers.Timer", New),
    ];

    private static readonly HashSet<(string Type, string Member)> s_threads =
    [
        .. Members("System.ComponentModel.BackgroundWorker", "RunWorkerAsync"),
        .. Members("System.Linq.ParallelEnumerable", "AsParallel"),
        .. Members("System.Threading.Tasks.Parallel", "For", "ForAsync", "ForEach", "ForEachAsync", "Invoke"),
        .. Members("System.Threading.Tasks.Task", "Run", "Start"),
        .. Members("System.Threading.Tasks.TaskFactory", "StartNew"),
        .. Members("System.Threading.Tasks.TaskFactory`1", "StartNew"),
        .. Members("System.Threading.Thread", New),
        .. Members("System.Threading.ThreadPool", "QueueUserWorkItem", "UnsafeQueueUserWorkItem"),
    ];

    private static readonly HashSet<(string Type, string Member)> s_cultures =
        [.. Members("System.Globalization.CultureInfo", New, "GetCultureInfo", "CreateSpecificCulture")];

    private static readonly HashSet<string> s_portableFunctions =
    [
        .. typeof(PortableMath<>).GetMethods(BindingFlags.Public | BindingFlags.Static).Select(method => method.Name),
    ];

    /// <summary>The members that call the platform's maths library from inside .NET.</summary>
    private static readonly HashSet<(string Type, string Member)> s_platformMaths =
    [
        .. Members("System.Numerics.Complex", [.. s_portableFunctions, "FromPolarCoordinates", "Phase"]),
        .. Members("System.Numerics.Quaternion", "CreateFromAxisAngle", "CreateFromYawPitchRoll", "Slerp"),
        .. Members("System.Numerics.Matrix3x2", "CreateRotation", "CreateSkew"),
        .. Members(
            "System.Numerics.Matrix4x4",
            "CreateRotationX", "CreateRotationY", "CreateRotationZ", "CreateFromAxisAngle", "CreateFromYawPitchRoll"),
    ];

    /// <summary>
    /// The names under which a script can use one of these members. A constructor goes by its type's name.
    /// </summary>
    public static HashSet<string> Names { get; } =
    [
        "Random",
        "Shuffle",
        "AppendLine",
        "NewLine",
        "Combine",
        "Join",
        .. s_portableFunctions,
        .. s_random.Concat(s_clock).Concat(s_threads).Concat(s_platformMaths).Concat(s_cultures)
            .Select(it => it.Member == New ? it.Type.Split('.')[^1] : it.Member),
    ];

    /// <summary>Whether it is a member that <see cref="PlayRandom"/> has a replacement for.</summary>
    public static bool IsSharedRandom(ISymbol member) => s_random.Contains(KeyOf(member));

    /// <summary>Whether it is LINQ's <c>Shuffle</c>, which draws from <c>Random.Shared</c>.</summary>
    public static bool IsShuffle(ISymbol member) => KeyOf(member) == ("System.Linq.Enumerable", "Shuffle");

    public static bool IsNewLine(ISymbol member) => KeyOf(member) == ("System.Environment", "NewLine");

    public static bool IsAppendLine(ISymbol member) => KeyOf(member) == ("System.Text.StringBuilder", "AppendLine");

    /// <summary>Whether it joins paths with the platform's separator.</summary>
    public static bool JoinsPaths(ISymbol member) => KeyOf(member) is ("System.IO.Path", "Combine" or "Join");

    /// <summary>Whether it is the constructor of <c>Random</c> that takes no seed.</summary>
    public static bool IsUnseededRandom(ISymbol? member) =>
        member is IMethodSymbol { Parameters: [] } && KeyOf(member) == ("System.Random", New);

    /// <summary>Whether it has the name of a function of <see cref="PortableMath{T}"/>, and is .NET's own.</summary>
    public static bool IsNumberFunction(ISymbol member) =>
        member is IMethodSymbol { IsStatic: true } && s_portableFunctions.Contains(member.Name)
        && KeyOf(member).Type is "System.Math" or "System.MathF" or "System.Single" or "System.Double" or "System.Half"
            or "System.Numerics.ITrigonometricFunctions`1" or "System.Numerics.IHyperbolicFunctions`1"
            or "System.Numerics.IExponentialFunctions`1" or "System.Numerics.ILogarithmicFunctions`1"
            or "System.Numerics.IPowerFunctions`1" or "System.Numerics.IRootFunctions`1"
            or "System.Numerics.IFloatingPointIeee754`1";

    /// <summary>The warning for a member that has no replacement, or null if the member is harmless.</summary>
    public static DiagnosticDescriptor? WarningFor(ISymbol member) => KeyOf(member) switch
    {
        var key when s_clock.Contains(key) => Warnings.WallClock,
        var key when s_threads.Contains(key) => Warnings.Threads,
        var key when s_platformMaths.Contains(key) => Warnings.PlatformMaths,
        var key when s_cultures.Contains(key) => Warnings.NamedCulture,
        _ => null,
    };

    /// <summary>How a message names a member, as in <c>DateTime.Now</c> or <c>new Thread</c>.</summary>
    public static string Describe(ISymbol member) =>
        member.Name == New ? $"new {member.ContainingType.Name}" : $"{member.ContainingType.Name}.{member.Name}";

    /// <summary>
    /// Reports an operation of a system that draws from the play's one generator. Batches run in parallel, so the
    /// order of their draws would depend on timing.
    /// </summary>
    public static void CheckSystem(
        IMethodSymbol system, IOperation operation, ISymbol? member, List<Diagnostic> diagnostics)
    {
        if (member is not null
            && (IsSharedRandom(member) || IsShuffle(member) || IsUnseededRandom(FirstWrittenConstructor(member))))
        {
            Location location = operation.Syntax.GetLocation();
            diagnostics.Add(Diagnostic.Create(Warnings.RandomInSystem, location, system.Name, Describe(member)));
        }
    }

    /// <summary>Follows the constructors that C# supplies, each of which only calls its base class's.</summary>
    private static ISymbol? FirstWrittenConstructor(ISymbol? member) =>
        member is IMethodSymbol { Name: New, IsImplicitlyDeclared: true, ContainingType.BaseType: { } parent }
            ? FirstWrittenConstructor(parent.InstanceConstructors.FirstOrDefault(it => it.Parameters is []))
            : member;

    private static (string Type, string Member) KeyOf(ISymbol member) =>
        (member.ContainingType?.FullName() ?? "", member.Name);

    private static IEnumerable<(string, string)> Members(string type, params string[] names) =>
        names.Select(name => (type, name));
}
