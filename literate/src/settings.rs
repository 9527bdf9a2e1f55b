//! The `key: value` lines that follow a directive's semicolon.

use std::ops::RangeInclusive;
use std::str::FromStr;

use braidc_source::Diagnostic;
use itertools::Itertools;

use crate::Backend;
use crate::script::{Parsed, Parser};

#[derive(Default)]
pub struct Settings {
    pub file: Option<String>,

    pub fps: Option<u32>,
    pub loops: Option<bool>,
    pub autoplays: Option<bool>,
    /// Of a video or a sound, as its extension.
    pub format: Option<String>,
    pub sampling_frequency: Option<u32>,

    /// The width and the height.
    pub size: Option<(u32, u32)>,
    pub title: Option<String>,
    pub x_label: Option<String>,
    pub y_label: Option<String>,

    pub samples: Option<u32>,
    pub seed: Option<u64>,
    pub bins: Option<u32>,
    pub range: Option<(f64, f64)>,
    pub field: Option<String>,

    pub runs: Option<u32>,
    pub backends: Vec<Backend>,
}

/// On failure, what was expected.
type Read<T> = Result<T, String>;

impl Settings {
    /// `lines` is a part of the parser's text.
    pub fn parse(lines: &str, known: &[&str], parser: &Parser) -> Parsed<Settings> {
        let mut settings = Settings::default();
        for line in lines.lines().map(str::trim).filter(|line| !line.is_empty()) {
            let parts = line.split_once(':').map(|(key, value)| (key.trim(), value.trim()));
            let Some((key, value)) = parts.filter(|(key, _)| known.contains(key)) else {
                let help = format!("write `key: value`, with one of {}", known.join(", "));
                let error = Diagnostic::new(parser.span(line), "the directive has no such setting");
                return Err(error.help((!known.is_empty()).then_some(help)));
            };
            settings.set(key, value).map_err(|wanted| {
                Diagnostic::new(parser.span(value), format!("`{key}` must be {wanted}"))
            })?;
        }
        Ok(settings)
    }

    fn set(&mut self, key: &str, value: &str) -> Read<()> {
        match key {
            "file" => self.file = Some(file_name(value)?),
            "fps" => self.fps = Some(whole(value, 1..=1000)?),
            "loop" | "repeat" => self.loops = Some(truth(value)?),
            "autoplay" => self.autoplays = Some(truth(value)?),
            "format" if !["webm", "gif"].contains(&value) => return Err("webm or gif".into()),
            "format" | "codec" => self.format = Some(extension(value)?),
            "sampling_frequency" => self.sampling_frequency = Some(whole(value, 1..=1_000_000)?),
            "size" => self.size = Some(size(value)?),
            "title" => self.title = Some(value.to_owned()),
            "xlabel" => self.x_label = Some(value.to_owned()),
            "ylabel" => self.y_label = Some(value.to_owned()),
            "samples" => self.samples = Some(whole(value, 1..=1_000_000_000)?),
            "seed" => self.seed = Some(value.parse().map_err(|_| "a whole number")?),
            "bins" => self.bins = Some(whole(value, 1..=10_000)?),
            "range" => self.range = Some(range(value)?),
            "field" => self.field = Some(value.to_owned()),
            "runs" => self.runs = Some(whole(value, 1..=1_000_000)?),
            "backends" => self.backends = backends(value)?,
            _ => unreachable!("every directive's keys are here"),
        }
        Ok(())
    }
}

fn file_name(text: &str) -> Read<String> {
    let is_forbidden = |letter: char| letter == '/' || letter.is_control();
    if text.is_empty() || text.starts_with('.') || text.contains(is_forbidden) {
        return Err("a name with no folder, that does not start with a dot".into());
    }
    Ok(text.to_owned())
}

fn extension(text: &str) -> Read<String> {
    if text.is_empty() || !text.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return Err("a name such as wav, flac, mp3, ogg or opus".into());
    }
    Ok(text.to_ascii_lowercase())
}

fn truth(text: &str) -> Read<bool> {
    text.parse().map_err(|_| "true or false".into())
}

fn whole(text: &str, allowed: RangeInclusive<u32>) -> Read<u32> {
    let number = text.replace('_', "").parse().ok().filter(|number| allowed.contains(number));
    number.ok_or_else(|| format!("a whole number from {} to {}", allowed.start(), allowed.end()))
}

fn pair<T: FromStr>(text: &str) -> Option<(T, T)> {
    let (first, second) = text.strip_prefix('(')?.strip_suffix(')')?.split_once(',')?;
    Some((first.trim().parse().ok()?, second.trim().parse().ok()?))
}

fn size(text: &str) -> Read<(u32, u32)> {
    let fits = |&(width, height): &(u32, u32)| width.min(height) > 0 && width.max(height) <= 20_000;
    pair(text).filter(fits).ok_or_else(|| "`(width, height)`, each from 1 to 20000".into())
}

fn range(text: &str) -> Read<(f64, f64)> {
    let is_proper = |&(low, high): &(f64, f64)| low < high && (high - low).is_finite();
    pair(text).filter(is_proper).ok_or_else(|| "`(low, high)`, with the lower first".into())
}

fn backends(text: &str) -> Read<Vec<Backend>> {
    let names = text.split([' ', ',']).filter(|name| !name.is_empty());
    let found = names.map(|name| Backend::ALL.into_iter().find(|it| it.name() == name));
    let wanted = || format!("some of {}", Backend::ALL.iter().map(|it| it.name()).join(", "));
    found.collect::<Option<_>>().ok_or_else(wanted)
}
