//! `:video`. Each frame goes to the encoder as soon as it is made.

use std::io::Write;

use crate::datum::{Call, Datum};
use crate::picture::{PIXELS, Picture, is_pixel};
use crate::settings::Settings;
use crate::{Expr, Host, Result, Session, fail, ffmpeg};

const DEFAULT_FPS: u32 = 30;
/// In hundredths of a second. Browsers take a shorter delay to mean a long one.
const SHORTEST_GIF_DELAY: u64 = 2;
/// From 1 to 30. It matters only for a frame of more than 256 colours.
const GIF_QUANTISER_SPEED: i32 = 10;
const VP9: &str = "-c:v libvpx-vp9 -pix_fmt yuv420p -crf 24 -b:v 0 -deadline realtime -cpu-used 8";

type Frames<'a> = &'a mut dyn Iterator<Item = Result<Picture>>;

enum Source {
    Array(std::rc::Rc<braidc_values::Value>),
    /// The state is taken out for each step, which may then consume it.
    Steps {
        step: Call,
        state: Option<Datum>,
    },
}

impl Source {
    /// With the number of frames.
    fn of(session: &mut Session, datum: Datum) -> Result<(Source, u64)> {
        if let Some([Datum::Function(step), state, count]) = session.tuple(&datum)?.as_deref() {
            let source = Source::Steps { step: step.clone(), state: Some(state.clone()) };
            return Ok((source, session.count(count.clone())?));
        }
        let wanted = format!("a three-dimensional array {PIXELS}, or (step, state, frames)");
        let array =
            session.plain(datum, &wanted, |it| it.shape.len() == 3 && is_pixel(it.element))?;
        Ok((Source::Array(array.clone()), array.ty().shape[0]))
    }

    fn frame(&mut self, session: &mut Session, number: u64) -> Result<Picture> {
        let pixels = match self {
            Source::Array(array) => array.row(number).expect("the frames were counted").into(),
            Source::Steps { step, state } => {
                let call = session.extended(step.clone(), state.take().into_iter().collect())?;
                let result = session.finish(call)?;
                let Some(Ok([pixels, next])) = session.tuple(&result)?.map(<[_; 2]>::try_from)
                else {
                    return result.is_not("the step to give a picture and a state");
                };
                *state = Some(next);
                pixels
            }
        };
        Picture::of(session, pixels)
    }
}

pub fn write(
    session: &mut Session,
    expr: &Expr,
    settings: &Settings,
    format: &str,
    out: &mut dyn Write,
) -> Result<()> {
    let (host, datum) = (session.host(), session.evaluate(expr)?);
    let (mut source, count) = Source::of(session, datum)?;
    if count == 0 {
        return fail("a video needs at least one frame");
    }
    let first = source.frame(session, 0)?;
    let size = (first.width, first.height);
    let mut rest = (1..count).map(|number| match source.frame(session, number)? {
        frame if (frame.width, frame.height) == size => Ok(frame),
        Picture { width, height, .. } => fail(format!(
            "frame {number} is {width} by {height} pixels, but the first is {} by {}",
            size.0, size.1
        )),
    });
    let fps = settings.fps.unwrap_or(DEFAULT_FPS);
    match format {
        "gif" => write_gif(first, &mut rest, fps, settings.loops != Some(false), out),
        "webm" => write_webm(host, first, &mut rest, fps, out),
        _ => fail("the name of a video's file must end in `.webm` or `.gif`"),
    }
}

pub fn write_gif(
    first: Picture,
    rest: Frames,
    fps: u32,
    loops: bool,
    out: &mut dyn Write,
) -> Result<()> {
    let (Ok(width), Ok(height)) = (first.width.try_into(), first.height.try_into()) else {
        return fail(format!("a GIF can be at most {} pixels wide and high", u16::MAX));
    };
    let mut encoder = gif::Encoder::new(out, width, height, &[])?;
    if loops {
        encoder.set_repeat(gif::Repeat::Infinite)?;
    }
    let start_of = |number: u64| number * 100 / u64::from(fps);
    for (picture, number) in [Ok(first)].into_iter().chain(rest).zip(0..) {
        let mut frame =
            gif::Frame::from_rgb_speed(width, height, &picture?.rgb, GIF_QUANTISER_SPEED);
        frame.delay = (start_of(number + 1) - start_of(number)).max(SHORTEST_GIF_DELAY) as u16;
        encoder.write_frame(&frame)?;
    }
    encoder.into_inner()?;
    Ok(())
}

fn write_webm(
    host: &dyn Host,
    first: Picture,
    rest: Frames,
    fps: u32,
    out: &mut dyn Write,
) -> Result<()> {
    let Picture { width, height, .. } = first;
    let flags = format!("-f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {fps} -i pipe:0 {VP9}");
    let mut frames = [Ok(first)].into_iter().chain(rest);
    let mut feed = |input: &mut dyn Write| frames.try_for_each(|it| Ok(input.write_all(&it?.rgb)?));
    ffmpeg::convert(host, &Vec::from_iter(flags.split(' ')), &mut feed, "webm", out)
}
