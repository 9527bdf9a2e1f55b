//! Joins the runtime's files, and compiles the part of it that is the same for every program, so
//! that `braidc build` need not.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

/// Each uses only those before it. The flag says whether it has anything to precompile.
const FILES: &[(&str, bool)] = &[
    ("base", true),
    ("scalars", true),
    ("routines", false),
    ("memory", true),
    ("library", false),
    ("lanes", false),
    ("lane_memory", false),
    ("lane_math", false),
    ("narrow_lanes", false),
    ("output", true),
    ("reading", true),
    ("command_line", true),
    ("sampler_options", true),
    ("bare_math", true),
    ("records", true),
    ("csv", true),
    ("sketches", true),
    ("tallies", true),
    ("tallying", true),
    ("estimates", true),
    ("histograms", true),
    ("reports", true),
    ("shards", true),
    ("progress", true),
    ("ranks", true),
    ("sampler", true),
    ("batches", true),
    ("mpi", false),
    ("threads", false),
    ("cells", true),
    ("counts", true),
    ("calls", true),
    ("foreign", true),
    ("text", true),
    ("system", true),
    ("command", true),
    ("collection", true),
    ("spread", false),
    ("values", true),
    ("value_input", true),
    ("value_reading", true),
    ("value_writing", true),
    ("entries", true),
    ("variables", true),
    ("variable_parts", true),
    ("variable_arrays", true),
    ("server_names", true),
    ("server_files", true),
    ("server_values", true),
    ("server", true),
    ("stack", false),
    ("api", false),
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=runtime");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let (mut whole, mut shared) =
        (String::new(), String::from("#define BRAIDC_API\n#define BRAIDC_PRECOMPILED\n"));
    for &(name, is_shared) in FILES {
        let text = fs::read_to_string(format!("runtime/{name}.c"))? + "\n";
        whole += &text;
        shared += if is_shared { &text } else { "" };
    }
    fs::write(out.join("runtime.c"), whole)?;
    fs::write(out.join("shared.c"), shared)?;
    let mut build = cc::Build::new();
    build.file(out.join("shared.c")).opt_level(3).debug(false).flag("-ftls-model=initial-exec");
    fs::copy(&build.try_compile_intermediates()?[0], out.join("runtime.o"))?;
    Ok(())
}
