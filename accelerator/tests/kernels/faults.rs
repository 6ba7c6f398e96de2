use isofold_accelerator::{Grid, InPlace, NumArray, Reducer, kernel};
use isofold_core::ErrorKind::Kernel;
use isofold_core::{Real3, Sum};

use crate::{array, assert_error, counting, queue};

#[kernel]
fn fetch(values: &[f64], at: usize) -> f64 {
    values[at]
}
const LINE_OF_THE_READ: u32 = line!() - 2;

#[kernel]
fn gather(i: usize, out: &mut f64, values: &[f64], from: &[usize]) -> f64 {
    *out = -1.0;
    *out = fetch(values, from[i]);
    *out
}

#[test]
fn a_bad_index_ends_one_element_and_names_its_place() {
    let queue = queue();
    let (values, mut out) = (array(&queue, &counting(300)), array(&queue, &[9.0; 300]));
    let (mut from, mut expected): (Vec<usize>, _) = ((0..300).collect(), counting(300));
    for bad in [0, 77, 78, 299] {
        (from[bad], expected[bad]) = (300, -1.0);
    }
    let from = array(&queue, &from);
    let outcome = queue.launch(0..300, gather(&mut out, &values, &from));
    let place = format!("faults.rs:{LINE_OF_THE_READ}");
    let phrases = ["`gather`", "index 300", "length of 300", "`values[at]`", &place];
    assert_error(outcome.and_then(|()| queue.barrier()), Kernel, &phrases);
    assert_eq!(out.to_vec().unwrap(), expected);
    queue.launch(1..77, gather(&mut out, &values, &from)).unwrap();
    queue.barrier().unwrap();

    let mut reducer = Reducer::new(&queue).unwrap();
    let mut sum = |domain| reducer.reduce(Sum, domain, gather(&mut out, &values, &from))?.wait();
    assert_error(sum(1..100), Kernel, &phrases);
    assert_eq!(sum(1..5).unwrap(), 10.0);
}

#[test]
fn every_kind_of_fault_is_an_error_that_names_its_cause() {
    #[kernel]
    fn misbehave(
        [j, i]: [usize; 2],
        mut u: InPlace<f64, 2>,
        v: Grid<f64, 2>,
        how: u8,
        zero: usize,
    ) {
        let mut local = [1.0; 3];
        match how {
            0 => *u = (7 / zero) as f64,
            1 => *u = (7 % zero as i8) as f64,
            2 => *u = 7_i32.rem_euclid(zero as i32) as f64,
            3 => *u = v[[j, i + 3]],
            4 => *u = v[[j - 1, i]],
            5 => *u = u[[j, i]],
            6 => *u = u[[j + 2, i]],
            7 => local[zero + 3] = 0.0,
            8 => *u = fetch(&local[zero..zero + 4], 0),
            9 => *u = fetch(&local[zero + 2..1], 0),
            10 => *u = v.extent(zero + 2) as f64,
            _ => {
                for k in (0..3).step_by(zero) {
                    *u += local[k];
                }
            }
        }
    }

    let queue = queue();
    let [mut u, v] = [(); 2].map(|()| NumArray::<f64>::zeros(&queue, [2, 3]).unwrap());
    let causes = [
        "division by zero: the divisor `zero`",
        "division by zero",
        "division by zero",
        "index 3 is out of bounds for a length of 3 in `v[[j, i + 3]]`",
        "index -1 is out of bounds for a length of 2",
        "inside the domain",
        "index 2 is out of bounds for a length of 2",
        "index 3 is out of bounds for a length of 3",
        "bound 4 is past 3",
        "bound 2 is past 1",
        "index 2 is out of bounds for a length of 2",
        "step is zero",
    ];
    for (how, cause) in (0..).zip(causes) {
        let outcome = queue.launch([0..1, 0..1], misbehave(&mut u, &v, how, 0));
        assert_error(outcome.and_then(|()| queue.barrier()), Kernel, &["`misbehave`", cause]);
    }
    assert_eq!(u.to_vec().unwrap(), [0.0; 6]);
}

#[test]
#[should_panic(expected = "index 2 is out of bounds for a length of 2 in `values[at]`")]
fn host_only_a_helper_panics_in_plain_rust() {
    fetch(&[1.0, 2.0], 2);
}

#[test]
fn an_index_that_is_bounded_but_not_enough_is_still_checked() {
    #[kernel]
    fn nearly(_: usize, out: &mut f64, how: u8, n: i32) {
        let (table, vector, small) = ([1.0; 8], Real3::ZERO, n as u8);
        match how {
            0 => *out = table[(n & 15) as usize],
            1 => *out = table[small as usize % 9],
            2 => *out = table[(-n % 5) as usize],
            3 => *out = table[(small as usize & 7) - 1],
            4 => *out = table[(((small - 1) & 3) * 2 + 2) as usize],
            5 => *out = table[((small * 16) >> 4) as usize],
            6 => *out = table[((small - 9) / 31) as usize],
            7 => *out = table[((small * 16) as i8 >> 5) as usize],
            8 => *out = vector[(small as usize - 1) % 4],
            _ => {
                for k in 0..=8 {
                    *out = table[k] - 1.0;
                }
            }
        }
    }

    let queue = queue();
    let mut out = array(&queue, &[0.0]);
    for (how, index) in (0..).zip([8, 8, -3, -1, 8, 8, 8, -4, 3, 8]) {
        let outcome = queue.launch(0..1, nearly(&mut out, how, 8)).and_then(|()| queue.barrier());
        assert_error(outcome, Kernel, &["`nearly`", &format!("index {index} is out of bounds")]);
    }
    assert_eq!(out.to_vec().unwrap(), [0.0]);
}
