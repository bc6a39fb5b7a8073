//! Ready-made entities, for the Create menus.

use filbert::assets::SceneComponent;
use filbert::ecs::prelude::*;
use filbert::glam::{Vec2, Vec3};
use filbert::scene::{
    AmbientLight, Camera, Circle, Color, DirectionalLight, Mesh, MeshRenderer, Name,
    ParticleEmitter, PointLight, SpotLight, Sprite, StableId, Terrain, Text, TileLayer, Transform,
    UiAnchor, UiButton, UiImage, UiLabel, UiNode, UiPanel,
};
use lucide_icons::Icon;

use crate::edit::component;
use crate::{Document, Edits, Gui, Position, Selection};

type Preset = (&'static str, Icon, fn(&World) -> Option<SceneComponent>);

const PRESETS: &[Preset] = &[
    ("Empty", Icon::CircleDashed, |_| None),
    ("Sprite", Icon::Image, |world| Some(component(&Sprite::default(), world))),
    ("Circle", Icon::Circle, |world| Some(component(&Circle::default(), world))),
    ("Text", Icon::Type, |world| Some(component(&Text::new("Text"), world))),
    ("Particles", Icon::Sparkles, |world| Some(component(&ParticleEmitter::default(), world))),
    ("Cube", Icon::Box, |world| Some(mesh(Mesh::Cube, world))),
    ("Sphere", Icon::Globe, |world| Some(mesh(Mesh::Sphere, world))),
    ("Cylinder", Icon::Cylinder, |world| Some(mesh(Mesh::Cylinder, world))),
    ("Plane", Icon::Square, |world| Some(mesh(Mesh::Plane, world))),
    ("Point light", Icon::Lightbulb, |world| Some(component(&PointLight::default(), world))),
    ("Spot light", Icon::Spotlight, |world| Some(component(&SpotLight::default(), world))),
    ("Directional light", Icon::Sun, |world| Some(component(&DirectionalLight::default(), world))),
    ("Ambient light", Icon::CloudSun, |world| Some(component(&AmbientLight::default(), world))),
    ("Camera", Icon::Video, |world| Some(component(&Camera::default(), world))),
];

type Element = (&'static str, Icon, fn(&World, UiNode) -> Vec<SceneComponent>);

const ELEMENTS: &[Element] = &[
    ("UI panel", Icon::PanelTop, |world, node| {
        let node = UiNode { padding: Vec2::splat(32.0), gap: 16.0, ..node };
        let panel = UiPanel { color: Color::rgb(0.09, 0.1, 0.16), ..rounded_panel() };
        vec![component(&node, world), component(&panel, world)]
    }),
    ("UI image", Icon::Images, |world, node| {
        let node = UiNode { size: Vec2::splat(96.0), ..node };
        vec![component(&node, world), component(&UiImage::default(), world)]
    }),
    ("UI label", Icon::CaseSensitive, |world, node| {
        vec![component(&node, world), component(&UiLabel::new("Label"), world)]
    }),
    ("UI button", Icon::MousePointerClick, |world, node| {
        vec![
            component(&UiNode { size: Vec2::new(240.0, 56.0), ..node }, world),
            component(&rounded_panel(), world),
            component(&UiLabel::new("Button"), world),
            component(&UiButton::default(), world),
        ]
    }),
];

fn rounded_panel() -> UiPanel {
    UiPanel { corner_radius: 10.0, ..UiPanel::default() }
}

fn mesh(mesh: Mesh, world: &World) -> SceneComponent {
    component(&MeshRenderer { mesh, ..MeshRenderer::default() }, world)
}

/// Draws the items of a Create menu. The new entity becomes a child of `parent`, and is selected.
pub(super) fn menu(
    ui: &Gui,
    document: &Document,
    parent: Option<StableId>,
    edits: &mut Edits,
    selection: &mut Selection,
) {
    ui.close_on_escape();
    ui.dummy([150.0, 0.0]);
    for (index, (name, icon, make)) in PRESETS.iter().copied().enumerate() {
        if ui.row(index, Some(icon), name, false) {
            let world = document.world();
            let mut components = basics(name, Vec3::ZERO, Vec3::ONE, world);
            components.extend(make(world));
            selection.set(Some(edits.spawn(components, Position { parent, index: None })));
        }
    }
    ui.separator();
    for (index, (name, icon, make)) in (PRESETS.len()..).zip(ELEMENTS.iter().copied()) {
        if ui.row(index, Some(icon), name, false) {
            let world = document.world();
            let above = parent.and_then(|id| crate::selection::find(world, id));
            let is_inner = above.is_some_and(|above| world.has::<UiNode>(above));
            let anchor = if is_inner { UiAnchor::Flow } else { UiAnchor::Center };
            let mut components = vec![component(&Name(name.to_owned()), world)];
            components.extend(make(world, UiNode { anchor, ..UiNode::default() }));
            selection.set(Some(edits.spawn(components, Position { parent, index: None })));
        }
    }
}

/// The name and transform that every new entity has.
pub(super) fn basics(
    name: &str,
    translation: Vec3,
    scale: Vec3,
    world: &World,
) -> Vec<SceneComponent> {
    let transform = Transform { translation, scale, ..Transform::default() };
    vec![component(&Name(name.to_owned()), world), component(&transform, world)]
}

/// The icon of an entity's most distinctive component.
pub(super) fn icon_of(world: &World, entity: Entity) -> Icon {
    let icons = [
        (world.has::<Camera>(entity), Icon::Video),
        (world.has::<PointLight>(entity), Icon::Lightbulb),
        (world.has::<SpotLight>(entity), Icon::Spotlight),
        (world.has::<DirectionalLight>(entity), Icon::Sun),
        (world.has::<AmbientLight>(entity), Icon::CloudSun),
        (world.has::<Text>(entity), Icon::Type),
        (world.has::<ParticleEmitter>(entity), Icon::Sparkles),
        (world.has::<MeshRenderer>(entity), Icon::Box),
        (world.has::<TileLayer>(entity), Icon::LayoutGrid),
        (world.has::<Terrain>(entity), Icon::Mountain),
        (world.has::<Sprite>(entity), Icon::Image),
        (world.has::<Circle>(entity), Icon::Circle),
        (world.has::<UiButton>(entity), Icon::MousePointerClick),
        (world.has::<UiLabel>(entity), Icon::CaseSensitive),
        (world.has::<UiImage>(entity), Icon::Images),
        (world.has::<UiNode>(entity), Icon::PanelTop),
    ];
    icons.into_iter().find_map(|(has, icon)| has.then_some(icon)).unwrap_or(Icon::CircleDashed)
}
