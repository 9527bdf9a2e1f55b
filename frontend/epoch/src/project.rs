//! Project files, which list the sources of a program.

use std::path::{Path, PathBuf};

use braidc_source::{Diagnostic, SourceFile, Span};

use crate::Result;

pub fn is_project(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("eprj"))
}

/// Each source, and where the project names it.
pub fn sources(path: &Path, file: &SourceFile) -> Result<Vec<(PathBuf, Span)>> {
    let is_xml = file.text.trim_start().starts_with('<');
    let listed = if is_xml { in_msbuild_xml(file)? } else { in_sections(file) };
    if listed.is_empty() {
        return Err(Diagnostic::new(file.span(0..0), "this project lists no source")
            .help(["list them under `[source]`, or as `<EpochCompile Include=\"...\"/>`"]));
    }
    let beside = |(name, span): (String, Span)| {
        (path.with_file_name("").join(name.replace('\\', "/")), span)
    };
    Ok(listed.into_iter().map(beside).collect())
}

fn in_msbuild_xml(file: &SourceFile) -> Result<Vec<(String, Span)>> {
    let document = roxmltree::Document::parse(&file.text).map_err(|problem| {
        Diagnostic::new(file.span(0..0), format!("this project is not well-formed XML: {problem}"))
    })?;
    let items = document.descendants().filter(|node| node.tag_name().name() == "EpochCompile");
    let source = |item: roxmltree::Node| {
        Some((item.attribute("Include")?.to_owned(), file.span(item.range())))
    };
    Ok(items.filter_map(source).collect())
}

fn in_sections(file: &SourceFile) -> Vec<(String, Span)> {
    let (mut sources, mut section, mut start) = (Vec::new(), "", 0);
    for line in file.text.split('\n') {
        match line.trim() {
            "" => {}
            heading if heading.starts_with('[') && heading.ends_with(']') => section = heading,
            name if section == "[source]" => {
                sources.push((name.to_owned(), file.span(start..start + line.len())))
            }
            _ => {}
        }
        start += line.len() + 1;
    }
    sources
}
