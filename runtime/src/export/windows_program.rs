//! Gives a Windows program a game's icon, title and version, and stops it opening a console.

use std::error::Error;
use std::io::Cursor;

use editpe::constants::{
    CODE_PAGE_ID_EN_US, IMAGE_SUBSYSTEM_WINDOWS_GUI, LANGUAGE_ID_EN_US, VS_FILE_DESCRIPTION,
    VS_FILE_VERSION, VS_PRODUCT_NAME, VS_PRODUCT_VERSION,
};
use editpe::types::{FixedFileInfo, VersionU16, VersionU32};
use editpe::{Image, VersionInfo, VersionStringTable};
use filbert_assets::ProjectSettings;

use crate::icon::Icon;

/// The sizes at which Windows shows an icon, in pixels.
const ICON_SIDES: [u32; 6] = [16, 24, 32, 48, 64, 256];

/// A program's headers, with its list of sections, lie within this many bytes.
const HEADER_BYTES: usize = 4096;

/// Returns a copy of `program` that presents itself as the game.
pub(super) fn brand(
    program: &[u8],
    settings: &ProjectSettings,
    icon: Option<&Icon>,
) -> Result<Vec<u8>, Box<dyn Error + Send + Sync>> {
    let mut image = Image::parse(program)?;
    let image_lacked_resources = image.resource_directory().is_none();
    let mut resources = image.resource_directory().cloned().unwrap_or_default();
    resources.set_version_info(&version_info(settings))?;
    if let Some(icon) = icon {
        resources.set_main_icon(ico_file(icon)?)?;
    }
    image.set_resource_directory(resources)?;
    image.set_subsystem(IMAGE_SUBSYSTEM_WINDOWS_GUI);
    let mut branded = image.data().to_vec();
    // MinGW puts symbols after the last section. `editpe` moves them, but not the offset to them.
    let growth = branded.len().saturating_sub(program.len());
    super::strip::move_symbols(&mut branded, growth);
    // Windows finds resources in any section, but many tools look for the usual name.
    let headers = branded.len().min(HEADER_BYTES);
    if image_lacked_resources
        && let Some(at) = branded[..headers].windows(8).position(|name| name == b".pedata\0")
    {
        branded[at..][..8].copy_from_slice(b".rsrc\0\0\0");
    }
    Ok(branded)
}

fn version_info(ProjectSettings { name, version, .. }: &ProjectSettings) -> VersionInfo {
    let (language, code_page) = (LANGUAGE_ID_EN_US, CODE_PAGE_ID_EN_US);
    let mut table =
        VersionStringTable { key: format!("{language:04X}{code_page:04X}"), ..Default::default() };
    let texts = [
        (VS_FILE_DESCRIPTION, name),
        (VS_PRODUCT_NAME, name),
        (VS_FILE_VERSION, version),
        (VS_PRODUCT_VERSION, version),
    ];
    table
        .strings
        .extend(texts.map(|(key, text)| (key.into(), text.replace(char::is_control, " "))));
    let [major, minor, patch, build] = version_numbers(version).map(u32::from);
    let numbers = VersionU32 { major: major << 16 | minor, minor: patch << 16 | build };
    let info =
        FixedFileInfo { file_version: numbers, product_version: numbers, ..Default::default() };
    let translation = VersionU16 { major: language, minor: code_page };
    VersionInfo { info, strings: vec![table], vars: vec![translation] }
}

/// The first run of dotted numbers in a version, so `v1.2-beta3` gives 1.2.0.0.
fn version_numbers(version: &str) -> [u16; 4] {
    let start = version.trim_start_matches(|letter: char| !letter.is_ascii_digit());
    let run = start.split(|letter: char| !letter.is_ascii_digit() && letter != '.').next();
    let mut numbers = run.unwrap_or_default().split('.');
    [(); 4].map(|()| numbers.next().and_then(|number| number.parse().ok()).unwrap_or(0))
}

/// An `.ico` file: a header, an entry for each size, and then each size as a PNG.
fn ico_file(icon: &Icon) -> image::ImageResult<Vec<u8>> {
    const ENTRY_BYTES: usize = 16;
    let (mut file, mut pictures) = (vec![0, 0, 1, 0, ICON_SIDES.len() as u8, 0], Vec::new());
    let pictures_start = file.len() + ICON_SIDES.len() * ENTRY_BYTES;
    for side in ICON_SIDES {
        let mut png = Vec::new();
        icon.square(side).write_to(&mut Cursor::new(&mut png), image::ImageFormat::Png)?;
        // A side of 256 is written as 0. The rest says: no palette, one plane, 32 bits a pixel.
        file.extend([side as u8, side as u8, 0, 0, 1, 0, 32, 0]);
        file.extend((png.len() as u32).to_le_bytes());
        file.extend(((pictures_start + pictures.len()) as u32).to_le_bytes());
        pictures.extend(png);
    }
    file.extend(pictures);
    Ok(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_gives_its_first_numbers() {
        assert_eq!(version_numbers("1.20.3"), [1, 20, 3, 0]);
        assert_eq!(version_numbers("v1.2-beta3"), [1, 2, 0, 0]);
        assert_eq!(version_numbers("Early access"), [0; 4]);
    }
}
