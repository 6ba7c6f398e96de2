//! Compiled programs on disk. Each start of a program is a child process. The host compiles nothing.

#![cfg(all(unix, any(feature = "cuda", feature = "opencl")))]

use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, thread};

use isofold_accelerator::{DeviceId, Language, NumArray, RawArgument, RawKernel, Reducer};
use isofold_core::{Result, Sum};
use tempfile::{TempDir, tempdir};
use twox_hash::XxHash3_128;

use crate::support::{child, queue};

/// The child's kernel writes `VALUE`, which this text defines.
const PREAMBLE: &str = "ISOFOLD_TEST_PREAMBLE";
/// What that must be.
const VALUE: &str = "ISOFOLD_TEST_VALUE";
/// How many programs the child must compile, if that is certain.
const COMPILATIONS: &str = "ISOFOLD_TEST_COMPILATIONS";

const DAY: Duration = Duration::from_secs(24 * 3600);

/// A new cache folder for the parent of a test. In the child, runs `program`.
fn folder_or(program: fn() -> Result<u64>) -> Option<TempDir> {
    if child::is_child() {
        let compilations = program().unwrap().to_string();
        let expected = env::var(COMPILATIONS).unwrap();
        assert!(expected == "any" || compilations == expected, "{compilations} compilations");
        return None;
    }
    (DeviceId::from_env().unwrap() != DeviceId::HOST).then(|| tempdir().unwrap())
}

fn write_value() -> Result<u64> {
    let queue = queue();
    let language = queue.language().unwrap();
    let signature = match language {
        Language::Cuda => r#"extern "C" __global__ void set(int* x)"#,
        _ => "__kernel void set(__global int* x)",
    };
    let preamble = env::var(PREAMBLE).unwrap_or("#define VALUE 7".into());
    let source = format!("{preamble}\n{signature} {{ *x = VALUE; }}");
    let mut kernel = RawKernel::new(&queue, language, &source, "set")?;
    let mut x = NumArray::<i32>::zeros(&queue, 1)?;
    // SAFETY: one thread writes the one element.
    unsafe { kernel.launch([1], [1], &[RawArgument::output(&mut x)])? };
    assert_eq!(x.to_vec()?[0].to_string(), env::var(VALUE).unwrap_or("7".into()));
    Ok(queue.runner().counters().compilations())
}

fn sum() -> Result<u64> {
    let queue = queue();
    let terms = NumArray::from_slice(&queue, &[1e100, 1.5, -1e100])?;
    assert_eq!(Reducer::new(&queue)?.reduce(Sum, .., &terms)?.wait()?, 1.5);
    Ok(queue.runner().counters().compilations())
}

fn start(cache: impl AsRef<OsStr>, compilations: &str, others: &[(&str, &str)]) {
    let mut variables =
        vec![("ISOFOLD_CACHE", cache.as_ref()), (COMPILATIONS, compilations.as_ref())];
    variables.extend(others.iter().map(|&(name, value)| (name, OsStr::new(value))));
    child::rerun(&variables);
}

fn start_several(cache: &Path, compilations: &str, others: &[(&str, &str)]) {
    let test = thread::current().name().unwrap().to_owned();
    thread::scope(|scope| {
        for _ in 0..4 {
            // A child runs the test that its thread is named after.
            let rank = thread::Builder::new().name(test.clone());
            rank.spawn_scoped(scope, || start(cache, compilations, others)).unwrap();
        }
    });
}

fn files(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().map(|file| file.unwrap().path()).collect()
}

#[track_caller]
fn only_file(folder: impl AsRef<Path>) -> PathBuf {
    let [file] = files(folder).try_into().unwrap();
    file
}

fn set_age(path: &Path, days: u32) {
    File::open(path).unwrap().set_modified(SystemTime::now() - days * DAY).unwrap();
}

#[test]
fn a_second_start_compiles_no_generated_program() {
    let Some(folder) = folder_or(sum) else { return };
    let cache = folder.path().join("made/on/demand");
    start(&cache, "1", &[]);
    start(&cache, "0", &[]);
}

#[test]
fn another_text_or_compiler_setting_has_its_own_entry() {
    let Some(folder) = folder_or(write_value) else { return };
    let cache = folder.path();
    start(cache, "1", &[]);
    start(cache, "1", &[(PREAMBLE, "#define VALUE 8"), (VALUE, "8")]);
    // Each back end heeds one of these.
    start(cache, "1", &[("NVRTC_APPEND_FLAGS", "-DA"), ("POCL_EXTRA_BUILD_FLAGS", "-DA")]);
    let is_newer = queue().runner().device().compute_capability() > Some((8, 0));
    if is_newer && std::env::var_os("ISOFOLD_CUDA_ARCH").is_none() {
        start(cache, "1", &[("ISOFOLD_CUDA_ARCH", "sm_80")]);
    }
    start(cache, "0", &[]);
}

#[test]
fn a_change_to_an_included_file_is_seen() {
    let Some(folder) = folder_or(write_value) else { return };
    let header = folder.path().join("value.h");
    let preamble = format!("#include {header:?}");
    for value in ["1", "2"] {
        fs::write(&header, format!("#define VALUE {value}\n")).unwrap();
        start(folder.path(), "1", &[(PREAMBLE, &preamble), (VALUE, value)]);
    }
    assert_eq!(only_file(&folder), header);
}

#[test]
fn a_damaged_entry_is_compiled_again_and_replaced() {
    let Some(folder) = folder_or(write_value) else { return };
    start(folder.path(), "1", &[]);
    let entry = only_file(&folder);
    let whole = fs::read(&entry).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    for damaged in [&flipped[..], &whole[..whole.len() - 1], &[]] {
        fs::write(&entry, damaged).unwrap();
        start(folder.path(), "1", &[]);
    }
    start(folder.path(), "0", &[]);
}

#[test]
fn an_entry_that_the_driver_refuses_is_compiled_again_and_replaced() {
    let Some(folder) = folder_or(write_value) else { return };
    start(folder.path(), "1", &[]);
    let entry = only_file(&folder);
    let key = &entry.file_stem().unwrap().to_str().unwrap()["isofold-".len()..];
    let key = u128::from_str_radix(key, 16).unwrap().to_le_bytes();
    let checksum = |image: &[u8]| XxHash3_128::oneshot(&[&key, image].concat()).to_le_bytes();
    let whole = fs::read(&entry).unwrap();
    assert_eq!(whole[..16], checksum(&whole[16..]), "the layout of an entry has changed");

    let image = b"This is not a program for any device, but its checksum is right.\0";
    fs::write(&entry, [&checksum(image)[..], image].concat()).unwrap();
    start(folder.path(), "1", &[]);
    start(folder.path(), "0", &[]);
}

#[test]
fn a_folder_that_cannot_be_made_is_no_error() {
    let Some(folder) = folder_or(write_value) else { return };
    let file = folder.path().join("file");
    fs::write(&file, "").unwrap();
    start(file.join("cache"), "1", &[]);
}

#[test]
fn the_default_is_the_users_folder_which_off_leaves_alone() {
    let Some(folder) = folder_or(write_value) else { return };
    let home = [("XDG_CACHE_HOME", folder.path().to_str().unwrap())];
    start("", "1", &home);
    start("", "0", &home);
    for off in ["off", "0"] {
        start(off, "1", &home);
        assert!(!Path::new(off).exists());
    }
    only_file(folder.path().join("isofold"));
}

#[test]
fn an_entry_that_others_could_write_is_loaded_only_from_a_chosen_folder() {
    let Some(folder) = folder_or(write_value) else { return };
    let cache = folder.path().join("isofold");
    start(&cache, "1", &[]);
    fs::set_permissions(only_file(&cache), Permissions::from_mode(0o666)).unwrap();
    start(&cache, "0", &[]);
    start("", "1", &[("XDG_CACHE_HOME", folder.path().to_str().unwrap())]);
}

#[test]
fn processes_that_start_at_once_leave_one_whole_entry() {
    let Some(folder) = folder_or(write_value) else { return };
    for compilations in ["any", "0"] {
        start_several(folder.path(), compilations, &[]);
        only_file(&folder);
    }
}

/// With its own cache off, PoCL deletes the files of a released program, which others may share.
#[test]
fn a_process_that_drops_its_kernel_takes_nothing_from_the_others() {
    let drop_many = || (0..10).map(|_| write_value()).sum();
    let Some(folder) = folder_or(drop_many) else { return };
    let pocl = tempdir().unwrap();
    let variables = [("POCL_KERNEL_CACHE", "0"), ("POCL_CACHE_DIR", pocl.path().to_str().unwrap())];
    start(folder.path(), "1", &variables);
    start_several(folder.path(), "0", &variables);
}

#[test]
fn a_full_cache_drops_what_was_used_longest_ago_and_no_file_of_the_users() {
    let Some(folder) = folder_or(write_value) else { return };
    start(folder.path(), "1", &[]);
    let used_again = only_file(&folder);
    set_age(&used_again, 100);
    // These files are sparse.
    let plant = |name: &str, mib: u64, days| {
        let path = folder.path().join(name);
        File::create(&path).unwrap().set_len(mib << 20).unwrap();
        set_age(&path, days);
        path
    };
    let name = |key: u32| format!("isofold-{key:032x}.program");
    let entries: Vec<_> = (1..=30).map(|days| plant(&name(days), 10, days)).collect();
    let abandoned = plant(&format!("{}a1B2c3.partial", name(1)), 1, 1);
    let in_progress = plant(&format!("{}a1B2c3.partial", name(2)), 1, 0);
    let users = ["field.npy", "isofold-notes.program", "a.partial", &format!("{}.bak", name(3))]
        .map(|name| plant(name, 300, 200));

    start(folder.path(), "0", &[]);
    assert!(abandoned.exists(), "a hit scans nothing");
    start(folder.path(), "1", &[(PREAMBLE, "#define VALUE (7)")]);

    let kept = entries.iter().take_while(|entry| entry.exists()).count();
    assert!((20..=25).contains(&kept), "{kept} entries of 10 MiB");
    assert!(!entries[kept..].iter().chain([&abandoned]).any(|file| file.exists()));
    assert!(users.iter().chain([&used_again, &in_progress]).all(|file| file.exists()));
}
