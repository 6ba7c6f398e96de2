//! The shapes, orders and headers that NumPy saves.

use serde_json::json;

use crate::command::{Run, isofold};
use crate::npy::{Folder, Whole, header, of_f64, with_header};

#[test]
fn a_dot_pairs_by_logical_index_for_every_shape_order_and_version() {
    let folder = Folder::new();
    let shapes: [&[usize]; 8] =
        [&[], &[1], &[33], &[1, 9, 1], &[17, 40], &[2, 301, 3], &[3, 1, 4, 5, 2], &[2; 11]];
    for (case, shape) in shapes.into_iter().enumerate() {
        let [a, b] = [1, 2].map(|seed| Whole::random("i4", shape, seed));
        let version = 1 + case as u8 % 3;
        for (a_fortran, b_fortran, ranks) in [(false, true, 1), (true, false, 5), (true, true, 3)] {
            let report = isofold(&format!("reduce --json --ranks {ranks}"))
                .arg(folder.save("a", &a.file(version, '>', a_fortran)))
                .arg(folder.save("b", &b.file(1, '<', b_fortran)))
                .json();
            a.check(&b, &report);
        }
    }
}

#[test]
fn fields_of_many_buffers_give_one_result_on_any_threads_and_ranks() {
    let folder = Folder::new();
    let [a, b] = [5, 6].map(|seed| Whole::random("f8", &[1031, 3, 401], seed));
    let first = folder.save("a", &a.file(1, '<', false));
    for fortran_order in [false, true] {
        let second = folder.save("b", &b.file(1, '<', fortran_order));
        for flags in ["--threads 1", "--threads 7", "--threads 2 --ranks 2"] {
            a.check(&b, &isofold(&format!("reduce --json {flags}")).args([&first, &second]).json());
        }
    }
}

#[test]
fn an_empty_field_gives_the_identities_of_its_type() {
    let folder = Folder::new();
    let file = |order| with_header(1, &header("<i2", order, &[1 << 40, 1 << 40, 0]), &[]);
    let files = [folder.save("a", &file(false)), folder.save("b", &file(true))];
    let expected = json!({
        "count": 0, "device": "host", "ranks": 2,
        "sum": {"value": "0", "bits": "0x0000"},
        "min": {"value": "32767", "bits": "0x7fff"},
        "max": {"value": "-32768", "bits": "0x8000"},
        "dot": {"value": "0", "bits": "0x0000"},
    });
    assert_eq!(isofold("reduce --json --ranks 2").args(files).json(), expected);
}

#[test]
fn older_and_looser_headers_read_like_new_ones() {
    let folder = Folder::new();
    for header in [
        "{'descr': '|u1', 'fortran_order': False, 'shape': (1L, 3L), }",
        r#"{"shape":(3,),"fortran_order":False,"descr":"<u1"}"#,
    ] {
        let file = folder.save("a", &with_header(1, header, &[200, 100, 1]));
        assert_eq!(isofold("reduce --json").arg(file).json()["sum"]["value"], "45");
    }
}

#[test]
fn of_several_arrays_saved_to_one_file_the_first_is_read_as_numpy_does() {
    let folder = Folder::new();
    let file = folder.save("a", &[of_f64(&[1.0, 2.0]), of_f64(&[4.0])].concat());
    assert_eq!(isofold("reduce --json").arg(file).json()["sum"]["value"], "3.0");
}
