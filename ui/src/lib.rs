//! A game's menus and HUDs: elements, flexbox layout, focus and clicks.
//!
//! An element is an entity with a [`UiNode`], and its children in the hierarchy are laid out inside
//! it. Layout and clicks need no GPU; `filbert-render` draws the result.
//!
//! ```
//! use filbert_ecs::prelude::*;
//! use filbert_input::{Input, InputEvent, Key};
//! use filbert_ui::{UiButton, UiClick, UiLabel};
//!
//! let (mut world, mut schedule) = (World::new(), Schedule::new());
//! filbert_scene::install(&mut world, &mut schedule);
//! filbert_input::install(&mut world, &mut schedule);
//! filbert_ui::install(&mut world, &mut schedule);
//!
//! let button = UiButton { autofocus: true, ..Default::default() };
//! let play = world.spawn((button, UiLabel::new("Play")));
//!
//! let input = world.resource_mut::<Input>().unwrap();
//! input.apply(InputEvent::KeyDown(Key::Enter));
//! input.apply(InputEvent::KeyUp(Key::Enter));
//! schedule.run(&mut world).unwrap();
//! assert_eq!(world.events::<UiClick>()[0].button, play);
//! ```
//!
//! | Module | Holds |
//! |---|---|
//! | `node`, `widgets` | The components: [`UiNode`], panels, images, labels and buttons |
//! | `measure`, `flex` | The sizes of labels and images, and flexbox for one tree |
//! | `layout` | [`UiLayout`], which holds every visible element's rectangle |
//! | `targets`, `navigate` | Which button the pointer hits, and which one an arrow key moves to |
//! | `focus` | The [`Ui`] resource, and the system that sends [`UiClick`]s |
//! | `bindings` | The functions that scripts call, and their callbacks |

mod bindings;
mod flex;
mod focus;
mod layout;
mod measure;
mod navigate;
mod node;
mod targets;
mod widgets;

use filbert_ecs::prelude::*;
use filbert_scene::script_api::ScriptApi;

pub use focus::{Ui, UiClick, UiFocus, UpdateUi};
pub use layout::{UiComputedNode, UiElements, UiLayout, UiRect};
pub use measure::UiMeasurer;
pub use node::{UiAlign, UiAnchor, UiCanvas, UiDirection, UiJustify, UiNode};
pub use widgets::{UiButton, UiImage, UiLabel, UiPanel};

/// Adds the UI's components, the system that handles focus and clicks, and its script bindings.
/// Install `filbert-input` first.
pub fn install(world: &mut World, schedule: &mut Schedule) {
    /// Registers a component that adds a [`UiNode`] to its entity.
    fn register<T: Reflect>(world: &mut World) {
        world.register::<T>();
        world.require::<T, _>(UiNode::default());
    }
    world.register::<UiNode>();
    register::<UiCanvas>(world);
    register::<UiPanel>(world);
    register::<UiImage>(world);
    register::<UiLabel>(world);
    register::<UiButton>(world);
    world.register_state::<UiClick>();
    world.register_state::<UiFocus>();
    world.register_state::<Ui>();
    world.insert_resource(Ui::default());
    layout::install(world);
    schedule.add(Stage::PreUpdate, focus::update_ui.named("update UI").label(UpdateUi));
    bindings::add(ScriptApi::of(world), schedule);
}
