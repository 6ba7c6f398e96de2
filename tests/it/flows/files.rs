//! Flags, and what happens to files.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::Path;
use std::process::Command;

use tempfile::tempdir;

use super::{EXAMPLES, Outcome};
use crate::support::{Run, on_host, on_threads};

fn within(folder: &Path, mut command: Command, flags: &str) -> Command {
    command.current_dir(folder).args(flags.split(' '));
    command
}

fn names(folder: &Path) -> Vec<String> {
    let name = |entry: std::io::Result<fs::DirEntry>| entry.unwrap().file_name().into_string();
    let mut names: Vec<_> = fs::read_dir(folder).unwrap().flat_map(name).collect();
    names.sort();
    names
}

/// The runs with 100 cells would take minutes, were they not refused first.
#[test]
fn bad_input_is_refused_and_the_old_file_is_kept() {
    let folder = tempdir().unwrap();
    let old = folder.path().join("old.npy");
    fs::write(&old, "results").unwrap();
    for example in EXAMPLES {
        let run = |flags: &str| within(folder.path(), on_threads(example, 2), flags);
        for (flags, cause) in [
            ("--cells 0", "0 is not in 1..="),
            ("--cells 4000000000", "4000000000 is not in 1..="),
            ("--cells many", "invalid value 'many'"),
            ("--cells 4 --time nan", "from 0 to 1000"),
            ("--cells 4 --time=-1", "from 0 to 1000"),
            ("--cells 4 --device cuda:99", "cuda:99"),
        ] {
            run(&format!("{flags} --out old.npy")).says_once(cause);
        }
        for (flags, causes) in [
            ("--out missing/new.npy", ["cannot write missing/new.npy", "os error"]),
            ("--out old.npy/new.npy", ["cannot write old.npy/new.npy", "os error"]),
            ("--out .", ["cannot write .", "folder"]),
            ("--out new/", ["cannot write new/", "folder"]),
            ("--out old.npy --picture missing/new.png", ["cannot write", "missing/new.png"]),
            ("--out old.npy --picture ./old.npy", ["--picture", "the same file"]),
        ] {
            run(&format!("--cells 100 --time 1000 {flags}")).fails_with(&causes);
        }
    }
    within(folder.path(), on_host("shallow_water"), "--cells 1000000 --out old.npy")
        .fails_with(&["need about 89407.0 GiB on host", "fewer --cells"]);
    assert_eq!(fs::read(old).unwrap(), b"results");
    assert_eq!(names(folder.path()), ["old.npy"]);
}

#[cfg(unix)]
#[test]
fn a_file_is_made_and_replaced_through_its_link_and_keeps_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempdir().unwrap();
    let (old, link) = (folder.path().join("old.npy"), folder.path().join("link.npy"));
    symlink("old.npy", &link).unwrap();
    within(folder.path(), on_host("hydro"), "--cells 3 --out link.npy").text();
    fs::set_permissions(&old, fs::Permissions::from_mode(0o640)).unwrap();
    within(folder.path(), on_host("hydro"), "--cells 2 --out link.npy").text();
    assert_eq!(fs::read(&old).unwrap(), Outcome::of(on_host("hydro"), "--cells 2").file);
    assert_eq!(old.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert!(link.is_symlink());
    assert_eq!(names(folder.path()), ["link.npy", "old.npy"]);
}

#[cfg(unix)]
#[test]
fn a_pipe_is_written_and_not_replaced() {
    let folder = tempdir().unwrap();
    let pipe = folder.path().join("pipe");
    Command::new("mkfifo").arg(&pipe).text();
    let reader = std::thread::spawn({
        let pipe = pipe.clone();
        move || fs::read(pipe).unwrap()
    });
    within(folder.path(), on_host("hydro"), "--cells 2 --out pipe").text();
    assert!(!pipe.is_file());
    assert_eq!(reader.join().unwrap(), Outcome::of(on_host("hydro"), "--cells 2").file);
}

#[test]
fn the_picture_has_the_origin_at_its_lower_left() {
    let greens = |example, flags: &str| {
        let folder = tempdir().unwrap();
        let flags = format!("--cells 4 {flags} --out a.npy --picture a.png");
        within(folder.path(), on_threads(example, 3), &flags).text();
        let file = BufReader::new(File::open(folder.path().join("a.png")).unwrap());
        let (mut reader, mut pixels) = (png::Decoder::new(file).read_info().unwrap(), [0; 48]);
        let frame = reader.next_frame(&mut pixels).unwrap();
        assert_eq!((frame.width, frame.height), (4, 4));
        // Green rises along the colour map.
        pixels.into_iter().skip(1).step_by(3).collect::<Vec<_>>()
    };
    let dam = greens("shallow_water", "--case stoker --time 0");
    assert!(dam.chunks(4).all(|row| row[0] == row[1] && row[1] > row[2] && row[2] == row[3]));
    let blast = greens("hydro", "--time 0.3");
    assert_eq!((0..16).min_by_key(|&pixel| blast[pixel]), Some(12), "the empty centre");
}

#[cfg(feature = "mpi")]
mod mpi {
    use super::*;
    use crate::support::under_mpi;

    #[test]
    fn each_failure_is_reported_once() {
        let folder = tempdir().unwrap();
        let run = |example, flags| within(folder.path(), under_mpi(example, 3), flags);
        run("hydro", "--cells 0 --out a.npy").says_once("0 is not in");
        run("hydro", "--cells 4 --out missing/a.npy").says_once("cannot write missing/a.npy");
        run("shallow_water", "--cells 1000000 --out a.npy").says_once("fewer --cells");
        assert!(names(folder.path()).is_empty());
    }
}
