//! The formats that are left to ffmpeg.

use std::io::{self, Write};

use crate::{Feed, Host, Result, Tool};

/// `flags` name the input and the codec, and the extension chooses the container.
pub fn convert(
    host: &dyn Host,
    flags: &[&str],
    feed: Feed,
    extension: &str,
    out: &mut dyn Write,
) -> Result<()> {
    // Unlike a pipe, a file lets it go back and fill in headers.
    let path = host.scratch(&format!("converted.{extension}"), &[])?;
    // The last flags make equal inputs give equal files.
    let args = [&["-nostdin", "-y", "-v", "error"], flags, &["-fflags", "+bitexact", &path]];
    host.run(Tool::Ffmpeg, &args.concat(), feed)?;
    io::copy(&mut host.open(&path)?, out)?;
    Ok(())
}

/// Converts a file's contents, in any format that ffmpeg recognises.
pub fn transcode(
    host: &dyn Host,
    contents: &[u8],
    flags: &[&str],
    extension: &str,
    out: &mut dyn Write,
) -> Result<()> {
    let input = host.scratch("unconverted", contents)?;
    convert(host, &[&["-i", &input], flags].concat(), &mut |_| Ok(()), extension, out)
}

/// The flags for an output that is a single picture.
pub const ONE_PICTURE: &[&str] = &["-frames:v", "1", "-update", "1"];
