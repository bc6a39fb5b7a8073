//! Measuring the label or image that gives an element its natural size.

use filbert_scene::Color;
use glam::Vec2;
use taffy::AvailableSpace;

use crate::{UiImage, UiLabel, UiNode};

/// The most wrapping widths at which one label's size is cached.
const MAX_CACHED_WIDTHS: usize = 16;

/// Measures labels and images for a [`UiLayout`](crate::UiLayout). The renderer provides one. Sizes
/// decide which button a click hits, so they must be the same on every machine.
pub trait UiMeasurer: Send + Sync {
    /// A label's size in UI units when its lines wrap at `width`. A width of 0 means no wrapping.
    fn label_size(&self, label: &UiLabel, width: f32) -> Vec2;

    /// The size of an image's whole texture, in texels.
    fn texture_size(&self, image: &UiImage) -> Vec2;

    /// A number that changes whenever earlier sizes may be out of date, as after a font reloads.
    fn revision(&self) -> u64;
}

/// The label or image that sizes an element with no children.
#[derive(Clone, Debug, Default)]
pub(super) enum Content {
    #[default]
    None,
    /// A label, with its cached size for each wrapping width that has been measured.
    Label(UiLabel, Vec<(f32, Vec2)>),
    Image(UiImage),
}

impl Content {
    /// Copies an element's current label or image, and returns whether its size may have changed.
    pub fn update(&mut self, label: Option<&UiLabel>, image: Option<&UiImage>) -> bool {
        let image = image.map(|image| UiImage { color: Color::WHITE, ..*image });
        let metrics = |it: &UiLabel| (it.font, it.size.to_bits(), it.wrap);
        *self = match (&*self, label, image) {
            (Self::Label(old, _), Some(new), _)
                if old.text == new.text && metrics(old) == metrics(new) =>
            {
                return false;
            }
            (Self::Image(old), None, Some(new)) if *old == new => return false,
            (Self::None, None, None) => return false,
            (_, Some(label), _) => Self::Label(label.clone(), Vec::new()),
            (_, None, image) => image.map_or(Self::None, Self::Image),
        };
        true
    }

    /// Whether it is a texture with no nine-slice, which stretching would distort.
    pub fn is_picture(&self) -> bool {
        let Self::Image(UiImage { nine_slice: it, texture, .. }) = self else { return false };
        texture.id().is_some() && (it.left | it.right | it.top | it.bottom) == 0
    }

    /// Its size when it is offered the `available` width.
    pub fn measure(
        &mut self,
        measurer: &dyn UiMeasurer,
        node: &UiNode,
        available: AvailableSpace,
    ) -> Vec2 {
        let is_picture = self.is_picture();
        match self {
            Self::Label(label, sizes) => {
                let width = match available {
                    AvailableSpace::Definite(width) if label.wrap => width.max(label.size),
                    AvailableSpace::MinContent if label.wrap => label.size,
                    _ => 0.0,
                };
                if let Some(&(_, size)) = sizes.iter().find(|known| known.0 == width) {
                    return size;
                }
                let size = measurer.label_size(label, width);
                sizes.truncate(MAX_CACHED_WIDTHS - 1);
                sizes.push((width, size));
                size
            }
            Self::Image(image) if is_picture => {
                let region = Vec2::new(image.region.width.into(), image.region.height.into());
                let texels =
                    if region.min_element() > 0.0 { region } else { measurer.texture_size(image) };
                // With one side given, the other keeps the picture's aspect ratio.
                let scale = (node.size / texels).max_element();
                texels * if scale > 0.0 { scale } else { 1.0 }
            }
            _ => Vec2::ZERO,
        }
    }
}
