//! Each fault gets one line that names the file and the cause, however many ranks there are.

use std::path::Path;

use crate::command::{Run, isofold};
use crate::npy::{Folder, Whole, header, of_f64, with_header};

#[track_caller]
fn is_refused(file: &Path, cause: &str) {
    let folder = Folder::new();
    let parts = [file.to_str().unwrap(), cause];
    isofold("reduce").arg(file).fails_with(&parts);
    let good = folder.save("good.npy", &of_f64(&[1.0]));
    isofold("reduce --json --ranks 4").arg(good).arg(file).fails_with(&parts);
}

#[track_caller]
fn bytes_are_refused(bytes: &[u8], cause: &str) {
    is_refused(&Folder::new().save("bad field.npy", bytes), cause);
}

#[test]
fn what_is_not_a_file_is_refused() {
    let folder = Folder::new();
    is_refused(&folder.path("missing.npy"), "os error 2");
    is_refused(&folder.path(""), "directory");
    #[cfg(unix)]
    is_refused(Path::new("/dev/null"), "not a regular file");
}

#[test]
fn foreign_files_are_refused() {
    bytes_are_refused(b"", "empty");
    bytes_are_refused(b"1,2\n", "not a NumPy .npy file");
    bytes_are_refused(b"\x89HDF\r\n\x1a\n and so on", "not a NumPy .npy file");
    bytes_are_refused(b"PK\x03\x04 and so on", ".npz");
    bytes_are_refused(&with_header(4, &header("<f8", false, &[]), &[0; 8]), "version 4.0");
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    let whole = of_f64(&[1.0; 100]);
    for length in [3, 7, 9, 40, 127, 128, 500, whole.len() - 1] {
        bytes_are_refused(&whole[..length], "truncated");
    }
}

#[test]
fn a_header_that_claims_more_than_the_file_holds_is_refused() {
    for shape in [&[3][..], &[1 << 32, 1 << 32], &[1 << 61], &[usize::MAX, usize::MAX, 2]] {
        bytes_are_refused(&with_header(1, &header("<f8", false, shape), &[0; 16]), "header claims");
    }
    bytes_are_refused(b"\x93NUMPY\x02\x00\xff\xff\xff\xff{", "header claims");
}

#[test]
fn unsupported_element_types_are_named() {
    for descr in ["<c16", "<f2", "<f16", "|b1", "<U3", "|O", "<M8[ns]"] {
        let file = with_header(1, &header(descr, false, &[1]), &[0; 16]);
        bytes_are_refused(&file, &format!("unsupported element type \"{descr}\""));
    }
    let records =
        "{'descr': [('é', '<f8'), ('n', '<i4')], 'fortran_order': False, 'shape': (1,), }";
    bytes_are_refused(&with_header(3, records, &[0; 12]), "unsupported element type (structured");
}

#[test]
fn damaged_headers_are_refused() {
    for header in [
        "",
        "{'descr': '<f8', 'fortran_order': False}",
        "{'descr': '<f8', 'fortran_order': False, 'shape': (-1,)}",
        "{'descr': '<f8', 'fortran_order': 'no', 'shape': (1,)}",
        "{'descr': '<f8', 'fortran_order': False, 'shape': (1,",
        &"(".repeat(5000),
        &"[".repeat(5000),
    ] {
        bytes_are_refused(&with_header(1, header, &[0; 8]), "header is damaged");
    }
}

#[test]
fn a_dictionary_too_long_to_parse_quickly_is_refused() {
    let header = header("<f8", false, &vec![1; 20_000]);
    bytes_are_refused(&with_header(2, &header, &[0; 8]), "the limit is 10000");
}

#[test]
fn unequal_shapes_and_types_are_refused_with_both_named() {
    let folder = Folder::new();
    let save =
        |name, code, shape| folder.save(name, &Whole::random(code, shape, 1).file(1, '<', false));
    let first = save("first.npy", "f8", &[2, 3]);
    for (code, shape, parts) in [
        ("f8", &[3, 2][..], ["(2, 3)", "(3, 2)"]),
        ("f8", &[6], ["(2, 3)", "(6,)"]),
        ("f4", &[2, 3], ["float64", "float32"]),
    ] {
        let parts = [&parts[..], &["first.npy", "second.npy"]].concat();
        isofold("reduce --ranks 3")
            .arg(&first)
            .arg(save("second.npy", code, shape))
            .fails_with(&parts);
    }
}
