//! The input part of the C# API: the hand-written `Input` classes, and enums that are generated
//! from [`Key`] and [`MouseButton`], so that the list of keys exists only once.

use filbert_scene::script_api::CSharpSource;

use crate::{Key, MouseButton};

inventory::submit! {
    CSharpSource {
        path: "Input/Input.cs",
        types: &["Input"],
        text: || include_str!("../dotnet/Input.cs").into(),
    }
}

inventory::submit! {
    CSharpSource {
        path: "Input/SystemInput.cs",
        types: &["SystemInput"],
        text: || include_str!("../dotnet/SystemInput.cs").into(),
    }
}

inventory::submit! {
    CSharpSource { path: "Input/Buttons.cs", types: &["KeyCode", "MouseButton"], text: enums }
}

fn enums() -> String {
    let keys = Key::ALL.iter().map(|&key| member(key.name(), key.code(), &describe(key)));
    let key_code = declare(
        "KeyCode",
        "A key, named after its place on a US keyboard. The numbers are GLFW's.",
        &String::from_iter(keys),
    );
    let buttons = MouseButton::ALL
        .iter()
        .map(|it| member(it.name(), it.code(), &format!("The {} button.", words(it.name()))));
    let mouse_button = declare("MouseButton", "A mouse button.", &String::from_iter(buttons));
    // C# can't give an enum a second name, so Hazel's scripts get a copy.
    format!(
        "namespace Filbert\n{{\n{key_code}{mouse_button}}}\n\nnamespace Hazel\n{{\n{key_code}}}\n"
    )
}

fn declare(name: &str, summary: &str, members: &str) -> String {
    format!("/// <summary>{summary}</summary>\npublic enum {name}\n{{\n{members}}}\n")
}

fn member(name: &str, code: u16, summary: &str) -> String {
    format!("    /// <summary>{summary}</summary>\n    {name} = {code},\n")
}

fn describe(key: Key) -> String {
    let name = key.name();
    match key {
        _ if (Key::D0..=Key::D9).contains(&key) => {
            format!("The {} key on the row of digits.", &name[1..])
        }
        _ if (Key::KP0..=Key::KPEqual).contains(&key) => {
            format!("The {} key on the keypad.", words(&name[2..]))
        }
        Key::Left | Key::Right | Key::Up | Key::Down => format!("The {} arrow key.", words(name)),
        Key::World1 | Key::World2 => "A key that US keyboards don't have.".into(),
        _ if name.contains(char::is_lowercase) => format!("The {} key.", words(name)),
        _ => format!("The {name} key."),
    }
}

/// Turns `PageUp` into `page up`.
fn words(name: &str) -> String {
    let mut words = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && !words.is_empty() {
            words.push(' ');
        }
        words.push(letter.to_ascii_lowercase());
    }
    words
}
