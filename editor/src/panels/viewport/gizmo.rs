//! The handles that move, rotate and scale the selection, about its primary entity.

use filbert::assets::Data;
use filbert::ecs::prelude::*;
use filbert::glam::{Affine3A, DMat4, DQuat, DVec3, DVec4, Quat, Vec2, Vec3};
use filbert::scene::{Hierarchy, SceneWorld, StableId, Transform};
use imgui::MouseButton;
use transform_gizmo::{
    Color32, Gizmo, GizmoConfig, GizmoInteraction, GizmoMode, GizmoOrientation, GizmoVisuals, math,
};

use super::select::Picker;
use super::{SceneView, Stroke, Tool};
use crate::gui::input::EventQueue;
use crate::gui::theme::{self, Rgba};
use crate::{Edit, Edits, Gui, Rect, Selection, Session};

/// The steps that a drag keeps to.
#[derive(Clone, Copy)]
pub(super) struct Snapping {
    pub is_on: bool,
    distance: f32,
    degrees: f32,
    scale: f32,
}

impl Default for Snapping {
    fn default() -> Self {
        Self { is_on: false, distance: 0.5, degrees: 15.0, scale: 0.25 }
    }
}

impl Snapping {
    pub fn form(&mut self, ui: &Gui) {
        let steps = [
            ("Distance", &mut self.distance, 0.01, "%g"),
            ("Angle", &mut self.degrees, 0.2, "%g°"),
            ("Scale factor", &mut self.scale, 0.005, "%g"),
        ];
        for (name, step, speed, format) in steps {
            ui.set_next_item_width(80.0);
            imgui::Drag::new(name).speed(speed).display_format(format).build(ui, step);
            ui.mark(format_args!("snap/{name}"));
            *step = if step.is_nan() { 1.0 } else { step.clamp(0.001, 1000.0) };
        }
        ui.text_colored(theme::MUTED, "Ctrl reverses Snap while it is held.");
        ui.close_on_escape();
    }
}

#[derive(Default)]
pub(super) struct State {
    gizmo: Gizmo,
    drag: Option<Drag>,
}

struct Drag {
    /// The handles' pose at the start, and now.
    start: math::Transform,
    now: math::Transform,
    /// Empty until the pointer has really moved, since a click is for selecting.
    targets: Vec<Target>,
    /// What the edits so far amount to.
    applied: Option<Motion>,
}

/// An entity as the drag found it. Each frame starts from here, so rounding never adds up.
struct Target {
    id: StableId,
    local: Transform,
    parent: Affine3A,
}

#[derive(Clone, Copy, PartialEq)]
enum Motion {
    Move(Vec3),
    Turn(Quat),
    Stretch(Vec3),
}

/// The resources that say where the gizmo stands, and how it is being used.
#[derive(SystemParam)]
pub(super) struct GizmoParams<'w> {
    view: Res<'w, SceneView>,
    selection: Res<'w, Selection>,
    queue: Res<'w, EventQueue>,
}

pub(super) fn gizmo(
    ui: NonSendMut<Gui>,
    session: NonSend<Session>,
    params: GizmoParams,
    mut edits: ResMut<Edits>,
    mut picker: ResMut<Picker>,
    mut state: Scratch<State>,
) {
    let GizmoParams { view, selection, queue } = params;
    let (ui, State { gizmo, drag }) = (&*ui, &mut *state);
    let old_drag = drag.take();
    let (Some(document), Some(canvas)) = (session.document(), view.canvas(ui)) else { return };
    let (world, stroke) = (document.world(), canvas.stroke());
    let snaps = view.snapping.is_on != queue.ctrl();
    let (Some(config), Some(resting)) = (view.gizmo_config(ui, snaps), handles(world, &selection))
    else {
        return;
    };
    *drag = old_drag.filter(|_| matches!(stroke, Some(Stroke::Held | Stroke::Ended)));
    if drag.is_none() && canvas.to_display(DVec3::from(resting.translation).as_vec3()).is_none() {
        return;
    }
    gizmo.update_config(config);
    let interaction = GizmoInteraction {
        cursor_pos: Vec2::from(ui.io().mouse_pos).into(),
        hovered: canvas.is_hovered() && matches!(stroke, None | Some(Stroke::Began)),
        drag_started: stroke == Some(Stroke::Began),
        dragging: stroke == Some(Stroke::Began) || drag.is_some(),
    };
    let moved = gizmo.update(interaction, &[drag.as_ref().map_or(resting, |drag| drag.now)]);
    if stroke == Some(Stroke::Began) && gizmo.is_focused() {
        *drag = Some(Drag { start: resting, now: resting, targets: Vec::new(), applied: None });
    }
    paint(ui, gizmo);

    let Some(drag) = drag else { return };
    drag.now = moved.and_then(|(_, poses)| poses.first().copied()).unwrap_or(drag.now);
    if drag.targets.is_empty() && ui.is_mouse_dragging(MouseButton::Left) {
        drag.targets =
            selection.topmost(world).iter().filter_map(|&it| Target::of(world, it)).collect();
        picker.give_up();
    }
    let motion = drag.motion(&view, snaps);
    if !drag.targets.is_empty() {
        show_readout(ui, motion);
    }
    if !drag.targets.is_empty() && drag.applied.map_or(!motion.is_nothing(), |it| it != motion) {
        drag.applied = Some(motion);
        let (axes, pivot) = (DQuat::from(drag.start.rotation), DVec3::from(drag.start.translation));
        let pivot = Transform::from_translation(pivot.as_vec3()).with_rotation(axes.as_quat());
        edits.extend(drag.targets.iter().filter_map(|target| target.edit(motion, pivot, world)));
        edits.describe(view.tool.name().to_lowercase());
    }
}

/// Where the handles stand: on the primary entity, turned as it is.
fn handles(world: &World, selection: &Selection) -> Option<math::Transform> {
    let pose = world.world_transform(selection.entity(world)?).filter(Affine3A::is_finite)?;
    // Made from X and Y alone, since a sprite's Z scale may be zero.
    let x = Vec3::from(pose.x_axis).try_normalize();
    let z = Vec3::from(pose.x_axis.cross(pose.y_axis)).try_normalize();
    let rotation =
        x.zip(z).map_or(Quat::IDENTITY, |(x, z)| Quat::from_rotation_axes(x, z.cross(x), z));
    let (rotation, place) = (rotation.as_dquat().normalize(), pose.translation.as_dvec3());
    Some(math::Transform::from_scale_rotation_translation(DVec3::ONE, rotation, place))
}

impl SceneView {
    fn gizmo_config(&self, ui: &Gui, snaps: bool) -> Option<GizmoConfig> {
        use GizmoMode::*;
        let (flat, deep) = match self.tool {
            tool if tool == Tool::MOVE => {
                (TranslateX | TranslateY | TranslateView, GizmoMode::all_translate())
            }
            tool if tool == Tool::ROTATE => (RotateView.into(), GizmoMode::all_rotate()),
            tool if tool == Tool::SCALE => {
                (ScaleX | ScaleY | ScaleUniform, ScaleX | ScaleY | ScaleZ | ScaleUniform)
            }
            _ => return None,
        };
        // The library wants depth from -1 to 1, where the renderer's runs from 1 to 0.
        let (viewpoint, Rect { min, max }) = (self.camera.viewpoint(), self.area);
        let depth = DMat4::from_cols(DVec4::X, DVec4::Y, DVec4::Z * -2.0, DVec4::Z + DVec4::W);
        let color = |[r, g, b, _]: Rgba| {
            let [r, g, b] = [r, g, b].map(|channel| (channel * 255.0) as u8);
            Color32::from_rgb(r, g, b)
        };
        // Scaling along other axes than an entity's own would need shear.
        let is_local = self.is_local || self.tool == Tool::SCALE;
        Some(GizmoConfig {
            view_matrix: DMat4::from(viewpoint.transform.as_daffine3().inverse()).into(),
            projection_matrix: (depth * viewpoint.projection_matrix(self.aspect()).as_dmat4())
                .into(),
            viewport: math::Rect::from_min_max(min.to_array().into(), max.to_array().into()),
            modes: if self.camera.is_flat { flat } else { deep },
            orientation: if is_local { GizmoOrientation::Local } else { GizmoOrientation::Global },
            // A move is snapped afterwards, to the grid rather than by steps.
            snapping: snaps && self.tool != Tool::MOVE,
            snap_angle: self.snapping.degrees.to_radians(),
            snap_scale: self.snapping.scale,
            pixels_per_point: ui.io().display_framebuffer_scale[0],
            visuals: GizmoVisuals {
                x_color: color(theme::AXES[0]),
                y_color: color(theme::AXES[1]),
                z_color: color(theme::AXES[2]),
                s_color: color(theme::TEXT),
                highlight_color: Some(color(theme::WARNING)),
                inactive_alpha: 1.0,
                stroke_width: 4.0,
                ..GizmoVisuals::default()
            },
            ..GizmoConfig::default()
        })
    }
}

impl Drag {
    fn motion(&self, view: &SceneView, snaps: bool) -> Motion {
        let (axes, origin) =
            (DQuat::from(self.start.rotation), DVec3::from(self.start.translation));
        if view.tool == Tool::ROTATE {
            return Motion::Turn((DQuat::from(self.now.rotation) * axes.inverse()).as_quat());
        } else if view.tool == Tool::SCALE {
            return Motion::Stretch(DVec3::from(self.now.scale).as_vec3());
        }
        // The world's grid has its lines at round numbers; an entity's own starts where it stood.
        let (axes, start) =
            if view.is_local { (axes, DVec3::ZERO) } else { (DQuat::IDENTITY, origin) };
        let mut by = axes.inverse() * (DVec3::from(self.now.translation) - origin);
        // An axis that the handle leaves alone stays as it is, on the grid or off it.
        let is_moved = by.abs().cmpgt(DVec3::splat(by.length() * 1e-5));
        if snaps {
            let step = f64::from(view.snapping.distance);
            by = ((start + by) / step).round() * step - start;
        }
        Motion::Move((axes * DVec3::select(is_moved, by, DVec3::ZERO)).as_vec3())
    }
}

impl Motion {
    fn is_nothing(self) -> bool {
        match self {
            Self::Move(by) => by == Vec3::ZERO,
            Self::Turn(by) => by.xyz().length() < 1e-6,
            Self::Stretch(by) => by == Vec3::ONE,
        }
    }
}

impl Target {
    fn of(world: &World, (id, entity): (StableId, Entity)) -> Option<Self> {
        let mut ancestors = world.resource::<Hierarchy>()?.ancestors(entity);
        let parent = ancestors.find_map(|above| world.world_transform(above)).unwrap_or_default();
        Some(Self { id, local: *world.get(entity)?, parent: invertible(parent) })
    }

    /// `None` if the result is not a place at all, as under a parent with no size.
    fn edit(&self, motion: Motion, pivot: Transform, world: &World) -> Option<Edit> {
        let (mut local, to_local) = (self.local, self.parent.inverse());
        let arm = self.parent.transform_point3(local.translation) - pivot.translation;
        // The entity at the pivot must not creep by rounding.
        let arm = if arm.length() <= pivot.translation.length() * 1e-6 { Vec3::ZERO } else { arm };
        let shift = match motion {
            Motion::Move(by) => by,
            Motion::Turn(by) => {
                // In a mirror, a turn goes the other way.
                let axis = to_local.transform_vector3(by.xyz()).normalize_or_zero();
                let axis = axis * by.xyz().length() * to_local.matrix3.determinant().signum();
                local.rotation = (Quat::from_vec4(axis.extend(by.w)) * local.rotation).normalize();
                by * arm - arm
            }
            Motion::Stretch(by) => {
                local.scale *= by;
                pivot.rotation * ((by - 1.0) * (pivot.rotation.inverse() * arm))
            }
        };
        local.translation += to_local.transform_vector3(shift);
        let value = Data::from_value(&local.to_value(), world);
        let component = Transform::name().into_owned();
        local.matrix().is_finite().then_some(Edit::Set { entity: self.id, component, value })
    }
}

/// A flat parent still has a plane in which its children can move.
fn invertible(mut pose: Affine3A) -> Affine3A {
    if pose.z_axis.length_squared() == 0.0 {
        pose.z_axis = pose.x_axis.cross(pose.y_axis).normalize_or_zero();
    }
    pose
}

fn paint(ui: &Gui, gizmo: &Gizmo) {
    let mesh = gizmo.draw();
    let corner = |&index: &u32| {
        // From linear and premultiplied to what imgui blends.
        let [r, g, b, alpha] = mesh.colors[index as usize];
        let [r, g, b] = [r, g, b].map(|it| (it / alpha.max(1e-6)).min(1.0).powf(1.0 / 2.2));
        (mesh.vertices[index as usize], [r, g, b, alpha])
    };
    ui.paint_triangles(&Vec::from_iter(mesh.indices.iter().map(corner)));
}

/// Says beside the pointer how far the drag has come.
fn show_readout(ui: &Gui, motion: Motion) {
    let text = match motion {
        Motion::Move(by) => format!("{:+.2}   {:+.2}   {:+.2}", by.x, by.y, by.z),
        Motion::Turn(by) => format!("{:.1}°", Quat::IDENTITY.angle_between(by).to_degrees()),
        Motion::Stretch(by) => format!("×{:.2}   ×{:.2}   ×{:.2}", by.x, by.y, by.z),
    };
    let min = Vec2::from(ui.io().mouse_pos) + 18.0;
    let plate =
        Rect { min, max: min + Vec2::from(ui.calc_text_size(&text)) + Vec2::new(16.0, 6.0) };
    ui.paint_box(plate, theme::faded(theme::BACKDROP, 0.85));
    ui.paint_centred(plate, theme::TEXT, &text);
}
