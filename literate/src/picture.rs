//! Arrays as pictures, and pictures as arrays.

use std::io::{Cursor, Write};

use braidc_ir::interface::Primitive;
use braidc_values::{Scalar, Type, Value};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::{colorspace::ColorSpace, options::DecoderOptions};

use crate::datum::Datum;
use crate::{Expr, Host, Result, Session, fail, ffmpeg, video};

const LEFT_TO_FFMPEG: [&str; 7] = ["jpg", "jpeg", "bmp", "ppm", "tif", "tiff", "webp"];
pub const PIXELS: &str = "of u32, i32, u8, f32, f64 or bool";

pub struct Picture {
    pub width: u32,
    pub height: u32,
    /// Three bytes for each pixel, row by row from the top.
    pub rgb: Vec<u8>,
}

pub fn is_pixel(element: Primitive) -> bool {
    use Primitive::*;
    matches!(element, U32 | I32 | U8 | Bool) || element.is_float()
}

impl Picture {
    pub fn of(session: &mut Session, datum: Datum) -> Result<Picture> {
        let wanted = format!("a two-dimensional array {PIXELS}");
        let value =
            session.plain(datum, &wanted, |ty| ty.shape.len() == 2 && is_pixel(ty.element))?;
        let Type { shape, element } = value.ty();
        let (Ok(height @ 1..), Ok(width @ 1..)) = (shape[0].try_into(), shape[1].try_into()) else {
            return fail(format!("a picture cannot be {} by {} pixels", shape[1], shape[0]));
        };
        let rgb = match element {
            // Alpha is ignored, since programs mostly leave it at zero.
            Primitive::U32 | Primitive::I32 => {
                let mut rgb = vec![0; value.bytes().len() / 4 * 3];
                for (pixel, &[b, g, r, _]) in
                    rgb.as_chunks_mut().0.iter_mut().zip(value.bytes().as_chunks().0)
                {
                    *pixel = [r, g, b];
                }
                rgb
            }
            Primitive::U8 => value.bytes().iter().flat_map(|&grey| [grey; 3]).collect(),
            _ => value.elements().flat_map(|it| [(it.to_f64() * 255.0).round() as u8; 3]).collect(),
        };
        Ok(Picture { width, height, rgb })
    }

    fn write_png(&self, out: &mut dyn Write) -> Result<()> {
        let mut encoder = png::Encoder::new(out, self.width, self.height);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&self.rgb)?;
        Ok(writer.finish()?)
    }
}

/// It is a PNG, unless `format` names another kind of picture.
pub fn write(
    session: &mut Session,
    expr: &Expr,
    format: Option<&str>,
    out: &mut dyn Write,
) -> Result<()> {
    let datum = session.evaluate(expr)?;
    let picture = Picture::of(session, datum)?;
    match format {
        Some("gif") => video::write_gif(picture, &mut std::iter::empty(), 1, false, out),
        Some(format) if LEFT_TO_FFMPEG.contains(&format) => {
            let mut png = Vec::new();
            picture.write_png(&mut png)?;
            ffmpeg::transcode(session.host(), &png, ffmpeg::ONE_PICTURE, format, out)
        }
        _ => picture.write_png(out),
    }
}

/// Gives a `[][]u32` of ARGB.
pub fn decode(host: &dyn Host, contents: &[u8]) -> Result<Value> {
    match contents {
        [0x89, b'P', b'N', b'G', ..] => decode_png(contents),
        [0xff, 0xd8, ..] => decode_jpeg(contents),
        _ => {
            let mut png = Vec::new();
            ffmpeg::transcode(host, contents, ffmpeg::ONE_PICTURE, "png", &mut png)?;
            decode_png(&png)
        }
    }
}

fn decode_png(contents: &[u8]) -> Result<Value> {
    let mut decoder = png::Decoder::new(Cursor::new(contents));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info()?;
    // A damaged header may ask for any amount.
    let (size, mut samples) = (reader.output_buffer_size().unwrap_or(usize::MAX), Vec::new());
    samples.try_reserve_exact(size)?;
    samples.resize(size, 0);
    let frame = reader.next_frame(&mut samples)?;
    Ok(argb(frame.width.into(), frame.height.into(), &samples[..frame.buffer_size()]))
}

fn decode_jpeg(contents: &[u8]) -> Result<Value> {
    let options = DecoderOptions::default().jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut decoder =
        JpegDecoder::new_with_options(Cursor::new(contents), options.set_strict_mode(true));
    let samples = decoder.decode()?;
    let (width, height) = decoder.dimensions().ok_or("it has no size")?;
    Ok(argb(width as u64, height as u64, &samples))
}

/// The number of samples tells whether they are grey or RGB, and whether they have alpha.
fn argb(width: u64, height: u64, samples: &[u8]) -> Value {
    let pixels = samples.chunks_exact(samples.len() / (width * height) as usize).map(|pixel| {
        let channels = match *pixel {
            [grey] => [u8::MAX, grey, grey, grey],
            [grey, alpha] => [alpha, grey, grey, grey],
            [r, g, b] => [u8::MAX, r, g, b],
            _ => [pixel[3], pixel[0], pixel[1], pixel[2]],
        };
        Scalar::Integer(u32::from_be_bytes(channels).into())
    });
    Value::new(Type { shape: vec![height, width], element: Primitive::U32 }, pixels)
}
