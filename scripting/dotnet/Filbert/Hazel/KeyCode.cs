// The keys' names again, since C# cannot give an enum a second name.

#pragma warning disable CS1591 // The names say it all.

namespace Hazel;

/// <summary>A key, by its place on a US keyboard, with GLFW's number. D is the digit row and KP the keypad.</summary>
public enum KeyCode
{
    Space = 32,
    Apostrophe = 39,
    Comma = 44, Minus, Period, Slash, D0, D1, D2, D3, D4, D5, D6, D7, D8, D9,
    Semicolon = 59,
    Equal = 61,
    A = 65, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S, T, U, V, W, X, Y, Z, LeftBracket, Backslash,
    RightBracket,
    GraveAccent = 96,
    World1 = 161, World2,
    Escape = 256, Enter, Tab, Backspace, Insert, Delete, Right, Left, Down, Up, PageUp, PageDown, Home, End,
    CapsLock = 280, ScrollLock, NumLock, PrintScreen, Pause,
    F1 = 290, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12, F13, F14, F15, F16, F17, F18, F19, F20, F21, F22,
    F23, F24, F25,
    KP0 = 320, KP1, KP2, KP3, KP4, KP5, KP6, KP7, KP8, KP9, KPDecimal, KPDivide, KPMultiply, KPSubtract,
    KPAdd, KPEnter, KPEqual,
    LeftShift = 340, LeftControl, LeftAlt, LeftSuper, RightShift, RightControl, RightAlt, RightSuper, Menu,
}
