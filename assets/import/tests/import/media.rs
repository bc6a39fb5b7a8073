//! Sounds and fonts.

use filbert_import::{ImportSettings, import};

use super::{asset, floats, load, refused};
use crate::support::Folder;

/// A stereo WAV at 8 kHz, with a chunk of odd length before its samples.
pub fn wav(format: u16, bits: u16, data: &[u8]) -> Vec<u8> {
    let word = |number: usize| (number as u32).to_le_bytes();
    let rate = 2000 * bits;
    let format = [format, 2, 8000, 0, rate, 0, bits / 4, bits].map(u16::to_le_bytes);
    let head = [b"RIFF", &word(48 + data.len())[..], b"WAVEfmt ", &word(16), format.as_flattened()];
    [&head.concat(), &b"LIST\x03\0\0\0abc\0data"[..], &word(data.len()), data].concat()
}

#[test]
fn wavs_of_each_depth_give_the_same_samples() {
    let folder = Folder::new();
    for bytes in [
        wav(1, 8, &[0xc0, 0x00]),
        wav(1, 16, &[0, 0x40, 0, 0x80]),
        wav(1, 24, &[0, 0, 0x40, 0, 0, 0x80]),
        wav(3, 32, &floats(&[0.5, -1.0])),
    ] {
        let path = folder.write("a.WAV", bytes);
        let sound = asset!(Sound, load(&path));
        assert_eq!((sound.sample_rate, sound.channels, sound.samples), (8000, 2, vec![0.5, -1.0]));
        let mut settings = ImportSettings::default();
        settings.sound.mono = true;
        assert_eq!(asset!(Sound, import(&path, &settings).unwrap()).samples, [-0.25]);
    }
}

#[test]
fn a_wav_may_leave_its_length_open_but_not_be_cut_short() {
    let mut bytes = wav(1, 16, &[0; 40]);
    refused("a.wav", &bytes[..80], None, "cut short");
    bytes[4..8].fill(0xff);
    bytes[52..56].fill(0xff);
    assert_eq!(asset!(Sound, load(Folder::new().write("a.wav", bytes))).frames(), 10);
    refused("a.ogg", "ID3", None, "not a WAV or Ogg");
    refused("a.ogg", "OggS", None, "cut short");
}

#[test]
fn a_font_gives_its_family() {
    let font = asset!(Font, load(Folder::new().write("a.ttf", notosans::REGULAR_TTF)));
    assert_eq!((&*font.family, font.bytes.len()), ("Noto Sans", notosans::REGULAR_TTF.len()));
    refused("a.ttf", &notosans::REGULAR_TTF[..100_000], None, "cut short");
    refused("a.otf", "wOF2", None, "not a whole TrueType or OpenType font");
}

#[test]
fn an_ogg_that_is_cut_between_pages_is_refused() {
    let whole = include_bytes!("../../../../samples/platformer/sounds/day.ogg");
    let pages = whole.windows(4).enumerate().filter(|(_, bytes)| bytes == b"OggS");
    let cut = pages.map(|(at, _)| at).nth(3).unwrap();
    refused("a.ogg", &whole[..cut], None, "cut short");
}
