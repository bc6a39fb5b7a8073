//! Drives an offscreen editor with simulated pointer and keyboard input.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use filbert::Size;
use filbert::assets::{Image, Scene};
use filbert::glam::Vec2;
use filbert::prelude::*;
use filbert::render::Gpu;
use filbert_editor::{
    Action, Actions, Document, Edit, Edits, Event, Offscreen, Rect, SceneView, Selection,
};
use tempfile::TempDir;

use crate::support::write;

/// A red square on the left, and a green one with a child on the right.
pub const SQUARES: &str = r#"
entity 1 { Name: "Red", Transform: { translation: [-2, 0, 0] }, Sprite: { color: [1, 0, 0, 1] } }
entity 2 { Name: "Green", Transform: { translation: [2, 0, 0] }, Sprite: { color: [0, 1, 0, 1] } }
entity 3 parent 2 { Name: "Child", Transform: { translation: [0, 1, 0] } }
"#;

pub struct Driver {
    pub screen: Offscreen,
    pub folder: TempDir,
}

impl Driver {
    /// An editor on its start page.
    pub fn start(engine: Engine) -> Self {
        static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::new().unwrap());
        let screen = Offscreen::new(engine, &GPU, Size::default()).unwrap();
        let mut driver = Self { screen, folder: tempfile::tempdir().unwrap() };
        driver.settle();
        driver
    }

    /// An editor in a project that has these entities in `main.scene`, and also `other.scene` and
    /// `art/blue.png`.
    pub fn with(entities: &str) -> Self {
        Self::start(Engine::new(Pool::serial())).showing(entities)
    }

    pub fn showing(mut self, entities: &str) -> Self {
        write(&self.path("project.filbert"), "filbert project 1\nstart_scene: \"main.scene\"\n");
        write(&self.path("main.scene"), format!("filbert scene 1\n{entities}\nend"));
        write(&self.path("other.scene"), "filbert scene 1\nentity 9 { Name: \"Other\" }\nend");
        std::fs::create_dir_all(self.path("art")).unwrap();
        let blue = Image { width: 4, height: 2, pixels: [0, 0, 255, 255].repeat(8) };
        blue.save_png(self.path("art/blue.png")).unwrap();
        self.open(&self.path(""));
        self
    }

    pub fn open(&mut self, path: &Path) {
        self.screen.editor.open(path).unwrap();
        self.settle();
    }

    pub fn path(&self, name: &str) -> PathBuf {
        filbert_files::paths::join(&filbert_files::paths::real(self.folder.path()), name.as_ref())
    }

    pub fn settle(&mut self) {
        self.screen.settle().unwrap();
    }

    pub fn frames(&mut self, count: u32) {
        (0..count).for_each(|_| self.screen.frame().unwrap());
    }

    /// Queues the events all at once, as fast input on a slow machine would, and waits until they
    /// are handled.
    pub fn send(&mut self, events: impl IntoIterator<Item = Event>) {
        events.into_iter().for_each(|event| self.screen.editor.send(event));
        self.settle();
    }

    /// Queues an action, and runs the frame that performs it.
    pub fn ask(&mut self, action: Action) {
        self.screen.editor.world.resource_mut::<Actions>().unwrap().push(action);
        self.frames(1);
    }

    /// Makes edits as a panel would, in one frame.
    pub fn edit(&mut self, edits: impl IntoIterator<Item = Edit>) {
        self.screen.editor.world.resource_mut::<Edits>().unwrap().extend(edits);
        self.frames(1);
    }

    pub fn sees(&self, name: &str) -> bool {
        self.screen.find(name).is_some()
    }

    #[track_caller]
    pub fn find(&self, name: &str) -> Rect {
        let Some(area) = self.screen.find(name) else {
            panic!("no `{name}` among {:?}", self.screen.widget_names())
        };
        area
    }

    /// The widget names that start with `prefix`, with the prefix removed.
    pub fn listed(&self, prefix: &str) -> Vec<String> {
        let all = self.screen.widget_names();
        all.iter().filter_map(|name| Some(name.strip_prefix(prefix)?.to_owned())).collect()
    }

    pub fn click_at(&mut self, at: Vec2, button: MouseButton) {
        // Wait long enough after the last click that this is not a double click.
        self.frames(20);
        self.send([Event::Pointer(at), Event::Button(button, true), Event::Button(button, false)]);
    }

    #[track_caller]
    pub fn click(&mut self, name: &str) {
        self.click_at(self.find(name).centre(), MouseButton::Left);
    }

    #[track_caller]
    pub fn double_click(&mut self, name: &str) {
        self.click(name);
        self.send([true, false].map(|down| Event::Button(MouseButton::Left, down)));
    }

    /// Opens a right-click menu, and chooses from it.
    #[track_caller]
    pub fn choose(&mut self, name: &str, command: &str) {
        self.click_at(self.find(name).centre(), MouseButton::Right);
        self.click(&format!("menu/{command}"));
    }

    #[track_caller]
    pub fn scroll(&mut self, over: &str, lines: f32) {
        self.send([Event::Pointer(self.find(over).centre()), Event::Wheel(Vec2::Y * lines)]);
    }

    pub fn drag_along(&mut self, button: MouseButton, points: &[Vec2]) {
        self.frames(20);
        self.send([Event::Pointer(points[0]), Event::Button(button, true)]);
        let (last, middle) = points[1..].split_last().unwrap();
        middle.iter().for_each(|&at| self.send([Event::Pointer(at)]));
        self.send([Event::Pointer(*last), Event::Button(button, false)]);
    }

    #[track_caller]
    pub fn drag(&mut self, from: &str, to: &str) {
        self.drag_along(MouseButton::Left, &[self.find(from).centre(), self.find(to).centre()]);
    }

    /// Presses the keys in order, and releases them in reverse.
    pub fn press(&mut self, keys: &[Key]) {
        let downs = keys.iter().map(|&each| key(each, true));
        self.send(downs.chain(keys.iter().rev().map(|&each| key(each, false))));
    }

    pub fn holding(&mut self, modifier: Key, act: impl FnOnce(&mut Self)) {
        self.send([key(modifier, true)]);
        act(self);
        self.send([key(modifier, false)]);
    }

    pub fn ctrl(&mut self, key: Key) {
        self.press(&[Key::LeftControl, key]);
    }

    /// Replaces the text of the focused field, and presses Enter.
    pub fn enter(&mut self, text: &str) {
        self.ctrl(Key::A);
        self.send([Event::Text(text.into())]);
        self.press(&[Key::Enter]);
    }

    #[track_caller]
    pub fn fill(&mut self, field: &str, text: &str) {
        self.click(field);
        self.enter(text);
    }

    /// Opens a closed panel, or closes an open one.
    pub fn toggle_panel(&mut self, title: &str) {
        self.click("menu/View");
        self.click(&format!("menu/{title}"));
    }

    pub fn document(&self) -> &Document {
        self.screen.editor.document().unwrap()
    }

    pub fn text(&self) -> String {
        self.document().scene().to_text()
    }

    #[track_caller]
    pub fn entity(&self, name: &str) -> Entity {
        let mut all = self.document().world().iter_filtered::<(Entity, &Name), IncludeDisabled>();
        all.find(|(_, its)| its.0 == name).expect("an entity has that name").0
    }

    #[track_caller]
    pub fn get<T: Send + Sync + 'static>(&self, name: &str) -> &T {
        self.document().world().get(self.entity(name)).expect("it has that component")
    }

    pub fn selected(&self) -> Option<&str> {
        let world = self.document().world();
        let entity = self.screen.editor.world.resource::<Selection>()?.entity(world)?;
        Some(&world.get::<Name>(entity)?.0)
    }

    /// The selected entities, with the primary one last.
    pub fn selected_entities(&self) -> Vec<Entity> {
        let selection = self.screen.editor.world.resource::<Selection>().unwrap();
        selection.entities(self.document().world()).map(|(_, entity)| entity).collect()
    }

    pub fn all_selected(&self) -> Vec<&str> {
        let name = |entity| self.document().world().get::<Name>(entity).unwrap().0.as_str();
        self.selected_entities().into_iter().map(name).collect()
    }

    /// Where the viewport shows a point of the world.
    pub fn shown_at(&self, point: Vec3) -> Option<Vec2> {
        self.screen.editor.world.resource::<SceneView>()?.to_display(point)
    }

    pub fn place(&self, x: f32, y: f32) -> Vec2 {
        self.shown_at(Vec3::new(x, y, 0.0)).unwrap()
    }

    /// The gizmo's position on the display.
    pub fn selected_place(&self) -> Option<Vec2> {
        let pose = self.document().world().world_transform(*self.selected_entities().last()?)?;
        self.shown_at(pose.translation.into())
    }

    /// The bounding box, in points, of the viewport's pixels that have exactly this colour.
    pub fn patch(&mut self, color: [u8; 3]) -> Option<Rect> {
        let (picture, scale) = (self.screen.picture().unwrap(), self.screen.scale);
        let area = self.find("viewport");
        let (min, max) = ((area.min * scale).as_uvec2(), (area.max * scale).as_uvec2());
        let all = (min.y..max.y).flat_map(|y| (min.x..max.x).map(move |x| (x, y)));
        let found = all.filter(|&(x, y)| picture.pixel(x, y)[..3] == color);
        let points = found.map(|(x, y)| Vec2::new(x as f32, y as f32) / scale);
        let dots = points.map(|at| Rect { min: at, max: at });
        dots.reduce(|a, b| Rect { min: a.min.min(b.min), max: a.max.max(b.max) })
    }
}

/// The edit that sets the fields in `value`, which is written as in a scene file.
pub fn set(entity: u64, component: &str, value: &str) -> Edit {
    let text = format!("filbert scene 1 entity 1 {{ It: {value} }} end");
    let value = Scene::from_text(&text).unwrap().entities[0].component("It").unwrap().clone();
    Edit::Set { entity: StableId(entity), component: component.into(), value }
}

pub fn key(key: Key, down: bool) -> Event {
    Event::Key { place: key, printed: key, down }
}
