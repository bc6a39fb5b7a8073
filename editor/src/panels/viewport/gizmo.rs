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

/// The increments that a drag snaps to.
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
    /// The gizmo's pose at the start of the drag, and now.
    start: math::Transform,
    now: math::Transform,
    /// The dragged entities. It is empty until the pointer passes the drag threshold, because a
    /// click selects.
    targets: Vec<Target>,
    /// The total change that has been queued so far.
    applied: Option<Delta>,
}

/// An entity's state at the start of the drag. Each frame starts from this, so rounding errors
/// don't accumulate.
struct Target {
    id: StableId,
    local: Transform,
    parent: Affine3A,
}

#[derive(Clone, Copy, PartialEq)]
enum Delta {
    Translate(Vec3),
    Rotate(Quat),
    Scale(Vec3),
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
    let (Some(config), Some(resting)) =
        (view.gizmo_config(ui, snaps), gizmo_pose(world, &selection))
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
        picker.cancel();
    }
    let delta = drag.delta(&view, snaps);
    if !drag.targets.is_empty() {
        show_readout(ui, delta);
    }
    if !drag.targets.is_empty() && drag.applied.map_or(!delta.is_identity(), |it| it != delta) {
        drag.applied = Some(delta);
        let (axes, pivot) = (DQuat::from(drag.start.rotation), DVec3::from(drag.start.translation));
        let pivot = Transform::from_translation(pivot.as_vec3()).with_rotation(axes.as_quat());
        edits.extend(drag.targets.iter().filter_map(|target| target.edit(delta, pivot, world)));
        edits.describe(view.tool.name().to_lowercase());
    }
}

/// The gizmo's pose: the primary entity's world position and rotation.
fn gizmo_pose(world: &World, selection: &Selection) -> Option<math::Transform> {
    let pose = world.world_transform(selection.entity(world)?).filter(Affine3A::is_finite)?;
    // Derive the rotation from X and Y alone, because a sprite's Z scale may be zero.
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
        let (modes_2d, modes_3d) = match self.tool {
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
        // Scaling along any axes but an entity's own would need shear.
        let is_local = self.is_local || self.tool == Tool::SCALE;
        Some(GizmoConfig {
            view_matrix: DMat4::from(viewpoint.transform.as_daffine3().inverse()).into(),
            projection_matrix: (depth * viewpoint.projection_matrix(self.aspect()).as_dmat4())
                .into(),
            viewport: math::Rect::from_min_max(min.to_array().into(), max.to_array().into()),
            modes: if self.camera.is_2d { modes_2d } else { modes_3d },
            orientation: if is_local { GizmoOrientation::Local } else { GizmoOrientation::Global },
            // A move is snapped later, to the grid. The library would snap it relative to its
            // start.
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
    fn delta(&self, view: &SceneView, snaps: bool) -> Delta {
        let (axes, origin) =
            (DQuat::from(self.start.rotation), DVec3::from(self.start.translation));
        if view.tool == Tool::ROTATE {
            return Delta::Rotate((DQuat::from(self.now.rotation) * axes.inverse()).as_quat());
        } else if view.tool == Tool::SCALE {
            return Delta::Scale(DVec3::from(self.now.scale).as_vec3());
        }
        // In world space, snap to round coordinates. In local space, snap relative to the start.
        let (axes, start) =
            if view.is_local { (axes, DVec3::ZERO) } else { (DQuat::IDENTITY, origin) };
        let mut by = axes.inverse() * (DVec3::from(self.now.translation) - origin);
        // Don't snap an axis that the handle doesn't move.
        let is_moved = by.abs().cmpgt(DVec3::splat(by.length() * 1e-5));
        if snaps {
            let step = f64::from(view.snapping.distance);
            by = ((start + by) / step).round() * step - start;
        }
        Delta::Translate((axes * DVec3::select(is_moved, by, DVec3::ZERO)).as_vec3())
    }
}

impl Delta {
    fn is_identity(self) -> bool {
        match self {
            Self::Translate(by) => by == Vec3::ZERO,
            Self::Rotate(by) => by.xyz().length() < 1e-6,
            Self::Scale(by) => by == Vec3::ONE,
        }
    }
}

impl Target {
    fn of(world: &World, (id, entity): (StableId, Entity)) -> Option<Self> {
        let mut ancestors = world.resource::<Hierarchy>()?.ancestors(entity);
        let parent = ancestors.find_map(|above| world.world_transform(above)).unwrap_or_default();
        Some(Self { id, local: *world.get(entity)?, parent: invertible(parent) })
    }

    /// The edit that applies a drag to this entity. `None` if the result is not finite, as under a
    /// parent with zero scale.
    fn edit(&self, delta: Delta, pivot: Transform, world: &World) -> Option<Edit> {
        let (mut local, to_local) = (self.local, self.parent.inverse());
        let offset = self.parent.transform_point3(local.translation) - pivot.translation;
        // The entity at the pivot must not drift because of rounding.
        let offset =
            if offset.length() <= pivot.translation.length() * 1e-6 { Vec3::ZERO } else { offset };
        let shift = match delta {
            Delta::Translate(by) => by,
            Delta::Rotate(by) => {
                // Under a mirrored parent, the rotation is reversed.
                let axis = to_local.transform_vector3(by.xyz()).normalize_or_zero();
                let axis = axis * by.xyz().length() * to_local.matrix3.determinant().signum();
                local.rotation = (Quat::from_vec4(axis.extend(by.w)) * local.rotation).normalize();
                by * offset - offset
            }
            Delta::Scale(by) => {
                local.scale *= by;
                pivot.rotation * ((by - 1.0) * (pivot.rotation.inverse() * offset))
            }
        };
        local.translation += to_local.transform_vector3(shift);
        let value = Data::from_value(&local.to_value(), world);
        let component = Transform::name().into_owned();
        local.matrix().is_finite().then_some(Edit::Set { entity: self.id, component, value })
    }
}

/// Gives a transform with zero Z scale a Z axis, so that its children can still move in its plane.
fn invertible(mut pose: Affine3A) -> Affine3A {
    if pose.z_axis.length_squared() == 0.0 {
        pose.z_axis = pose.x_axis.cross(pose.y_axis).normalize_or_zero();
    }
    pose
}

fn paint(ui: &Gui, gizmo: &Gizmo) {
    let mesh = gizmo.draw();
    let corner = |&index: &u32| {
        // Convert from linear premultiplied colour to the straight sRGB that imgui blends.
        let [r, g, b, alpha] = mesh.colors[index as usize];
        let [r, g, b] = [r, g, b].map(|it| (it / alpha.max(1e-6)).min(1.0).powf(1.0 / 2.2));
        (mesh.vertices[index as usize], [r, g, b, alpha])
    };
    ui.paint_triangles(&Vec::from_iter(mesh.indices.iter().map(corner)));
}

/// Shows the drag's distance, angle or scale beside the pointer.
fn show_readout(ui: &Gui, delta: Delta) {
    let text = match delta {
        Delta::Translate(by) => format!("{:+.2}   {:+.2}   {:+.2}", by.x, by.y, by.z),
        Delta::Rotate(by) => format!("{:.1}°", Quat::IDENTITY.angle_between(by).to_degrees()),
        Delta::Scale(by) => format!("×{:.2}   ×{:.2}   ×{:.2}", by.x, by.y, by.z),
    };
    let min = Vec2::from(ui.io().mouse_pos) + 18.0;
    let background =
        Rect { min, max: min + Vec2::from(ui.calc_text_size(&text)) + Vec2::new(16.0, 6.0) };
    ui.paint_box(background, theme::faded(theme::BACKDROP, 0.85));
    ui.paint_centred(background, theme::TEXT, &text);
}
