//! `filbert-player`: what `filbert export` ships as a game.
//!
//! It is in the editor's package so that installing the command installs it too. It must name
//! nothing of `filbert_editor`, or it would link imgui.

/// `filbert` looks for this text in a player for another platform, to know that it is its own.
const MARK: &str = concat!("filbert-player of ", env!("FILBERT_SOURCE_HASH"));

fn main() -> std::process::ExitCode {
    std::hint::black_box(MARK);
    filbert::run::player_main()
}
