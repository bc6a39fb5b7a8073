//! `filbert edit`, and the `main` of a game's own editor.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, Parser};
use filbert::jobs::Pool;
use filbert::render::Gpu;
use filbert::{Engine, Error, Size};

use crate::{ConsoleLogger, Editor, Offscreen, Sample, run_in_window};

#[derive(Args)]
pub(super) struct EditArgs {
    /// A project (its folder or its file) or a scene, Filbert's or Hazel's
    path: Option<PathBuf>,

    /// Open your copy of a built-in sample, which is made on first use
    #[arg(long, value_name = "NAME", conflicts_with = "path")]
    sample: Option<Sample>,

    /// Draw the whole editor with no window, save the picture and exit
    #[arg(long, value_name = "F.png", value_parser = filbert::run::png_path_parser())]
    screenshot: Option<PathBuf>,

    /// The size of the window or the picture, in pixels
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,

    /// Threads in all, the main one included [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

/// Opens the editor, with this game's components.
#[derive(Parser)]
struct GamesEditor {
    #[command(flatten)]
    edit: EditArgs,

    /// Write a reference of the C# API, with this game's components and functions, and exit
    #[arg(long, value_name = "DIR")]
    api_docs: Option<PathBuf>,
}

/// The `main` of a game's own editor. It opens `project`, with the flags of `filbert edit` taken
/// from the command line. `extend` adds the game's plugins, and `prepare` its panels and tools.
pub fn main(
    project: impl AsRef<Path>,
    extend: impl FnOnce(Engine) -> Engine,
    prepare: impl FnMut(&mut Editor),
) -> ExitCode {
    filbert::quiet_drivers();
    let GamesEditor { edit: mut args, api_docs } = GamesEditor::parse();
    if let Some(folder) = api_docs {
        filbert::StderrLogger::install();
        return super::finish(extend(Engine::new(Pool::new(1))).write_api_docs(&folder));
    }
    args.path.get_or_insert_with(|| project.as_ref().to_owned());
    super::finish(edit(args, extend, prepare))
}

pub(super) fn edit(
    args: EditArgs,
    extend: impl FnOnce(Engine) -> Engine,
    mut prepare: impl FnMut(&mut Editor),
) -> Result<(), Error> {
    ConsoleLogger::install();
    let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
    let engine = extend(Engine::new(Pool::new(args.threads.map_or_else(cores, usize::from))));
    let path = args.sample.map(Sample::unpack_for_editing).transpose()?.or(args.path);
    if let Some(path) = path.as_deref().filter(|path| !path.exists()) {
        // Report a mistyped path before any error about the window or the GPU.
        filbert::assets::open(path)?;
    }
    let mut open = |editor: &mut Editor| {
        prepare(editor);
        path.as_deref().map_or(Ok(()), |path| editor.open(path))
    };
    let Some(picture) = args.screenshot else {
        let result = run_in_window(engine, args.size, open);
        if let (Err(Error::NoDisplay(_)), Some(path)) = (&result, &path) {
            // As in `filbert run`, an error in the file is reported in preference to this one.
            filbert::assets::open(path)?;
        }
        return result;
    };
    let mut offscreen = Offscreen::new(engine, &Gpu::new()?, args.size.unwrap_or_default())?;
    open(&mut offscreen.editor)?;
    offscreen.settle()?;
    // A missing texture is found only by drawing, and the console shows it a frame later.
    offscreen.picture()?;
    offscreen.settle()?;
    Ok(offscreen.picture()?.save_png(&picture)?)
}
