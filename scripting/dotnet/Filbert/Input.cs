// The keyboard and the mouse.

using Filbert.Hosting;

namespace Filbert;

/// <summary>The keyboard and the mouse. In <c>OnFixedUpdate</c>, each press is seen in exactly one step.</summary>
public static unsafe class Input
{
    /// <summary>The pixel that the mouse points at, from the top left.</summary>
    public static Vector2 MousePosition => Call.New.Send("Input.Cursor"u8).Get<Vector2>();

    /// <summary>The lines that the wheel has turned since the last frame.</summary>
    public static Vector2 Scroll => Call.New.Send("Input.Scroll"u8).Get<Vector2>();

    /// <summary>Whether the key is held.</summary>
    public static bool IsKeyDown(KeyCode key) => Has(key, KeyState.Down);

    /// <summary>Whether the key went down since the last frame.</summary>
    public static bool WasKeyPressed(KeyCode key) => Has(key, KeyState.Pressed);

    /// <summary>Whether the key came up since the last frame.</summary>
    public static bool WasKeyReleased(KeyCode key) => Has(key, KeyState.Released);

    /// <summary>-1 or 1 while just one of the keys is held, and otherwise 0.</summary>
    public static float Axis(KeyCode negative, KeyCode positive) =>
        (IsKeyDown(positive) ? 1 : 0) - (IsKeyDown(negative) ? 1 : 0);

    /// <summary>Whether the button is held.</summary>
    public static bool IsMouseDown(MouseButton button) => Has(button, KeyState.Down);

    /// <summary>Whether the button went down since the last frame.</summary>
    public static bool WasMousePressed(MouseButton button) => Has(button, KeyState.Pressed);

    /// <summary>Whether the button came up since the last frame.</summary>
    public static bool WasMouseReleased(MouseButton button) => Has(button, KeyState.Released);

    private static bool Has(MouseButton button, KeyState state) =>
        (Call.New.Put((ushort)button).Send("Input.Button"u8).Get<KeyState>() & state) != 0;

    private static bool Has(KeyCode key, KeyState state) =>
        (uint)key < Frame.KeyCount && ((KeyState)Session.Required.Frame->Keys[(int)key] & state) != 0;
}
