//! `filbert-player`: what `filbert export` ships as a game.
//!
//! It is in the editor's package so that installing the command installs it too. It must name
//! nothing of `filbert_editor`, or it would link imgui.

fn main() -> std::process::ExitCode {
    filbert::run::player_main()
}
