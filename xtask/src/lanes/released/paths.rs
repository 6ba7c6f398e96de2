//! Compares the public paths that rustdoc shows today with those that it showed for a release.
//!
//! It reads the HTML, where an item of another crate appears in full under each path that
//! re-exports it.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use super::{Tree, files, text};
use crate::workspace;

/// Holds a list for each release. One that is missing is made again from its commit.
const LISTS: &str = "xtask/src/lanes/released";

/// How the anchors of an item's members start, and what joins such a member to its item.
const MEMBERS: [(&str, &str); 6] = [
    ("associatedconstant.", "::"),
    ("associatedtype.", "::"),
    ("method.", "::"),
    ("structfield.", "."),
    ("tymethod.", "::"),
    ("variant.", "::"),
];

/// The anchors of the sections that follow an item's own members.
const BORROWED: [&str; 6] = [
    "blanket-implementations",
    "deref-methods",
    "foreign-impls",
    "implementors",
    "synthetic-implementations",
    "trait-implementations",
];

pub(super) fn require_kept(
    sh: &Shell,
    commit: &str,
    release: &Tree,
    today: &BTreeSet<String>,
) -> Result<()> {
    let list = workspace::root().join(LISTS).join(format!("{commit}.txt"));
    if !list.exists() {
        // In our target folder, Cargo would take the release's crates for today's.
        let paths = documented(sh, release, &release.root.join("target"))?;
        sh.write_file(&list, paths.into_iter().map(|path| path + "\n").collect::<String>())?;
        eprintln!("Wrote {}: commit it.", list.display());
    }
    let released = sh.read_file(list)?;
    let lost: Vec<_> = released.lines().filter(|&path| !today.contains(path)).collect();
    ensure!(lost.is_empty(), "public paths of {commit} are gone:\n    {}", lost.join("\n    "));
    Ok(())
}

/// Lines such as `isofold::Real3.x (struct)`, which ends in the kind of the page that shows it.
pub(super) fn documented(sh: &Shell, tree: &Tree, target: &Path) -> Result<BTreeSet<String>> {
    let _inside = sh.push_dir(&tree.root);
    let names: Vec<_> = tree.libraries.iter().map(|package| text(&package["name"])).collect();
    let packages = names.iter().flat_map(|name| ["-p", name]);
    cmd!(sh, "cargo doc --no-deps --lib {packages...} --target-dir {target}").run()?;

    let (site, mut paths) = (target.join("doc"), BTreeSet::new());
    for name in names {
        for page in files(sh, &site.join(name.replace('-', "_")), "html")? {
            paths.extend(paths_on(page.strip_prefix(&site)?, &sh.read_file(&page)?));
        }
    }
    let has_members = paths.iter().any(|path| path.contains('.'));
    ensure!(has_members, "rustdoc's pages show no field: has their form changed?");
    Ok(paths)
}

/// `page` is like `isofold/prelude/struct.Real3.html`.
fn paths_on(page: &Path, html: &str) -> Vec<String> {
    let module = page.parent().unwrap_or(page).to_string_lossy().replace('/', "::");
    let stem = page.file_stem().unwrap_or_default().to_string_lossy();
    // A private path that leads to a public item gets a page that only redirects.
    let is_redirect = html.contains("http-equiv=\"refresh\"");
    // The macros' plumbing is `doc(hidden)`, but a glob import may show it.
    if is_redirect || module.contains("::__") {
        return Vec::new();
    }
    let (item, kind) = match stem.split_once('.') {
        Some((kind, name)) => (format!("{module}::{name}"), kind),
        None if stem == "index" => (module, "mod"),
        None => return Vec::new(),
    };
    let anchors = html.split(" id=\"").skip(1).filter_map(|rest| rest.split('"').next());
    let own = anchors.take_while(|anchor| !BORROWED.iter().any(|start| anchor.starts_with(start)));
    let members = own.filter_map(|anchor| {
        let (name, joint) =
            MEMBERS.iter().find_map(|(start, joint)| Some((anchor.strip_prefix(start)?, joint)))?;
        // A second method of one name is `name-1`, and a variant's field is `Variant.field.name`.
        Some(format!("{joint}{}", name.split('-').next()?.replace(".field.", ".")))
    });
    members.chain([String::new()]).map(|member| format!("{item}{member} ({kind})")).collect()
}
