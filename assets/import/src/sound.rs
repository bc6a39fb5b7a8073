//! WAV and Ogg Vorbis, decoded whole.

use std::io::{Cursor, ErrorKind};

use filbert_assets::{Error, Result};
use filbert_audio::sound::{Sound, SoundSettings};
use symphonia::core::codecs::audio::AudioDecoderOptions;
use symphonia::core::errors::Error as AudioError;
use symphonia::core::formats::{FormatOptions, FormatReader, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::default::formats::{OggReader, WavReader};

use crate::limits;
use crate::sources::Sources;

pub(crate) fn read(sources: &mut Sources, settings: SoundSettings) -> Result<Sound> {
    from_bytes(sources.read()?, settings, |warning| sources.warn(0, warning))
}

pub(crate) fn from_bytes(
    bytes: Vec<u8>,
    settings: SoundSettings,
    warn: impl FnOnce(&str),
) -> Result<Sound> {
    let mut sound = decode(open(bytes)?.as_mut(), warn)?;
    // One sample that isn't finite would silence the whole mix.
    sound.samples.iter_mut().filter(|sample| !sample.is_finite()).for_each(|sample| *sample = 0.0);
    if settings.mono {
        let mean = |frame: &[f32]| frame.iter().sum::<f32>() / frame.len() as f32;
        sound.samples = sound.samples.chunks(sound.channels.into()).map(mean).collect();
        sound.channels = 1;
    }
    Ok(sound)
}

fn open(mut bytes: Vec<u8>) -> Result<Box<dyn FormatReader>> {
    let stream = |bytes| MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
    let options = FormatOptions::default();
    if bytes.starts_with(b"RIFF") {
        check_wav(&mut bytes)?;
        Ok(Box::new(WavReader::try_new(stream(bytes), options).map_err(broken)?))
    } else if bytes.starts_with(b"OggS") {
        check_ogg(&bytes)?;
        Ok(Box::new(OggReader::try_new(stream(bytes), options).map_err(broken)?))
    } else {
        Err(Error::new("this is not a WAV or Ogg file"))
    }
}

fn decode(reader: &mut dyn FormatReader, warn: impl FnOnce(&str)) -> Result<Sound> {
    let silent = || Error::new("the file has no sound that Filbert can decode");
    let track = reader.default_track(TrackType::Audio).ok_or_else(silent)?;
    let codec = track.codec_params.as_ref().and_then(|codec| codec.audio()).ok_or_else(silent)?;
    let (id, stated_frames) = (track.id, track.num_frames);
    let channels = codec.channels.as_ref().map_or(0, |channels| channels.count()) as u16;
    let sample_rate = codec.sample_rate.unwrap_or(0);
    if channels == 0 || sample_rate == 0 {
        return Err(Error::new(format!("the sound has {channels} channels at {sample_rate} Hz")));
    }
    let stated_samples = stated_frames.unwrap_or(0).saturating_mul(channels.into());
    limits::check(stated_samples, limits::SAMPLES, "samples")?;
    let mut decoder = symphonia::default::get_codecs()
        .make_audio_decoder(codec, &AudioDecoderOptions::default())
        .map_err(broken)?;
    let (mut samples, mut block) = (Vec::new(), Vec::<f32>::new());
    loop {
        match reader.next_packet() {
            Ok(Some(packet)) if packet.track_id == id => {
                decoder.decode(&packet).map_err(broken)?.copy_to_vec_interleaved(&mut block);
                limits::check((samples.len() + block.len()) as u64, limits::SAMPLES, "samples")?;
                samples.extend_from_slice(&block);
            }
            Ok(Some(_)) => {}
            Ok(None) => break,
            Err(AudioError::ResetRequired) => {
                warn("only the first of the file's chained streams is used");
                break;
            }
            Err(error) => return Err(broken(error)),
        }
    }
    Ok(Sound { sample_rate, channels, samples })
}

/// Checks the lengths of a WAV's chunks, which the decoder trusts. It also fills in the lengths
/// that a recorder could not know because it was writing to a pipe.
fn check_wav(bytes: &mut [u8]) -> Result<()> {
    let mut at = 12;
    while let Some(&[a, b, c, d, ref length @ ..]) =
        bytes.get(at..).and_then(<[u8]>::first_chunk::<8>)
    {
        let (length, left) = (u32::from_le_bytes(*length) as usize, bytes.len() - at - 8);
        if [a, b, c, d] == *b"data" {
            let is_open = length >= 0x7fff_f000;
            if length > left && !is_open {
                break;
            }
            let whole = bytes.len() as u32 - 8;
            bytes[4..8].copy_from_slice(&whole.to_le_bytes());
            bytes[at + 4..at + 8].copy_from_slice(&(length.min(left) as u32).to_le_bytes());
            return Ok(());
        }
        // Other chunks are renamed to `JUNK`, since they aren't needed and the decoder is strict
        // about them.
        if [a, b, c, d] == *b"fmt " {
            check_wav_format(&bytes[at + 8..])?;
        } else {
            bytes[at..at + 4].copy_from_slice(b"JUNK");
        }
        at = at.saturating_add(8 + length + length % 2);
    }
    Err(cut_short())
}

/// Checks the number of channels and of bits in a sample, which the decoder multiplies without
/// checking.
fn check_wav_format(chunk: &[u8]) -> Result<()> {
    let fields = chunk.first_chunk::<16>().ok_or_else(cut_short)?;
    let field = |at: usize| u16::from_le_bytes([fields[at], fields[at + 1]]).into();
    limits::check(field(2), limits::CHANNELS, "channels")?;
    limits::check(field(14), 64, "bits in a sample")
}

/// Checks that an Ogg file's pages are whole, since the decoder stops silently at a truncated one.
/// It also refuses Opus.
fn check_ogg(mut bytes: &[u8]) -> Result<()> {
    const HEADER: usize = 27;
    if bytes.get(HEADER + 1..).is_some_and(|packet| packet.starts_with(b"OpusHead")) {
        return Err(Error::new("this is Ogg Opus; convert it to Ogg Vorbis or WAV"));
    }
    while bytes.starts_with(b"OggS") {
        let segments = usize::from(*bytes.get(HEADER - 1).ok_or_else(cut_short)?);
        let lengths = bytes.get(HEADER..HEADER + segments).ok_or_else(cut_short)?;
        let body: usize = lengths.iter().map(|&length| usize::from(length)).sum();
        bytes = bytes.get(HEADER + segments + body..).ok_or_else(cut_short)?;
    }
    Ok(())
}

fn cut_short() -> Error {
    Error::new("the sound is cut short")
}

fn broken(error: AudioError) -> Error {
    match error {
        AudioError::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => cut_short(),
        error => Error::new(format!("the sound cannot be decoded: {error}")),
    }
}
