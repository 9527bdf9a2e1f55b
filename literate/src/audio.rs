//! Arrays as sound, and sound as arrays. A row is a channel.

use std::io::{Cursor, Write};

use braidc_ir::interface::Primitive;
use braidc_values::{Scalar, Type, Value};
use hound::{SampleFormat, WavReader, WavSpec, WavWriter};
use itertools::Itertools;

use crate::settings::Settings;
use crate::{Expr, Host, Result, Session, fail, ffmpeg};

const DEFAULT_FREQUENCY: u32 = 44_100;
const MOST_CHANNELS: u64 = 64;

/// The largest size of a signed sample.
fn full_scale(bits: u32) -> f64 {
    2f64.powi(bits as i32 - 1)
}

pub fn write(
    session: &mut Session,
    expr: &Expr,
    settings: &Settings,
    format: &str,
    out: &mut dyn Write,
) -> Result<()> {
    let is_sound = |ty: &Type| {
        let is_sample = ty.element.is_float() || ty.element.is_integer() && ty.element.bits() < 64;
        is_sample && matches!(ty.shape.len(), 1 | 2)
    };
    let wanted = "an array of floats or of integers of up to 32 bits, or an array of such channels";
    let datum = session.evaluate(expr)?;
    let sound = session.plain(datum, wanted, is_sound)?;
    let wav = wav(&sound, settings.sampling_frequency.unwrap_or(DEFAULT_FREQUENCY))?;
    match format {
        "wav" => Ok(out.write_all(&wav)?),
        _ => ffmpeg::transcode(session.host(), &wav, &[], format, out),
    }
}

/// With samples of 16 bits.
fn wav(sound: &Value, sample_rate: u32) -> Result<Vec<u8>> {
    let Type { shape, element } = sound.ty();
    let channels = if let [channels, _] = shape[..] { channels } else { 1 };
    if !(1..=MOST_CHANNELS).contains(&channels) {
        return fail(format!(
            "a sound has 1 to {MOST_CHANNELS} channels, one a row, not {channels}"
        ));
    }
    let scale = if element.is_float() { 1.0 } else { full_scale(element.bits()) };
    let silence = if element.is_float() || element.is_signed() { 0.0 } else { scale };
    let sample = |it: Scalar| ((it.to_f64() - silence) / scale * full_scale(16)).round() as i16;
    let samples = sound.elements().map(sample).collect_vec();

    let (sample_format, length) = (SampleFormat::Int, samples.len() / channels as usize);
    let spec =
        WavSpec { channels: channels as u16, sample_rate, bits_per_sample: 16, sample_format };
    let mut contents = Cursor::new(Vec::new());
    let mut writer = WavWriter::new(&mut contents, spec)?;
    for time in 0..length {
        samples[time..].iter().step_by(length).try_for_each(|&it| writer.write_sample(it))?;
    }
    writer.finalize()?;
    Ok(contents.into_inner())
}

/// Gives a `[][]f64` of samples from -1 to 1.
pub fn decode(host: &dyn Host, contents: &[u8]) -> Result<Value> {
    match decode_wav(contents) {
        Ok(sound) => Ok(sound),
        // ffmpeg would pass over the loss.
        Err(hound::Error::IoError(_)) => fail("it is cut short"),
        Err(_) => {
            let mut wav = Vec::new();
            ffmpeg::transcode(host, contents, &["-c:a", "pcm_f32le"], "wav", &mut wav)?;
            Ok(decode_wav(&wav)?)
        }
    }
}

fn decode_wav(contents: &[u8]) -> hound::Result<Value> {
    let reader = WavReader::new(contents)?;
    let WavSpec { channels, bits_per_sample, sample_format, .. } = reader.spec();
    let scale = full_scale(bits_per_sample.into());
    let samples: Vec<f64> = match sample_format {
        SampleFormat::Float => reader.into_samples::<f32>().map_ok(f64::from).try_collect()?,
        SampleFormat::Int => {
            reader.into_samples::<i32>().map_ok(|it| f64::from(it) / scale).try_collect()?
        }
    };
    let instants = samples.chunks_exact(channels.into());
    let ty = Type { shape: vec![channels.into(), instants.len() as u64], element: Primitive::F64 };
    let channel = |at: usize| instants.clone().map(move |instant| Scalar::Float(instant[at]));
    Ok(Value::new(ty, (0..channels.into()).flat_map(channel)))
}
