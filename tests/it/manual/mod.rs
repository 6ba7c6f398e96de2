//! The manual's Rust is compiled, and its links lead somewhere. The lane `manual` runs its commands.

#[rustfmt::skip]
mod fragments;

use std::fs;
use std::path::{Path, PathBuf};

/// The path and the text of each page.
fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let paths = root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let pages =
        paths.chain([root.join("README.md")]).filter(|path| path.extension().unwrap() == "md");
    pages.map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
}

fn statements(code: &str) -> impl Iterator<Item = &str> {
    let lines = code.lines().map(|line| line.split("//").next().unwrap().trim());
    lines.filter(|line| !line.is_empty() && !line.starts_with("use "))
}

#[test]
fn each_block_of_rust_is_a_doctest_or_stands_in_compiled_code() {
    let compiled = [include_str!("fragments.rs"), include_str!("../../../examples/hydro/blast.rs")];
    for (path, text) in pages() {
        let name = path.file_name().unwrap().display();
        let is_doctest = include_str!("../../../src/lib.rs").contains(&format!("/{name}\")]"));
        for block in text.split("```rust").skip(1).map(|rest| rest.split("```").next().unwrap()) {
            let is_in = |code| {
                let mut lines = statements(code);
                statements(block).all(|wanted| lines.any(|line| line == wanted))
            };
            assert!(
                block.starts_with('\n') && (is_doctest || compiled.into_iter().any(is_in)),
                "{name}: {block}"
            );
        }
    }
}

/// A heading's anchor, as GitHub makes it.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
    words.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
}

#[test]
fn each_link_leads_to_a_file_and_a_heading() {
    for (page, text) in pages() {
        let prose: String = text.split("```").step_by(2).collect();
        let links = prose.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.starts_with("https:")) {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let target = fs::read_to_string(target).unwrap_or_else(|_| panic!("{page:?}: {link}"));
            let mut anchors = target.lines().filter(|line| line.starts_with('#')).map(anchor);
            assert!(wanted.is_empty() || anchors.any(|found| found == wanted), "{page:?}: {link}");
        }
    }
}
