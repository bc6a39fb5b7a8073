// Input for systems. src/csharp.rs adds this file to Filbert.dll, and the registry adds actions and gamepads to it.

using Filbert.Hosting;
using static Filbert.Input;

namespace Filbert;

/// <summary>The keyboard, the mouse, gamepads and actions, as a parameter of a system.</summary>
[SystemParameter]
public readonly struct SystemInput
{
    /// <summary>The mouse's position in pixels, from the top left of the screen.</summary>
    public Vector2 MousePosition => Call.InSystem.Send("Input.Cursor"u8).Get<Vector2>();

    /// <summary>How far the mouse wheel has turned since the last frame, in lines.</summary>
    public Vector2 Scroll => Call.InSystem.Send("Input.Scroll"u8).Get<Vector2>();

    /// <summary>Whether the key is held down.</summary>
    public bool IsKeyDown(KeyCode key) => StateOf(key).HasFlag(KeyState.Down);

    /// <summary>Whether the key was pressed in this frame or fixed step.</summary>
    public bool WasKeyPressed(KeyCode key) => StateOf(key).HasFlag(KeyState.Pressed);

    /// <summary>Whether the key was released in this frame or fixed step.</summary>
    public bool WasKeyReleased(KeyCode key) => StateOf(key).HasFlag(KeyState.Released);

    /// <summary>Returns -1 or 1 while exactly one of the two keys is held down, and otherwise 0.</summary>
    public float Axis(KeyCode negative, KeyCode positive) =>
        (IsKeyDown(positive) ? 1 : 0) - (IsKeyDown(negative) ? 1 : 0);

    /// <summary>Whether the mouse button is held down.</summary>
    public bool IsMouseDown(MouseButton button) => StateOf(button).HasFlag(KeyState.Down);

    /// <summary>Whether the mouse button was pressed in this frame or fixed step.</summary>
    public bool WasMousePressed(MouseButton button) => StateOf(button).HasFlag(KeyState.Pressed);

    /// <summary>Whether the mouse button was released in this frame or fixed step.</summary>
    public bool WasMouseReleased(MouseButton button) => StateOf(button).HasFlag(KeyState.Released);

    private static KeyState StateOf(KeyCode key) => Call.InSystem.Put((ushort)key).Send("Input.Key"u8).Get<KeyState>();

    private static KeyState StateOf(MouseButton button) =>
        Call.InSystem.Put((ushort)button).Send("Input.Button"u8).Get<KeyState>();
}
