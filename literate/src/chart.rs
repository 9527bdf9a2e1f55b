//! Draws lines and bars as SVG.

use std::ops::Range;

use itertools::Itertools;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::settings::Settings;
use crate::{Result, fail};

const DEFAULT_SIZE: (u32, u32) = (640, 400);
/// plotters draws at whole coordinates, so lines are smooth only with several for each pixel.
const FINE: u32 = 4;
const LETTER_WIDTH: u32 = 8 * FINE;
/// Okabe and Ito's, which the colour-blind can tell apart.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];

type Point = (f64, f64);
type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

pub struct Series {
    /// Empty for one that is not in the legend.
    pub label: String,
    pub marks: Marks,
}

pub enum Marks {
    /// It has a gap at each point that is not finite.
    Line(Vec<Point>),
    /// Each with its two ends and its height.
    Bars(Vec<(f64, f64, f64)>),
}

impl Series {
    fn corners(&self) -> Vec<Point> {
        match &self.marks {
            Marks::Line(points) => points.iter().copied().filter(is_finite).collect(),
            Marks::Bars(bars) => bars.iter().flat_map(|it| [(it.0, 0.0), (it.1, it.2)]).collect(),
        }
    }
}

fn is_finite((x, y): &Point) -> bool {
    x.is_finite() && y.is_finite()
}

/// plotters chooses ticks well only for ranges of ordinary size, so it is given multiples of a unit.
struct Axis {
    power: i32,
    range: Range<f64>,
}

impl Axis {
    fn new(values: impl Iterator<Item = f64>) -> Result<Axis> {
        let Some((mut low, mut high)) = values.minmax().into_option() else {
            return fail("there are no finite points to plot");
        };
        let size = low.abs().max(high.abs());
        if high - low <= size * 1e-12 || size < 1e-290 {
            let room = if size < 1e-290 { 1.0 } else { size / 10.0 };
            (low, high) = (low - room, high + room);
        }
        if !(high - low).is_finite() {
            return fail("the numbers are too large to plot");
        }
        let power = (high - low).log10().floor() as i32;
        Ok(Axis { power, range: low / 10f64.powi(power)..high / 10f64.powi(power) })
    }

    /// With room above the values, and below them unless they start at zero.
    fn padded(self) -> Axis {
        let Range { start, end } = self.range;
        let room = (end - start) * 0.04;
        Axis { range: if start == 0.0 { start } else { start - room }..end + room, ..self }
    }

    fn place(&self, value: f64) -> f64 {
        value / 10f64.powi(self.power)
    }

    fn label(&self, tick: f64) -> String {
        // By way of text, it gains no digits from rounding.
        let value = format!("{tick:.3}e{}", self.power).parse().unwrap_or(f64::NAN) + 0.0;
        if value == 0.0 || (1e-4..1e7).contains(&value.abs()) {
            format!("{value}")
        } else {
            format!("{value:e}")
        }
    }
}

fn font(pixels: u32) -> TextStyle<'static> {
    ("sans-serif", pixels * FINE).into_font().color(&RGBColor(40, 40, 40))
}

/// plotters escapes markup, but passes on the characters that XML cannot hold at all.
fn printable(text: &str) -> String {
    text.replace(|it: char| it.is_control() || matches!(it, '\u{fffe}' | '\u{ffff}'), " ")
}

pub fn svg(all: &[Series], settings: &Settings) -> Result<String> {
    let (width, height) = settings.size.unwrap_or(DEFAULT_SIZE);
    let (fine_width, fine_height, mut drawing) = (width * FINE, height * FINE, String::new());
    {
        let root =
            SVGBackend::with_string(&mut drawing, (fine_width, fine_height)).into_drawing_area();
        root.fill(&WHITE)?;
        let letters = all.iter().map(|it| it.label.chars().count() as u32).max().unwrap_or(0);
        let legend_width = if letters == 0 { 0 } else { (letters + 4) * LETTER_WIDTH };
        let (body, margin) = root.split_horizontally(fine_width - legend_width.min(fine_width / 2));
        draw_body(&body, all, settings)?;
        draw_legend(&margin, all)?;
        root.present()?;
    }
    Ok(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {fine_width} {fine_height}\" stroke-linejoin=\"round\">\n{drawing}</svg>\n"
    ))
}

fn draw_body(area: &Area, all: &[Series], settings: &Settings) -> Result<()> {
    let corners = || all.iter().flat_map(Series::corners);
    let (x, y) =
        (Axis::new(corners().map(|it| it.0))?, Axis::new(corners().map(|it| it.1))?.padded());
    let ends = [y.range.start, y.range.end].map(|end| y.label(end.trunc() + 0.5).len() as u32);
    let room_for = |label: &Option<String>| if label.is_some() { 20 * FINE } else { 0 };
    let mut builder = ChartBuilder::on(area);
    builder.margin(12 * FINE).margin_right(20 * FINE);
    builder.x_label_area_size(20 * FINE + room_for(&settings.x_label));
    builder
        .y_label_area_size((ends[0].max(ends[1]) + 1) * LETTER_WIDTH + room_for(&settings.y_label));
    if let Some(title) = &settings.title {
        builder.caption(printable(title), font(19));
    }
    let mut chart = builder.build_cartesian_2d(x.range.clone(), y.range.clone())?;
    let [x_label, y_label] = [&settings.x_label, &settings.y_label].map(|it| it.as_deref());
    (chart.configure_mesh())
        .max_light_lines(0)
        .bold_line_style(RGBColor(228, 228, 228).stroke_width(FINE))
        .axis_style(RGBColor(90, 90, 90).stroke_width(FINE))
        .set_all_tick_mark_size(4 * FINE)
        .label_style(font(15))
        .x_label_formatter(&|tick| x.label(*tick))
        .y_label_formatter(&|tick| y.label(*tick))
        .x_desc(printable(x_label.unwrap_or_default()))
        .y_desc(printable(y_label.unwrap_or_default()))
        .draw()?;

    let canvas = chart.plotting_area();
    let place = |&(across, up): &Point| (x.place(across), y.place(up));
    for (series, colour) in all.iter().zip(COLOURS.iter().cycle()) {
        match &series.marks {
            Marks::Line(points) => {
                for run in points.split(|point| !is_finite(point)).filter(|run| !run.is_empty()) {
                    let path = thinned(run.iter().map(place), |it| canvas.map_coordinate(it).0);
                    match path[..] {
                        [point] => canvas.draw(&Circle::new(point, 2 * FINE, colour.filled()))?,
                        _ => canvas.draw(&PathElement::new(path, colour.stroke_width(2 * FINE)))?,
                    }
                }
            }
            Marks::Bars(bars) => {
                let fill = colour.mix(if all.len() == 1 { 0.85 } else { 0.55 }).filled();
                for &(low, high, height) in bars.iter().filter(|bar| bar.2 > 0.0) {
                    canvas.draw(&Rectangle::new(
                        [(low, height), (high, 0.0)].map(|it| place(&it)),
                        fill,
                    ))?;
                }
            }
        }
    }
    Ok(())
}

/// Of successive points in one column, only the first, the last and the extremes can be seen.
fn thinned(points: impl Iterator<Item = Point>, column: impl Fn(&Point) -> i32) -> Vec<Point> {
    let mut kept = Vec::new();
    for (_, run) in &points.chunk_by(column) {
        let run = run.collect_vec();
        let (lowest, highest) =
            run.iter().map(|it| it.1).position_minmax().into_option().unwrap_or_default();
        kept.extend(
            [0, lowest, highest, run.len() - 1].into_iter().sorted().dedup().map(|at| run[at]),
        );
    }
    kept
}

fn draw_legend(area: &Area, all: &[Series]) -> Result<()> {
    let labelled = all.iter().zip(COLOURS.iter().cycle()).filter(|(it, _)| !it.label.is_empty());
    let style = font(15).pos(Pos::new(HPos::Left, VPos::Center));
    let at = |x: i32, y: i32| (x * FINE as i32, y * FINE as i32);
    for ((series, colour), y) in labelled.zip((24..).step_by(20)) {
        area.draw(&Rectangle::new([at(0, y - 3), at(16, y + 3)], colour.filled()))?;
        area.draw_text(&printable(&series.label), &style, at(22, y))?;
    }
    Ok(())
}
