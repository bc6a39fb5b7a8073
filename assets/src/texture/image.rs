//! PNG and JPEG files as RGBA pixels.

use std::fmt;
use std::io::Cursor;
use std::path::Path;

use image::codecs::png::PngEncoder;
use image::metadata::Orientation;
use image::{
    DynamicImage, ExtendedColorType, ImageDecoder, ImageEncoder, ImageFormat, ImageReader,
};

use crate::error::{Error, Result};
use crate::{files, limits};

/// Pixels in memory.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    /// The width in pixels.
    pub width: u32,
    /// The height in pixels.
    pub height: u32,
    /// Four bytes a pixel: sRGB red, green and blue, and straight alpha. The top row is first.
    pub pixels: Vec<u8>,
}

impl Image {
    /// Reads a PNG or JPEG file; see [`decode`](Self::decode).
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::decode(&files::read(path)?).map_err(|error| error.in_file(path))
    }

    /// Decodes a PNG or a JPEG, telling which from the bytes. The image is rotated upright
    /// according to its EXIF data.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let (format, name) = match image::guess_format(bytes) {
            Ok(ImageFormat::Png) => (ImageFormat::Png, "PNG"),
            Ok(ImageFormat::Jpeg) => (ImageFormat::Jpeg, "JPEG"),
            _ if bytes.starts_with(b"version https://git-lfs") => {
                return Err(Error::new("this is a Git LFS pointer, not the image it stands for"));
            }
            _ => return Err(Error::new("this is not a PNG or JPEG image")),
        };
        let broken = |error| Error::new(format!("the {name} cannot be decoded: {error}"));
        let reader = ImageReader::with_format(Cursor::new(bytes), format);
        let mut decoder = reader.into_decoder().map_err(broken)?;
        let ((width, height), limit) = (decoder.dimensions(), limits::IMAGE_SIDE);
        if width.max(height) > limit {
            return Err(Error::new(format!(
                "the image is {width} x {height} pixels; the limit is {limit} a side"
            )));
        }
        // The decoder would silently fill in the rest of a truncated JPEG with grey.
        if format == ImageFormat::Jpeg && jpeg_is_cut_short(bytes) {
            return Err(Error::new("the JPEG is cut short"));
        }
        // Damaged EXIF data is no reason to refuse good pixels.
        let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
        let mut image = DynamicImage::from_decoder(decoder).map_err(broken)?;
        image.apply_orientation(orientation);
        let image = image.into_rgba8();
        Ok(Self { width: image.width(), height: image.height(), pixels: image.into_raw() })
    }

    /// Saves the image as a PNG, atomically.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        self.check().map_err(|error| error.in_file(path))?;
        let mut bytes = Vec::new();
        PngEncoder::new(&mut bytes)
            .write_image(&self.pixels, self.width, self.height, ExtendedColorType::Rgba8)
            .map_err(|error| Error::about(path, error))?;
        files::write_atomically(path, &bytes)
    }

    /// Checks that an image made in code has the pixels that its size calls for.
    pub(crate) fn check(&self) -> Result<()> {
        let (width, height, bytes) = (self.width, self.height, self.pixels.len());
        if bytes > 0 && bytes as u128 == u128::from(width) * u128::from(height) * 4 {
            return Ok(());
        }
        Err(Error::new(format!("{bytes} bytes do not make an image of {width} x {height} pixels")))
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({} x {})", self.width, self.height)
    }
}

/// Whether no end marker follows the first scan. Segments before it are skipped by their
/// lengths, since a thumbnail among them has an end marker of its own.
fn jpeg_is_cut_short(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
    let mut rest = bytes.get(2..).unwrap_or_default();
    while let [0xff, marker @ 0xc0..=0xfe, high, low, ..] = *rest {
        if marker == START_OF_SCAN {
            return !rest.windows(2).rev().any(|pair| pair == END_OF_IMAGE);
        }
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    false
}
