//! The game. `cargo run` plays it, and takes the flags of `filbert run` after `--`.

mod game;

fn main() -> std::process::ExitCode {
    filbert::run::main(env!("CARGO_MANIFEST_DIR"), |engine| engine.with_plugin(game::install))
}
