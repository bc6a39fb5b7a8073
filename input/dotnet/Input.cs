// The keyboard and the mouse. src/csharp.rs adds this file to Filbert.dll, and generates KeyCode and MouseButton.

using System;
using Filbert.Hosting;

namespace Filbert
{
    /// <summary>The keyboard and the mouse. In <c>OnFixedUpdate</c>, each press is seen in exactly one step.</summary>
    public static unsafe class Input
    {
        /// <summary>The bits that <c>state_bits</c> in src/bindings.rs returns.</summary>
        [Flags]
        internal enum KeyState : byte { Down = 1, Pressed = 2, Released = 4 }

        /// <summary>The mouse's position in pixels, from the top left of the screen.</summary>
        public static Vector2 MousePosition => Call.New.Send("Input.Cursor"u8).Get<Vector2>();

        /// <summary>How far the mouse wheel has turned since the last frame, in lines.</summary>
        public static Vector2 Scroll => Call.New.Send("Input.Scroll"u8).Get<Vector2>();

        /// <summary>Whether the key is held down.</summary>
        public static bool IsKeyDown(KeyCode key) => Has(key, KeyState.Down);

        /// <summary>Whether the key was pressed since the last frame.</summary>
        public static bool WasKeyPressed(KeyCode key) => Has(key, KeyState.Pressed);

        /// <summary>Whether the key was released since the last frame.</summary>
        public static bool WasKeyReleased(KeyCode key) => Has(key, KeyState.Released);

        /// <summary>Returns -1 or 1 while exactly one of the two keys is held down, and otherwise 0.</summary>
        public static float Axis(KeyCode negative, KeyCode positive) =>
            (IsKeyDown(positive) ? 1 : 0) - (IsKeyDown(negative) ? 1 : 0);

        /// <summary>Whether the mouse button is held down.</summary>
        public static bool IsMouseDown(MouseButton button) => Has(button, KeyState.Down);

        /// <summary>Whether the mouse button was pressed since the last frame.</summary>
        public static bool WasMousePressed(MouseButton button) => Has(button, KeyState.Pressed);

        /// <summary>Whether the mouse button was released since the last frame.</summary>
        public static bool WasMouseReleased(MouseButton button) => Has(button, KeyState.Released);

        private static bool Has(MouseButton button, KeyState state) =>
            (Call.New.Put((ushort)button).Send("Input.Button"u8).Get<KeyState>() & state) != 0;

        // Scripts read keys so often that their states come with the frame, instead of through a call.
        private static bool Has(KeyCode key, KeyState state) =>
            (uint)key < Frame.KeyCount && ((KeyState)Session.Required.Frame->Keys[(int)key] & state) != 0;
    }
}

namespace Hazel
{
    /// <summary>The keyboard, as Hazel's scripts use it. <see cref="Filbert.Input"/> has more.</summary>
    public static class Input
    {
        /// <summary>Whether the key is held down.</summary>
        public static bool IsKeyDown(KeyCode keycode) => Filbert.Input.IsKeyDown((Filbert.KeyCode)keycode);
    }
}
