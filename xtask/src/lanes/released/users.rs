//! Checks a release's doctests, examples and some tests as users of today's crates.
//!
//! Each library gets one user, which depends on no more than its doctests and examples could.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;
use xshell::{Shell, cmd};

use super::{Tree, doctests, items, text};
use crate::workspace;

/// The library whose integration tests are checked too: they use all of the kernel language.
const TESTED: &str = "isofold-accelerator";

/// With the profile and the lock file of our own workspace, other crates are not built again.
const WORKSPACE: &str = r#"[workspace]
members = ["isofold*"]
resolver = "3"

[workspace.lints.rust]
warnings = "allow"

[profile.dev]
debug = "line-tables-only"

[profile.dev.package."*"]
debug = false
"#;

pub(super) fn check(sh: &Shell, release: &Tree, today: &Tree, folder: &Path) -> Result<()> {
    for library in &release.libraries {
        let user = folder.join(text(&library["name"]));
        let sources = Path::new(text(&library["manifest_path"])).with_file_name("src");
        update(sh, &user.join("Cargo.toml"), &manifest(library, today)?)?;
        update(sh, &user.join("src/lib.rs"), &doctests::merged(sh, &sources)?)?;
    }
    update(sh, &folder.join("Cargo.toml"), WORKSPACE)?;
    sh.copy_file(today.root.join("Cargo.lock"), folder)?;
    let (_inside, target) = (sh.push_dir(folder), workspace::target());
    let targets = ["--lib", "--examples", "--test", "*"];
    Ok(cmd!(sh, "cargo check --workspace {targets...} --keep-going --target-dir {target}").run()?)
}

/// Leaves a file that is right alone, since Cargo goes by its date.
fn update(sh: &Shell, path: &Path, contents: &str) -> Result<()> {
    if sh.read_file(path).ok().as_deref() != Some(contents) {
        sh.write_file(path, contents)?;
    }
    Ok(())
}

/// JSON's strings and arrays are TOML's too.
fn manifest(library: &Value, today: &Tree) -> Result<String> {
    let name = text(&library["name"]);
    let edition = &library["edition"];
    let mut manifest = format!(
        "[package]\nname = \"user-of-{name}\"\nedition = {edition}\n\n[lints]\nworkspace = true\n\n"
    );
    for target in items(&library["targets"]) {
        let kind = text(&target["kind"][0]);
        if kind == "example" || (kind == "test" && name == TESTED) {
            let (name, path) = (&target["name"], &target["src_path"]);
            manifest += &format!("[[{kind}]]\nname = {name}\npath = {path}\n\n");
        }
    }
    manifest += &format!("[dependencies]\n{}", todays(name, today)?);
    for dependency in items(&library["dependencies"]).filter(|one| one["optional"] == false) {
        let name = text(&dependency["name"]);
        if dependency["path"].is_null() {
            manifest += &published(dependency);
        } else if today.libraries.iter().any(|library| library["name"] == name) {
            manifest += &todays(name, today)?;
        }
    }
    Ok(manifest)
}

fn todays(name: &str, today: &Tree) -> Result<String> {
    let library = today.libraries.iter().find(|library| library["name"] == name);
    let library = library.with_context(|| format!("the crate {name} is gone"))?;
    let folder = Path::new(text(&library["manifest_path"])).with_file_name("");
    Ok(format!("{name} = {{ path = {} }}\n", Value::from(folder.to_string_lossy())))
}

fn published(dependency: &Value) -> String {
    let [name, version, defaults, features] =
        ["name", "req", "uses_default_features", "features"].map(|key| &dependency[key]);
    format!(
        "{name} = {{ version = {version}, default-features = {defaults}, features = {features} }}\n"
    )
}
