//! What braidc says about externals: `braidc externals`, and the utests that it has pruned.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::ExitCode;

use crate::cli::Options;
use crate::compile::{Purpose, Source};
use crate::error::Result;
use crate::files;

/// Lists the externals that the file declares or uses.
pub fn list(file: Option<&Path>, options: &Options) -> Result<ExitCode> {
    let Some(file) = file else {
        for file in braidc_mcore::library_with_externals() {
            list(Some(&file), options)?;
        }
        return Ok(ExitCode::SUCCESS);
    };
    let source = Source::check(file, options, Purpose::Inspect)?;
    let (sources, mut text) = (source.sources.borrow(), String::new());
    for binding in source.bindings() {
        let implementation = &binding.implementation;
        text += &format!("{}\n  {binding}\n", binding.name);
        text +=
            &format!("  cost {}, from {}\n", binding.cost, sources.position(implementation.origin));
        text.extend(implementation.packages.iter().map(|package| format!("  links {package}\n")));
    }
    for missing in source.mcore().into_iter().flat_map(|checked| &checked.missing) {
        text += &format!("{}\n  {}\n", missing.external, missing.obstacle);
    }
    for unbound in source.epoch().into_iter().flat_map(|checked| checked.unbound()) {
        text += &format!("{}\n  {}\n", sources.position(unbound.span()), unbound.message);
    }
    files::print(&text).map(|()| ExitCode::SUCCESS)
}

/// One warning, and a line for each utest if that was asked for.
pub fn pruning_report(source: &Source) -> String {
    let (pruned, wishes) =
        (source.mcore().map_or(&[][..], |checked| &checked.pruned), &source.options.utests);
    let mut report = String::new();
    if !pruned.is_empty() && !wishes.disable_prune_warning {
        let count = if pruned.len() == 1 {
            "1 utest was".to_owned()
        } else {
            format!("{} utests were", pruned.len())
        };
        report += &format!("warning: {count} pruned, and not run, for want of externals\n");
        let reasons: BTreeSet<_> =
            pruned.iter().map(|(_, missing)| (&missing.external, &missing.obstacle)).collect();
        report.extend(
            reasons.into_iter().map(|(external, obstacle)| format!("  `{external}` {obstacle}\n")),
        );
    }
    for (utest, missing) in pruned.iter().filter(|_| wishes.debug_prune_utests) {
        let position = source.sources.borrow().position(*utest);
        report += &format!(
            "{position}: pruned, since it reaches `{}`, which {}\n",
            missing.external, missing.obstacle
        );
    }
    report
}
