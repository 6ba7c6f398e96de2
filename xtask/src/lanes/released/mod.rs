//! Checks that what was written for a release still builds against today's crates.
//!
//! cargo-semver-checks cannot do this, since it does not follow re-exports across crates.

mod doctests;
mod paths;
mod users;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;
use xshell::{Shell, cmd};

use crate::workspace;

/// The released commits. After adding one, run the lane and commit the list of paths that it writes.
const RELEASES: [&str; 1] = ["a3aa7b0"];

/// A workspace's files, and what Cargo says of its published libraries.
struct Tree {
    root: PathBuf,
    libraries: Vec<Value>,
}

pub(super) fn api_still_holds(sh: &Shell) -> Result<()> {
    let today = Tree::at(sh, workspace::root())?;
    let todays_paths = paths::documented(sh, &today, &workspace::target())?;
    for commit in RELEASES {
        let scratch = workspace::target().join("released-api").join(commit);
        let release = Tree::of_commit(sh, commit, &scratch.join("tree"))?;
        paths::require_kept(sh, commit, &release, &todays_paths)?;
        users::check(sh, &release, &today, &scratch.join("users"))?;
    }
    Ok(())
}

impl Tree {
    fn at(sh: &Shell, root: &Path) -> Result<Self> {
        let _inside = sh.push_dir(root);
        let metadata = workspace::stdout(cmd!(sh, "cargo metadata --no-deps --format-version 1"))?;
        let metadata: Value = serde_json::from_str(&metadata)?;
        let is_published_library = |package: &&Value| {
            package["publish"].is_null()
                && items(&package["targets"]).any(|target| target["kind"][0] == "lib")
        };
        let libraries = items(&metadata["packages"]).filter(is_published_library);
        Ok(Self { root: root.to_owned(), libraries: libraries.cloned().collect() })
    }

    /// The files get the commit's date, so a second run leaves Cargo nothing to do.
    fn of_commit(sh: &Shell, commit: &str, root: &Path) -> Result<Self> {
        let archive = root.with_extension("tar");
        sh.create_dir(root)?;
        cmd!(sh, "git archive --output {archive} {commit}")
            .run()
            .with_context(|| format!("a shallow clone lacks {commit}: `git fetch --unshallow`"))?;
        cmd!(sh, "tar -xf {archive} -C {root}").run()?;
        Self::at(sh, root)
    }
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

fn text(string: &Value) -> &str {
    string.as_str().unwrap_or_default()
}

/// The files under `folder` with this extension, in order.
fn files(sh: &Shell, folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for path in sh.read_dir(folder)? {
        if path.is_dir() {
            found.extend(files(sh, &path, extension)?);
        } else if path.extension().is_some_and(|own| own == extension) {
            found.push(path);
        }
    }
    Ok(found)
}
