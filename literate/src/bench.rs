//! `:bench`. The server times the outermost call alone, without its arguments or their transfer.

use std::time::{Duration, Instant};

use crate::settings::Settings;
use crate::{Expr, Result, Session};

/// Unless it is told how often, it runs at least so often and for so long.
const LEAST_RUNS: usize = 10;
const LEAST_TIME: Duration = Duration::from_millis(300);

/// In Markdown, with a row for each backend.
pub fn table(session: &mut Session, expr: &Expr, settings: &Settings) -> Result<String> {
    let heading = "| Median | Fastest | Slowest | Runs |\n|--:|--:|--:|--:|\n";
    if settings.backends.is_empty() {
        return Ok(format!("{heading}{}", row(session, expr, settings.runs)?));
    }
    let mut table = format!("| Backend {}", heading.replacen('\n', "\n|---", 1));
    for &backend in &settings.backends {
        let row = row(&mut Session::on(session.host(), Some(backend)), expr, settings.runs)?;
        table += &format!("| {} {row}", backend.name());
    }
    Ok(table)
}

fn row(session: &mut Session, expr: &Expr, runs: Option<u32>) -> Result<String> {
    let call = session.call_of(expr)?;
    let args = session.arguments(&call)?;
    let mut run = || session.connection.call(&call.entry, args.clone()).map(|(_, time)| time);
    // The first run warms caches and starts threads.
    run()?;
    let (start, mut times) = (Instant::now(), Vec::new());
    let is_enough = |count: usize| match runs {
        Some(runs) => count == runs as usize,
        None => count >= LEAST_RUNS && start.elapsed() >= LEAST_TIME,
    };
    while !is_enough(times.len()) {
        times.push(run()?);
    }
    times.sort();
    let count = times.len();
    let [median, fastest, slowest] = [count / 2, 0, count - 1].map(|at| shown(times[at]));
    Ok(format!("| {median} | {fastest} | {slowest} | {count} |\n"))
}

fn shown(time: Duration) -> String {
    match time.as_micros() {
        micros @ ..1000 => format!("{micros} µs"),
        ..1_000_000 => format!("{:.2} ms", time.as_secs_f64() * 1e3),
        _ => format!("{:.2} s", time.as_secs_f64()),
    }
}
