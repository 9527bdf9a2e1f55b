//! Futhark programs that check themselves, in `tests/properties`.

use std::path::Path;

use crate::support::{EVERY_BUILD, Folder, ROOT, Run, SANITIZERS};

fn run_test_blocks(flags: &[&str], cflags: &str) {
    let file = Path::new(ROOT).join("tests/properties/loops.fut");
    let folder = Folder::new();
    let report = folder.braidc(&["test"]).arg(file).args(flags).env("CFLAGS", cflags).outcome();
    assert!(report.status == Some(0) && report.stdout.contains("20 passed"), "{report:?}");
}

#[test]
fn scheduled_loops_agree_with_plain_ones() {
    EVERY_BUILD.iter().for_each(|flags| run_test_blocks(flags, ""));
}

#[test]
fn scheduled_loops_stay_in_bounds() {
    run_test_blocks(&["--cc", "gcc", "-j"], SANITIZERS);
    run_test_blocks(&["--cc", "clang"], SANITIZERS);
}

#[cfg(target_arch = "x86_64")]
#[test]
fn scheduled_loops_agree_in_two_lanes() {
    run_test_blocks(&[], "-march=x86-64");
}
