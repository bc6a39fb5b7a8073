//! The editor, with the game's components. `cargo editor` opens it.

mod game;

fn main() -> std::process::ExitCode {
    filbert_editor::main(
        env!("CARGO_MANIFEST_DIR"),
        |engine| engine.with_plugin(game::install),
        // Panels and tools of your own are added here.
        |_editor| {},
    )
}
