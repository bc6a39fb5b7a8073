//! Lays out a menu, and answers its buttons. The mouse, the keyboard and a gamepad all work.
//!
//! `cargo run --example ui`

use std::process::ExitCode;

use filbert::prelude::*;
use filbert::scene::HierarchyError;

fn main() -> ExitCode {
    let project = concat!(env!("CARGO_MANIFEST_DIR"), "/project");
    filbert::run::main(project, |engine| engine.with_plugin(install))
}

fn install(world: &mut World, schedule: &mut Schedule) {
    world.register::<MenuButton>();
    world.register::<Coins>();
    schedule.add(Stage::Start, set_up).add(Stage::Update, answer_clicks);
}

/// What a button does.
#[derive(Clone, Default, Reflect)]
enum MenuButton {
    #[default]
    AddCoin,
    Quit,
}

/// The number that a label shows.
#[derive(Clone, Default, Reflect)]
struct Coins(u32);

fn set_up(world: &mut World) -> Result<(), HierarchyError> {
    // The UI needs no camera. This one only gives the background its colour.
    world.spawn((Transform::default(), Camera::default()));

    // A node lays out its children in a column. The screen is 1280 by 720 UI units.
    let menu = world.spawn((
        UiNode {
            anchor: UiAnchor::Center,
            padding: Vec2::splat(40.0),
            gap: 20.0,
            ..UiNode::default()
        },
        UiPanel { color: Color::rgb(0.16, 0.18, 0.28), corner_radius: 20.0, ..UiPanel::default() },
    ));

    let label = UiLabel { size: 56.0, ..UiLabel::new("Coins: 0") };
    let title = world.spawn((Name::new("Title"), label, Coins(0)));
    world.set_parent(title, Some(menu), Keep::Local)?;

    for (text, action) in [("Add a coin", MenuButton::AddCoin), ("Quit", MenuButton::Quit)] {
        let button = world.spawn((
            UiNode { size: Vec2::new(320.0, 64.0), ..UiNode::default() },
            UiPanel {
                color: Color::rgb(0.16, 0.5, 0.34),
                corner_radius: 10.0,
                ..UiPanel::default()
            },
            UiLabel::new(text),
            // The first button starts with the focus, so Enter clicks it.
            UiButton { autofocus: matches!(action, MenuButton::AddCoin), ..UiButton::default() },
            action,
        ));
        world.set_parent(button, Some(menu), Keep::Local)?;
    }
    Ok(())
}

fn answer_clicks(
    clicks: EventReader<UiClick>,
    buttons: Query<&MenuButton>,
    mut counters: Query<(&mut Coins, &mut UiLabel)>,
    mut director: ResMut<Director>,
) {
    for button in clicks.iter().filter_map(|click| buttons.get(click.button)) {
        match button {
            MenuButton::AddCoin => counters.iter_mut().for_each(|(coins, label)| {
                coins.0 += 1;
                label.text = format!("Coins: {}", coins.0);
            }),
            MenuButton::Quit => director.quit(),
        }
    }
}
