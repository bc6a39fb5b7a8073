//! Textures on their way to the GPU: strips, mipmaps and reloads.

use filbert::scene::Sprite;
use filbert_assets::{Assets, Filter, Image, Project, Texture, TextureSettings};

use crate::studio::{BLACK, GREEN, RED, Rgba, Studio, WHITE, check, encode, rect};

fn show(studio: &mut Studio, image: Image, settings: TextureSettings, height: u32) {
    let texture = studio.assets.add("shown", Texture::new(image, settings));
    studio.world.spawn((rect(0, 0, 1, height), Sprite { texture, ..Sprite::default() }));
}

#[test]
fn a_texture_of_several_strips_has_every_row_in_place() {
    let (width, height) = (4096, 1100);
    let row = |y: u32| -> Rgba { [y as u8, (y >> 8) as u8 * 50, 7, 255] };
    let pixels = (0..height).map(|y| row(y).repeat(width as usize)).collect::<Vec<_>>().concat();
    let (mut studio, mut settings) = (Studio::new(1, height), TextureSettings::default());
    settings.filter = Filter::Nearest;
    show(&mut studio, Image { width, height, pixels }, settings, height);
    check(&studio.draw(), 0, |_, y| row(height - 1 - y));
}

#[test]
fn a_shrunk_texture_is_averaged_only_if_it_has_mipmaps() {
    // The one pixel's centre falls between the two black rows.
    let pixels = [WHITE, BLACK, BLACK, WHITE].concat();
    for (mipmaps, expected) in [(true, encode([0.5; 3])), (false, BLACK)] {
        let (mut studio, mut settings) = (Studio::new(1, 1), TextureSettings::default());
        settings.mipmaps = mipmaps;
        show(&mut studio, Image { width: 1, height: 4, pixels: pixels.clone() }, settings, 1);
        check(&studio.draw(), 1, |_, _| expected);
    }
}

#[test]
fn a_reloaded_file_shows_in_the_next_frame() {
    let folder = tempfile::tempdir().unwrap();
    let (mut studio, assets) = (Studio::new(1, 1), Assets::new(Project::bare(folder.path())));
    studio.world.insert_transient(assets.clone());
    let texture = assets.id_of("a.png").into();
    studio.world.spawn((rect(0, 0, 1, 1), Sprite { texture, ..Sprite::default() }));
    for (width, color) in [(1, RED), (64, GREEN)] {
        let image = Image { width, height: 1, pixels: color.repeat(width as usize) };
        image.save_png(folder.path().join("a.png")).unwrap();
        assets.refresh();
        check(&studio.draw(), 0, |_, _| color);
    }
}
