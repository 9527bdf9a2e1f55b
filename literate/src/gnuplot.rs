//! `:gnuplot`. Each field of the value becomes a file of columns, named by a variable.

use std::io::Write;

use itertools::Itertools;

use crate::{Expr, Result, Session, Tool, fail, plot};

/// Gives the extension, since the script may choose another terminal.
pub fn write(
    session: &mut Session,
    expr: &Expr,
    script: &str,
    out: &mut dyn Write,
) -> Result<&'static str> {
    let (host, datum) = (session.host(), session.evaluate(expr)?);
    let Some(fields) = session.fields(&datum)? else {
        return datum.is_not("a record whose fields are tuples of arrays");
    };
    let output = host.scratch("plot", &[])?;
    let mut commands = format!("set terminal png\nset output {}", quoted(&output)?);
    for (at, (label, field)) in fields.into_iter().enumerate() {
        if label.starts_with(char::is_numeric) || label.contains('\'') {
            return fail(format!("the field `{label}` is not a name that gnuplot can use"));
        }
        let columns = plot::columns(session, field)?;
        let line = |row: usize| columns.iter().map(|column| number(column[row])).join(" ") + "\n";
        let table: String = (0..columns[0].len()).map(line).collect();
        let path = host.scratch(&format!("table{at}"), table.as_bytes())?;
        commands += &format!("\n{label} = {}", quoted(&path)?);
    }
    let commands = format!("{commands}\n{script}\n");
    host.run(Tool::Gnuplot, &[], &mut |input| Ok(input.write_all(commands.as_bytes())?))?;
    let picture = host.read(&output)?;
    out.write_all(&picture)?;
    match picture[..] {
        [] => fail("the script plotted nothing, or chose its own output"),
        [b'<', ..] => Ok("svg"),
        [b'G', b'I', b'F', ..] => Ok("gif"),
        [b'%', b'P', b'D', b'F', ..] => Ok("pdf"),
        [0xff, 0xd8, ..] => Ok("jpg"),
        _ => Ok("png"),
    }
}

/// Between single quotes, gnuplot expands no escape, macro or backquote.
fn quoted(text: &str) -> Result<String> {
    if text.contains(['\n', '\r']) {
        return fail(format!("gnuplot cannot be given the name {text:?}"));
    }
    Ok(format!("'{}'", text.replace('\'', "''")))
}

/// gnuplot leaves a gap at a NaN.
fn number(value: f64) -> String {
    if value.is_finite() { format!("{value:?}") } else { "NaN".to_owned() }
}
