//! Decoding PNG and JPEG.

use filbert_assets::Image;
use image::ExtendedColorType::Rgb8;
use image::ImageEncoder;
use image::codecs::jpeg::JpegEncoder;
use sha2::{Digest, Sha256};

use crate::support::{Folder, samples};

fn size(image: &Image) -> [Option<usize>; 2] {
    assert_eq!(image.pixels.len(), (image.width * image.height * 4) as usize);
    [Some(image.width as usize), Some(image.height as usize)]
}

#[test]
#[ignore = "needs the corpus"]
fn the_corpus_pngs_have_their_known_pixels() {
    for sample in samples("png") {
        let (image, path) = (Image::load(&sample.path).unwrap(), sample.path.display());
        assert_eq!(size(&image), [sample.number("width"), sample.number("height")], "{path}");
        if let Some(digest) = sample.facts.get("rgba8_sha256") {
            assert_eq!(&format!("{:x}", Sha256::digest(&image.pixels)), digest, "{path}");
        }
        let means = sample.facts.get("mean_rgba").into_iter().flat_map(|means| means.split(','));
        for (channel, expected) in means.enumerate() {
            let sum: f64 = image.pixels.chunks(4).map(|pixel| f64::from(pixel[channel])).sum();
            let mean = sum / f64::from(image.width * image.height);
            assert!((mean - expected.parse::<f64>().unwrap()).abs() < 0.01, "{path}: {mean}");
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_corpus_jpegs_have_their_upright_sizes() {
    for sample in samples("jpeg") {
        let upright = [sample.number("display_width"), sample.number("display_height")];
        assert_eq!(size(&Image::load(&sample.path).unwrap()), upright, "{:?}", sample.path);
    }
}

/// 32 by 16 and black, with its top left quarter white.
fn jpeg(orientation: u8) -> Vec<u8> {
    let pixel = |at: u32| [if at % 32 < 16 && at / 32 < 8 { 255 } else { 0 }; 3];
    let pixels: Vec<u8> = (0..32 * 16).flat_map(pixel).collect();
    let mut exif = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0".to_vec();
    exif.extend([orientation, 0, 0, 0, 0, 0, 0]);
    let mut bytes = Vec::new();
    let mut encoder = JpegEncoder::new(&mut bytes);
    encoder.set_exif_metadata(exif).unwrap();
    encoder.write_image(&pixels, 32, 16, Rgb8).unwrap();
    bytes
}

#[test]
fn all_eight_exif_orientations_turn_upright() {
    // EXIF gives the sides at which the stored first row and first column are shown.
    let corners = [(0, 0), (1, 0), (1, 1), (0, 1), (0, 0), (1, 0), (1, 1), (0, 1)];
    for (orientation, white) in (1..).zip(corners) {
        let Image { width, height, pixels } = Image::decode(&jpeg(orientation)).unwrap();
        assert_eq!((width, height), if orientation < 5 { (32, 16) } else { (16, 32) });
        for (right, bottom) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let at = (bottom * (height - 1) * width + right * (width - 1)) as usize * 4;
            assert_eq!(pixels[at] > 128, (right, bottom) == white, "orientation {orientation}");
        }
    }
}

#[test]
fn a_huge_image_is_refused_from_its_header() {
    let mut bytes = jpeg(1);
    let frame = bytes.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    bytes[frame + 5..frame + 9].fill(0xea);
    let error = Image::decode(&bytes).unwrap_err();
    assert_eq!(error.cause(), "the image is 60138 x 60138 pixels; the limit is 16384 a side");
}

#[test]
fn broken_images_name_the_file_and_the_cause() {
    let folder = Folder::new();
    folder.png("whole.png", 9);
    let (png, jpeg) = (std::fs::read(folder.path("whole.png")).unwrap(), jpeg(1));
    for (bytes, cause) in [
        (&png[..png.len() - 20], "the PNG cannot be decoded"),
        (&jpeg[..jpeg.len() - 8], "the JPEG is cut short"),
        (b"", "this is not a PNG or JPEG image"),
        (b"version https://git-lfs.github.com/spec/v1", "this is a Git LFS pointer"),
    ] {
        let path = folder.write("broken.png", bytes);
        let error = Image::load(&path).unwrap_err().to_string();
        assert!(error.starts_with(&format!("{}: {cause}", path.display())), "{error}");
    }
    assert_eq!(Image::load(folder.write("misnamed.png", jpeg)).unwrap().width, 32);
}
