//! The `filbert` command.

fn main() -> std::process::ExitCode {
    filbert_editor::command_main()
}
