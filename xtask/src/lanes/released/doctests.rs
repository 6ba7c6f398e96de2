//! Merges a crate's doctests into one file, which is much quicker to check than each alone.

use std::path::Path;

use anyhow::Result;
use xshell::Shell;

use super::files;

/// The words after a fence whose code must build.
const BUILDS: [&str; 4] = ["", "rust", "no_run", "should_panic"];

/// A module for each doctest under `sources`, named after its file and line.
pub(super) fn merged(sh: &Shell, sources: &Path) -> Result<String> {
    let mut merged = String::new();
    for path in files(sh, sources, "rs")? {
        let source = sh.read_file(&path)?;
        merged += &modules(path.strip_prefix(sources)?, source.lines().map(doc_comment));
        for page in source.lines().filter_map(included_page) {
            merged += &modules(page.as_ref(), sh.read_file(path.with_file_name(page))?.lines());
        }
    }
    Ok(merged)
}

/// Empty for a line of anything else.
fn doc_comment(line: &str) -> &str {
    let line = line.trim_start();
    line.strip_prefix("///").or(line.strip_prefix("//!")).unwrap_or_default()
}

fn included_page(line: &str) -> Option<&str> {
    line.split_once("[doc = include_str!(\"")?.1.split('"').next()
}

fn modules<'a>(file: &Path, markdown: impl Iterator<Item = &'a str>) -> String {
    let file = file.to_string_lossy().replace(|letter: char| !letter.is_alphanumeric(), "_");
    let (mut lines, mut modules) = (markdown.map(str::trim).zip(1..), String::new());
    while let Some((line, number)) = lines.next() {
        let Some(words) = line.strip_prefix("```") else { continue };
        let block = lines.by_ref().map(|(line, _)| line).take_while(|&line| line != "```");
        let code = block.map(unhidden).collect::<Vec<_>>().join("\n");
        if words.split(',').all(|word| BUILDS.contains(&word.trim())) {
            modules += &format!("mod {file}_{number} {{\n{}\n}}\n\n", with_main(code));
        }
    }
    modules
}

fn unhidden(line: &str) -> &str {
    if line == "#" { "" } else { line.strip_prefix("# ").unwrap_or(line) }
}

/// Wraps code as rustdoc does.
fn with_main(code: String) -> String {
    if code.contains("fn main") {
        return code;
    }
    let result = if code.ends_with("(())") { "-> Result<(), impl std::fmt::Debug> " } else { "" };
    format!("fn main() {result}{{\n{code}\n}}")
}
