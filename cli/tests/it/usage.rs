//! Flags, variables and output.

use std::io;

use crate::command::{Run, isofold};
use crate::npy::{Folder, of_f64};

#[test]
fn the_table_gives_each_value_with_its_bits() {
    let folder = Folder::new();
    let table = isofold("reduce").arg(folder.save("a", &of_f64(&[0.5, -2.0, 4.0]))).text();
    let expected = "\
        count   3\n\
        device  host\n\
        ranks   1\n\
        sum     2.5   0x4004000000000000\n\
        min     -2.0  0xc000000000000000\n\
        max     4.0   0x4010000000000000\n";
    assert_eq!(table, expected);
}

#[test]
fn variables_give_the_defaults_and_flags_override_them() {
    let folder = Folder::new();
    let file = folder.save("a", &of_f64(&[1.0]));
    let reduce = |flags, variable, value| {
        let mut command = isofold(&format!("reduce --json {flags}"));
        command.arg(&file).env(variable, value);
        command
    };
    assert_eq!(reduce("", "ISOFOLD_RANKS", "3").json()["ranks"], 3);
    assert_eq!(reduce("--ranks 2", "ISOFOLD_RANKS", "3").json()["ranks"], 2);
    reduce("", "ISOFOLD_DEVICE", "cuda:99").fails_with(&["cuda:99"]);
    assert_eq!(reduce("--device host", "ISOFOLD_DEVICE", "cuda:99").json()["device"], "host");
    reduce("", "ISOFOLD_THREADS", "many").fails_with(&["ISOFOLD_THREADS"]);
    assert_eq!(reduce("--threads 2", "ISOFOLD_THREADS", "many").json()["count"], 1);
}

#[test]
fn a_missing_device_is_one_error_and_never_the_host() {
    let folder = Folder::new();
    let file = folder.save("a", &of_f64(&[1.0]));
    isofold("reduce --ranks 4 --device opencl:99").arg(file).fails_with(&["opencl:99", "host ("]);
}

#[test]
fn counts_of_zero_are_refused() {
    for flag in ["--threads", "--ranks"] {
        isofold(&format!("reduce a.npy {flag} 0")).says_once(flag);
    }
}

#[test]
fn closed_output_is_one_error_and_no_panic() {
    let folder = Folder::new();
    let mut reduce = isofold("reduce --ranks 2");
    reduce.arg(folder.save("a", &of_f64(&[1.0])));
    for mut command in [isofold("devices"), isofold("info host"), reduce] {
        let (reader, writer) = io::pipe().unwrap();
        drop(reader);
        command.stdout(writer).fails_with(&["standard output"]);
    }
}

#[cfg(not(feature = "mpi"))]
#[test]
fn a_build_without_mpi_refuses_a_launcher() {
    let folder = Folder::new();
    isofold("reduce")
        .arg(folder.save("a", &of_f64(&[1.0])))
        .envs([("OMPI_COMM_WORLD_SIZE", "2"), ("OMPI_COMM_WORLD_RANK", "0")])
        .fails_with(&["`mpi`"]);
}
