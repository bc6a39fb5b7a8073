//! Keys, buttons and axes, by name and number.

use filbert_ecs::Reflect;

macro_rules! buttons {
    ($(#[$doc:meta])* $Type:ident { $($(#[$variant_doc:meta])* $name:ident = $code:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect)]
        #[repr(u16)]
        #[non_exhaustive]
        #[allow(missing_docs)]
        pub enum $Type {
            $($(#[$variant_doc])* $name = $code,)*
        }

        impl Default for $Type {
            fn default() -> Self {
                Self::ALL[0]
            }
        }

        impl $Type {
            /// Every variant, in order of its code.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// Its numeric code. Keys and mouse buttons have GLFW's codes.
            pub const fn code(self) -> u16 {
                self as u16
            }

            /// The variant with this code.
            pub fn from_code(code: u16) -> Option<Self> {
                Self::ALL.iter().copied().find(|button| button.code() == code)
            }

            /// The variant's name, such as `Space`.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$name => stringify!($name),)*
                }
            }

            /// The variant with this name, in any letter case.
            pub fn from_name(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|button| button.name().eq_ignore_ascii_case(name))
            }
        }
    };
}

buttons! {
    /// A key, by its place on a US keyboard. `D0` to `D9` are the digits, and `KP` is the keypad.
    Key {
        Space = 32, Apostrophe = 39, Comma = 44, Minus = 45, Period = 46, Slash = 47,
        D0 = 48, D1 = 49, D2 = 50, D3 = 51, D4 = 52, D5 = 53, D6 = 54, D7 = 55, D8 = 56, D9 = 57,
        Semicolon = 59, Equal = 61, A = 65, B = 66, C = 67, D = 68, E = 69, F = 70, G = 71,
        H = 72, I = 73, J = 74, K = 75, L = 76, M = 77, N = 78, O = 79, P = 80, Q = 81, R = 82,
        S = 83, T = 84, U = 85, V = 86, W = 87, X = 88, Y = 89, Z = 90, LeftBracket = 91,
        Backslash = 92, RightBracket = 93, GraveAccent = 96, World1 = 161, World2 = 162,
        Escape = 256, Enter = 257, Tab = 258, Backspace = 259, Insert = 260, Delete = 261,
        Right = 262, Left = 263, Down = 264, Up = 265, PageUp = 266, PageDown = 267,
        Home = 268, End = 269, CapsLock = 280, ScrollLock = 281, NumLock = 282,
        PrintScreen = 283, Pause = 284, F1 = 290, F2 = 291, F3 = 292, F4 = 293, F5 = 294,
        F6 = 295, F7 = 296, F8 = 297, F9 = 298, F10 = 299, F11 = 300, F12 = 301, F13 = 302,
        F14 = 303, F15 = 304, F16 = 305, F17 = 306, F18 = 307, F19 = 308, F20 = 309,
        F21 = 310, F22 = 311, F23 = 312, F24 = 313, F25 = 314, KP0 = 320, KP1 = 321,
        KP2 = 322, KP3 = 323, KP4 = 324, KP5 = 325, KP6 = 326, KP7 = 327, KP8 = 328,
        KP9 = 329, KPDecimal = 330, KPDivide = 331, KPMultiply = 332, KPSubtract = 333,
        KPAdd = 334, KPEnter = 335, KPEqual = 336, LeftShift = 340, LeftControl = 341,
        LeftAlt = 342, LeftSuper = 343, RightShift = 344, RightControl = 345,
        RightAlt = 346, RightSuper = 347, Menu = 348,
    }
}

buttons! {
    /// A button of the mouse.
    MouseButton { Left = 0, Right = 1, Middle = 2, Back = 3, Forward = 4, }
}

buttons! {
    /// A button of a gamepad. A stick pushed one way, or a trigger, counts as a button too.
    GamepadButton {
        /// The bottom face button: A on an Xbox pad, and the cross on a PlayStation pad.
        South = 400,
        /// The right face button.
        East = 401,
        /// The left face button.
        West = 402,
        /// The top face button.
        North = 403,
        /// The left shoulder button.
        LeftBumper = 404,
        /// The right shoulder button.
        RightBumper = 405,
        /// The Select, Back or Share button.
        Select = 406,
        /// The Start or Options button.
        Start = 407,
        /// The button with the maker's logo.
        Guide = 408,
        /// Pressing the left stick in.
        LeftStick = 409,
        /// Pressing the right stick in.
        RightStick = 410,
        /// Up on the directional pad.
        Up = 411,
        /// Right on the directional pad.
        Right = 412,
        /// Down on the directional pad.
        Down = 413,
        /// Left on the directional pad.
        Left = 414,
        /// Pushing the left stick right.
        LeftStickRight = 415,
        /// Pushing the left stick left.
        LeftStickLeft = 416,
        /// Pushing the left stick up.
        LeftStickUp = 417,
        /// Pushing the left stick down.
        LeftStickDown = 418,
        /// Pushing the right stick right.
        RightStickRight = 419,
        /// Pushing the right stick left.
        RightStickLeft = 420,
        /// Pushing the right stick up.
        RightStickUp = 421,
        /// Pushing the right stick down.
        RightStickDown = 422,
        /// Pulling the left trigger.
        LeftTrigger = 423,
        /// Pulling the right trigger.
        RightTrigger = 424,
    }
}

buttons! {
    /// A stick's axis, from -1 to 1 with right and up positive, or a trigger, from 0 to 1.
    GamepadAxis {
        /// The horizontal position of the left stick.
        LeftX = 0,
        /// The vertical position of the left stick.
        LeftY = 1,
        /// The horizontal position of the right stick.
        RightX = 2,
        /// The vertical position of the right stick.
        RightY = 3,
        /// How far the left trigger is pulled.
        LeftTrigger = 4,
        /// How far the right trigger is pulled.
        RightTrigger = 5,
    }
}

impl GamepadAxis {
    /// The buttons that this axis presses, each with the sign of its direction.
    pub(super) fn buttons(self) -> &'static [(GamepadButton, f32)] {
        use GamepadButton::*;
        match self {
            Self::LeftX => &[(LeftStickRight, 1.0), (LeftStickLeft, -1.0)],
            Self::LeftY => &[(LeftStickUp, 1.0), (LeftStickDown, -1.0)],
            Self::RightX => &[(RightStickRight, 1.0), (RightStickLeft, -1.0)],
            Self::RightY => &[(RightStickUp, 1.0), (RightStickDown, -1.0)],
            Self::LeftTrigger => &[(LeftTrigger, 1.0)],
            Self::RightTrigger => &[(RightTrigger, 1.0)],
        }
    }
}

/// A key, a button of the mouse or a gamepad, or an [action](crate::Input::action). Their codes do
/// not overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Button(pub(crate) u16);

impl From<Key> for Button {
    fn from(key: Key) -> Self {
        Self(key.code())
    }
}

impl From<MouseButton> for Button {
    fn from(button: MouseButton) -> Self {
        Self(button.code())
    }
}

impl From<GamepadButton> for Button {
    fn from(button: GamepadButton) -> Self {
        Self(button.code())
    }
}
