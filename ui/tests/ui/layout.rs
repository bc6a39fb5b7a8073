//! Where UI elements go, against rectangles worked out by hand.

use filbert_scene::*;
use filbert_ui::*;
use glam::{UVec2, Vec2, vec2};

use super::*;

/// Each letter is half an em wide, and each line an em high.
struct Monospace;

impl UiMeasurer for Monospace {
    fn label_size(&self, label: &UiLabel, width: f32) -> Vec2 {
        let length = label.text.len() as f32 * label.size / 2.0;
        let width = if width > 0.0 { width.min(length) } else { length };
        vec2(width, (length / width).ceil() * label.size)
    }

    fn texture_size(&self, _: &UiImage) -> Vec2 {
        vec2(64.0, 32.0)
    }

    fn revision(&self) -> u64 {
        0
    }
}

fn measured_scene() -> Scene {
    let mut scene = Scene::on(1);
    UiLayout::set_measurer(&mut scene.world, Monospace);
    scene
}

fn sized(anchor: UiAnchor, width: f32, height: f32) -> UiNode {
    UiNode { anchor, size: vec2(width, height), ..UiNode::default() }
}

impl Scene {
    fn rect(&mut self, entity: Entity) -> [f32; 4] {
        let UiRect { min, size } = UiLayout::rect_of(&mut self.world, entity).unwrap();
        [min.x, min.y, size.x, size.y]
    }

    fn node(&mut self, entity: Entity) -> &mut UiNode {
        self.world.get_mut(entity).unwrap()
    }

    fn resize(&mut self, width: u32, height: u32) {
        self.world.resource_mut::<Screen>().unwrap().size = UVec2::new(width, height);
    }

    fn passes(&mut self) -> u64 {
        self.frame();
        self.world.resource::<UiLayout>().unwrap().passes()
    }
}

#[test]
fn anchors_keep_to_the_screens_edges_at_any_size() {
    use UiAnchor::*;
    let mut scene = measured_scene();
    let margin = vec2(20.0, 10.0);
    let [left, middle, right, fill] =
        [(TopLeft, 1.0), (Center, 1.0), (BottomRight, 1.0), (Fill, 0.0)].map(|(anchor, n)| {
            scene.element(None, UiNode { margin, ..sized(anchor, 100.0 * n, 40.0 * n) })
        });
    assert_eq!(scene.rect(left), [20.0, 10.0, 100.0, 40.0]);
    assert_eq!(scene.rect(middle), [590.0, 340.0, 100.0, 40.0]);
    assert_eq!(scene.rect(right), [1160.0, 670.0, 100.0, 40.0]);
    assert_eq!(scene.rect(fill), [20.0, 10.0, 1240.0, 700.0]);

    // The height limits the scale to 2, so there is room to spare across.
    scene.resize(3000, 1440);
    assert_eq!(scene.rect(middle), [1400.0, 680.0, 200.0, 80.0]);
    assert_eq!(scene.rect(right), [2760.0, 1340.0, 200.0, 80.0]);
    scene.world.insert_one(right, UiCanvas { design_size: Vec2::ZERO, order: 0 }).unwrap();
    assert_eq!(scene.rect(right), [2880.0, 1390.0, 100.0, 40.0]);
}

#[test]
fn a_row_shares_out_its_spare_room() {
    let mut scene = measured_scene();
    let row = UiNode {
        direction: UiDirection::Row,
        gap: 10.0,
        padding: vec2(20.0, 5.0),
        ..sized(UiAnchor::TopLeft, 440.0, 110.0)
    };
    let row = scene.element(None, row);
    let [fixed, part, one, three] = [
        sized(UiAnchor::Flow, 70.0, 40.0),
        UiNode { share: vec2(0.25, 0.0), ..UiNode::default() },
        UiNode { grow: 1.0, ..UiNode::default() },
        UiNode { grow: 3.0, ..UiNode::default() },
    ]
    .map(|node| scene.element(Some(row), node));
    assert_eq!(scene.rect(fixed), [20.0, 35.0, 70.0, 40.0]);
    assert_eq!(scene.rect(part), [100.0, 5.0, 100.0, 100.0]);
    assert_eq!(scene.rect(one), [210.0, 5.0, 50.0, 100.0]);
    assert_eq!(scene.rect(three), [270.0, 5.0, 150.0, 100.0]);

    scene.node(one).visible = false;
    scene.world.despawn(three).unwrap();
    scene.node(row).justify = UiJustify::End;
    assert_eq!(scene.rect(part), [320.0, 5.0, 100.0, 100.0]);
    assert_eq!(UiLayout::rect_of(&mut scene.world, one), None);
}

#[test]
fn a_column_fits_its_labels_and_pictures() {
    let mut scene = measured_scene();
    let menu = UiNode {
        anchor: UiAnchor::Center,
        padding: Vec2::splat(10.0),
        gap: 4.0,
        ..UiNode::default()
    };
    let menu = scene.element(None, menu);
    let [title, picture, note] = [0; 3].map(|_| scene.element(Some(menu), UiNode::default()));
    let image = UiImage { texture: AssetId::from_u128(1).into(), ..UiImage::default() };
    scene.world.insert_one(title, UiLabel { size: 40.0, ..UiLabel::new("0123456789") }).unwrap();
    scene.world.insert_one(picture, image).unwrap();
    scene.world.insert_one(note, UiLabel { size: 20.0, wrap: true, ..UiLabel::new("ok") }).unwrap();
    assert_eq!(scene.rect(menu), [530.0, 300.0, 220.0, 120.0]);
    assert_eq!(scene.rect(picture), [608.0, 354.0, 64.0, 32.0]);
    assert_eq!(scene.rect(note), [540.0, 390.0, 200.0, 20.0]);

    scene.node(menu).size.x = 220.0;
    scene.node(picture).size.y = 16.0;
    scene.world.get_mut::<UiLabel>(note).unwrap().text = "x".repeat(50);
    assert_eq!(scene.rect(picture)[2..], [32.0, 16.0]);
    assert_eq!(scene.rect(note)[2..], [200.0, 60.0]);
}

#[test]
fn only_what_can_change_a_size_has_a_tree_laid_out_again() {
    let mut scene = measured_scene();
    let [first, second] =
        [0; 2].map(|_| scene.element(None, sized(UiAnchor::Center, 200.0, 100.0)));
    let child = scene.element(Some(second), sized(UiAnchor::TopLeft, 20.0, 10.0));
    scene.world.insert_one(child, UiLabel::new("1")).unwrap();
    assert_eq!([scene.passes(), scene.passes()], [2, 2]);

    let node = scene.node(second);
    (node.offset, node.scale, node.opacity) = (vec2(5.0, 7.0), 2.0, 0.5);
    scene.world.get_mut::<UiLabel>(child).unwrap().color = Color::BLACK;
    assert_eq!(scene.passes(), 2);
    assert_eq!(scene.rect(child), [445.0, 267.0, 40.0, 20.0]);
    scene.world.get_mut::<UiLabel>(child).unwrap().text = "2".into();
    assert_eq!(scene.passes(), 3);
    scene.node(first).gap = 1.0;
    assert_eq!(scene.passes(), 4);
}

#[test]
fn a_layout_never_depends_on_what_came_before() {
    let mut seed = 7u32;
    let mut roll = |sides: usize| {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (seed >> 16) as usize % sides
    };
    let mut scene = measured_scene();
    let all: Vec<_> = (0..8).map(|_| scene.element(None, UiNode::default())).collect();
    for _ in 0..400 {
        let (entity, other) = (all[roll(8)], all[roll(8)]);
        let number = [0.0, 30.0, 500.0, -1.0, f32::NAN, f32::INFINITY][roll(6)];
        match roll(8) {
            0 | 1 => {
                _ = scene.world.set_parent(entity, Some(other).filter(|_| roll(3) > 0), Keep::Local)
            }
            2 => scene.node(entity).visible = roll(4) > 0,
            3 => scene.node(entity).size[roll(2)] = number,
            4 => scene.node(entity).padding[roll(2)] = number,
            5 => {
                scene.node(entity).anchor =
                    [UiAnchor::Flow, UiAnchor::Fill, UiAnchor::Right][roll(3)]
            }
            6 => scene.world.insert_one(entity, UiLabel::new("x".repeat(1 + roll(3)))).unwrap(),
            _ => scene.resize(640 * roll(3) as u32, 720),
        }
        let mut fork = scene.world.fork().unwrap();
        let [kept, fresh] = [&mut scene.world, &mut fork].map(|world| {
            UiLayout::rect_of(world, entity);
            world.resource::<UiLayout>().unwrap().computed_nodes().to_vec()
        });
        assert_eq!(kept, fresh);
    }
}

#[test]
fn a_very_deep_tree_is_cut_short() {
    let mut scene = measured_scene();
    (0..5000).fold(None, |parent, _| Some(scene.element(parent, UiNode::default())));
    scene.frame();
    assert_eq!(scene.world.resource::<UiLayout>().unwrap().computed_nodes().len(), 32);
}

#[test]
fn a_fork_measures_labels_as_the_original_does() {
    let mut scene = measured_scene();
    let label = UiLabel { size: 20.0, ..UiLabel::new("four") };
    let label = scene.world.spawn((sized(UiAnchor::TopLeft, 0.0, 0.0), label));
    let mut fork = scene.world.fork().unwrap();
    assert_eq!(UiLayout::rect_of(&mut fork, label).unwrap().size, vec2(40.0, 20.0));
}
