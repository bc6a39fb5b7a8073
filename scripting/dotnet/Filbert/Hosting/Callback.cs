// The life-cycle methods of a script. The host, the compiler's warnings and the API reference all use this list.

namespace Filbert.Hosting;

/// <summary>
/// Each member is named after its method, and its summary appears in the API reference. Rust passes the last three by
/// number, so they must match <c>StageCallback</c> in src/host/abi.rs.
/// </summary>
internal enum Callback
{
    /// <summary>Called once, after all of the new scripts have their saved values.</summary>
    OnCreate,

    /// <summary>Called once, after every new script's <c>OnCreate</c> and before any other callback.</summary>
    OnStart,

    /// <summary>Called when the entity or the script is removed, the scene is switched, or play stops.</summary>
    OnDestroy,

    /// <summary>Called in each fixed step, before physics. <c>delta</c> is the step's duration.</summary>
    OnFixedUpdate,

    /// <summary>Called each frame, after the fixed steps and timers. <c>delta</c> is the frame's duration.</summary>
    OnUpdate,

    /// <summary>
    /// Called each frame, after every script's <c>OnUpdate</c> and before world transforms are computed.
    /// <c>delta</c> is the frame's duration.
    /// </summary>
    OnLateUpdate,
}

internal static class CallbackParameters
{
    /// <summary>Whether the method takes a duration in seconds. The others take nothing.</summary>
    public static bool TakesTime(this Callback callback) => callback >= Callback.OnFixedUpdate;

    /// <summary>The method's parameter list, as a script writes it.</summary>
    public static string Parameters(this Callback callback) => callback.TakesTime() ? "float delta" : "";
}
