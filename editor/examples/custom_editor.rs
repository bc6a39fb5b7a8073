//! A game's own editor, with a component, a panel and a viewport tool of its own.
//!
//! `cargo run -p filbert-editor --example custom_editor -- PROJECT`

use filbert::prelude::*;
use filbert_editor::{
    Editor, Edits, Gui, Icon, Panel, Place, Position, SceneView, Selection, Session, Stroke, Tool,
    component,
};

/// Something to collect. Registering it is all that the inspector, files and undo need.
#[derive(Clone, Default, Reflect)]
pub struct Coin {
    /// What it adds to the score.
    pub worth: u32,
}

const TREASURY: Panel = Panel::new("Treasury", Place::BottomRight);
const SCATTER: Tool = Tool::new("Scatter coins", Icon::Coins).with_key(Key::B);
const YELLOW: [f32; 4] = [1.0, 0.85, 0.2, 1.0];

/// A panel is a system that reads the scene, and queues edits.
fn treasury(
    ui: NonSendMut<Gui>,
    session: NonSend<Session>,
    selection: Res<Selection>,
    mut edits: ResMut<Edits>,
) {
    let Some(world) = session.document().map(|open| open.world()) else { return };
    let Some(_window) = ui.panel(TREASURY.title()) else { return };
    let total: u64 = world.iter::<&Coin>().map(|coin| u64::from(coin.worth)).sum();
    ui.text(format!("The level's coins are worth {total}."));
    if ui.button("Double the selected coins") {
        for (id, entity) in selection.entities(world) {
            if let Some(coin) = world.get::<Coin>(entity) {
                edits.insert(world, id, &Coin { worth: coin.worth.saturating_mul(2) });
            }
        }
    }
    ui.mark("double");
}

/// A tool is a system too. This one puts a coin in each empty cell that a drag crosses, as one undo
/// step.
fn scatter(
    ui: NonSendMut<Gui>,
    session: NonSend<Session>,
    view: Res<SceneView>,
    mut edits: ResMut<Edits>,
) {
    let (Some(document), Some(canvas)) = (session.document(), view.canvas(&ui)) else { return };
    let Some(pointer) = canvas.pointer_on(Default::default()) else { return };
    let (world, cell) = (document.world(), pointer.round().extend(0.0));
    if canvas.is_hovered() {
        let corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)];
        canvas.polygon(&corners.map(|(x, y)| cell + Vec3::new(x, y, 0.0)), YELLOW, 1.5);
    }
    let is_taken = || world.iter::<(&Coin, &Transform)>().any(|(_, at)| at.translation == cell);
    if matches!(canvas.stroke(), Some(Stroke::Began | Stroke::Held)) && !is_taken() {
        let components = vec![
            component(&Name::new("Coin"), world),
            component(&Transform::from_translation(cell), world),
            component(&Circle { color: Color::rgb(1.0, 0.85, 0.2), ..Circle::default() }, world),
            component(&Coin { worth: 1 }, world),
        ];
        edits.spawn(components, Position::default());
        edits.describe("scatter coins");
    }
}

/// Registers the game's components. The game's player calls this too.
pub fn install(world: &mut World, _: &mut Schedule) {
    world.register::<Coin>();
}

/// Adds the panel and the tool, which only the editor has.
pub fn extend(editor: &mut Editor) {
    editor.add_panel(TREASURY, treasury).add_tool(SCATTER, scatter);
}

fn main() -> Result<(), filbert::Error> {
    filbert_editor::ConsoleLogger::install();
    let project = std::env::args_os().nth(1);
    let engine = Engine::new(Pool::new(4)).with_plugin(install);
    filbert_editor::run_in_window(engine, None, |editor| {
        extend(editor);
        project.as_ref().map_or(Ok(()), |path| editor.open(path.as_ref()))
    })
}
