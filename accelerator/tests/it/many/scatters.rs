use fastrand::Rng;
use isofold_accelerator::{
    ExactSumArray, Kernel, KernelStruct, NumArray, Reducer, RunQueue, Scatter, kernel,
};
use isofold_core::{ErrorKind, Max, Min, Pod, Real3, Sum};

use super::{array, assert_bits, groups, groups_f32, queues, rounded, sums};
use crate::support::oracle::{self, field, hard_terms};
use crate::support::{assert_refused, queue, scaled};

#[kernel]
fn spread(i: usize, out: Scatter<f64>, places: &[u32], terms: &[f64]) {
    out.add(places[i] as usize, terms[i]);
}

/// Every term with the number of its group, in a random order.
fn shuffled<T: Pod>(
    queue: &RunQueue,
    seed: u64,
    groups: &[Vec<T>],
) -> (NumArray<u32>, NumArray<T>) {
    let mut all: Vec<_> = (0..)
        .zip(groups)
        .flat_map(|(place, group)| group.iter().map(move |&term| (place, term)))
        .collect();
    Rng::with_seed(seed).shuffle(&mut all);
    let (places, terms): (Vec<u32>, Vec<T>) = all.into_iter().unzip();
    (array(queue, &places), array(queue, &terms))
}

/// Scatters onto old values, and in two launches into an unrounded array.
fn check(queue: &RunQueue, groups: &[Vec<f64>]) {
    let (places, terms) = shuffled(queue, 7, groups);
    let (mut unrounded, len) = (ExactSumArray::new(queue, groups.len()).unwrap(), terms.len());
    for part in [0..len / 3, len / 3..len] {
        queue.launch(part, spread(&mut unrounded, &places, &terms)).unwrap();
    }
    assert_bits(&rounded(&unrounded), &sums(groups));

    let old: Vec<_> = groups.iter().map(|group| group.first().copied().unwrap_or(0.0)).collect();
    let rest: Vec<_> = groups.iter().map(|group| group.iter().skip(1).copied().collect()).collect();
    let ((places, terms), mut out) = (shuffled(queue, 8, &rest), array(queue, &old));
    queue.launch(0..terms.len(), spread(&mut out, &places, &terms)).unwrap();
    assert_bits(&out, &sums(groups));
}

#[test]
fn each_element_is_the_true_sum_of_its_old_value_and_its_terms() {
    for queue in queues() {
        check(&queue, &groups(1, scaled(300, 10), 8));
        check(&queue, &groups(2, scaled(40, 2), scaled(1500, 100)));
    }
}

#[test]
fn every_term_may_fall_on_one_element() {
    for queue in queues() {
        let mut terms = oracle::terms(&mut Rng::with_seed(3), scaled(30_000, 3000), 0..2047);
        terms.extend(terms.clone().iter().skip(1).map(|term| -term));
        check(&queue, &[terms]);
        check(&queue, &[field(4, scaled(60_000, 300))]);
    }
}

/// On the host's threads the cells are then shared, and never copied.
#[test]
fn large_outputs_take_few_terms() {
    let mut rng = Rng::with_seed(5);
    let mut sparse = vec![vec![]; 400_000];
    (0..9000).for_each(|_| sparse[rng.usize(..400_000)] = hard_terms(&mut rng, 8));
    for queue in queues() {
        let ((places, terms), mut out) =
            (shuffled(&queue, 6, &sparse), array(&queue, &vec![0.0; sparse.len()]));
        queue.launch(0..terms.len(), spread(&mut out, &places, &terms)).unwrap();
        let sum = |group: &Vec<f64>| if group.is_empty() { 0.0 } else { oracle::sum(group) + 0.0 };
        assert_bits(&out, &sparse.iter().map(sum).collect::<Vec<_>>());
    }
}

#[test]
fn f32_sums_are_rounded_once() {
    #[kernel]
    fn spread(i: usize, out: Scatter<f32>, places: &[u32], terms: &[f32]) {
        out.add(places[i] as usize, terms[i]);
    }

    let (queue, groups) = (queue(), groups_f32(9, scaled(200, 10), 40));
    let (places, terms) = shuffled(&queue, 10, &groups);
    let mut expected: Vec<_> = groups.iter().map(|group| oracle::sum_f32(group)).collect();
    let mut unrounded = ExactSumArray::new(&queue, groups.len()).unwrap();
    queue.launch(0..terms.len(), spread(&mut unrounded, &places, &terms)).unwrap();
    assert_bits(&rounded(&unrounded), &expected);
    let mut out = array(&queue, &vec![-0.0; groups.len()]);
    queue.launch(0..terms.len(), spread(&mut out, &places, &terms)).unwrap();
    expected
        .iter_mut()
        .zip(&groups)
        .filter(|(_, group)| group.is_empty())
        .for_each(|(sum, _)| *sum = -0.0);
    assert_bits(&out, &expected);
}

/// The hard terms make a device start again, which must not count the others twice.
#[test]
fn several_scatters_of_vectors_and_counts_share_a_kernel() {
    #[derive(KernelStruct)]
    struct Nodes<'a> {
        force: Scatter<'a, Real3, 2>,
        count: Scatter<'a, u64>,
    }

    #[kernel]
    fn push(force: Scatter<Real3, 2>, place: usize, term: f64) {
        force.add([place / 4, place % force.extent(1)], Real3::new(term, -term, 1.0));
    }

    #[kernel]
    fn assemble(
        [row, k]: [usize; 2],
        nodes: Nodes<'_>,
        total: Scatter<f64>,
        places: &[u32],
        terms: &[f64],
    ) {
        for i in (2 * k + row..terms.len()).step_by(400) {
            push(nodes.force, places[i] as usize, terms[i]);
            nodes.count.add(places[i] as usize, 1);
            total.add(0, terms[i]);
        }
    }

    let mut rng = Rng::with_seed(11);
    let groups: Vec<_> =
        (0..12).map(|n| oracle::terms(&mut rng, scaled(900, 300) + n, 0..2000)).collect();
    for queue in queues() {
        let (places, terms) = shuffled(&queue, 12, &groups);
        let mut force = ExactSumArray::<Real3>::new(&queue, [3, 4]).unwrap();
        let (mut count, mut total) = (array(&queue, &[5_u64; 14]), array(&queue, &[0.0]));
        let nodes = NodesArgs { force: &mut force, count: count.slice_mut(1..13) };
        queue.launch([0..2, 0..200], assemble(nodes, &mut total, &places, &terms)).unwrap();
        let vector = |(sum, group): (f64, &Vec<f64>)| Real3::new(sum, -sum, group.len() as f64);
        assert_bits(
            &rounded(&force),
            &sums(&groups).into_iter().zip(&groups).map(vector).collect::<Vec<_>>(),
        );
        let counts = groups.iter().map(|group| 5 + group.len() as u64);
        assert_bits(&count, &[5].into_iter().chain(counts).chain([5]).collect::<Vec<_>>());
        assert_bits(&total, &[oracle::sum(&groups.concat())]);
    }
}

#[test]
fn integers_wrap_and_are_selected_at_every_width() {
    #[kernel]
    fn tally(
        i: usize,
        bytes: Scatter<u8>,
        shorts: Scatter<i16>,
        words: Scatter<i32>,
        least_byte: Scatter<i8, 1, Min>,
        most_short: Scatter<u16, 1, Max>,
        most_word: Scatter<i32, 1, Max>,
        least_long: Scatter<i64, 1, Min>,
        most_long: Scatter<usize, 1, Max>,
        terms: &[i64],
    ) {
        let (place, term) = (i % 7, terms[i]);
        bytes.add(place, term as u8);
        shorts.add(place, term as i16);
        words.add(place, term as i32);
        least_byte.add(place, (term >> 58) as i8);
        most_short.add(place, term as u16);
        most_word.add(place, term as i32);
        least_long.add(place, term);
        most_long.add(place, term as usize);
    }

    let mut rng = Rng::with_seed(13);
    let terms: Vec<_> = (0..scaled(20_000, 100)).map(|_| rng.i64(..)).collect();
    for queue in queues() {
        macro_rules! check {
            ($($name:ident: $type:ty, $shift:literal, $combine:ident;)*) => {
                $(let mut $name = array::<$type>(&queue, &[3; 8]);)*
                queue.launch(0..terms.len(), tally($(&mut $name,)* &array(&queue, &terms))).unwrap();
                $(
                    let of = |place| terms[place..].iter().step_by(7).map(|term| (term >> $shift) as $type).fold(3, <$type>::$combine);
                    assert_bits(&$name, &(0..7).map(of).chain([3]).collect::<Vec<_>>());
                )*
            };
        }
        check! {
            bytes: u8, 0, wrapping_add;
            shorts: i16, 0, wrapping_add;
            words: i32, 0, wrapping_add;
            least_byte: i8, 58, min;
            most_short: u16, 0, max;
            most_word: i32, 0, max;
            least_long: i64, 0, min;
            most_long: usize, 0, max;
        }
    }
}

#[test]
fn a_selection_of_floats_lets_nan_win_and_orders_the_zeros() {
    #[kernel]
    fn extremes(i: usize, least: Scatter<f64, 1, Min>, most: Scatter<f32, 1, Max>, terms: &[f64]) {
        least.add(i % 5, terms[i % 10]);
        most.add(i % 5, terms[i % 10] as f32);
    }

    let marked = f64::from_bits(f64::NAN.to_bits() + 77);
    for queue in queues() {
        let terms =
            array(&queue, &[0.0, -f64::NAN, -2.0, 1.0, 5e-324, -0.0, 9.0, -3.0, 2.0, 1e-40]);
        let mut least = array(&queue, &[0.0, 1.0, -2.5, marked, 1.0, 4.0]);
        let mut most = array(&queue, &[-0.0_f32, 1.0, -2.5, 7.0, 0.0, 4.0]);
        queue.launch(0..scaled(40_000, 50), extremes(&mut least, &mut most, &terms)).unwrap();
        assert_bits(&least, &[-0.0, f64::NAN, -3.0, marked, 5e-324, 4.0]);
        assert_bits(&most, &[0.0, f32::NAN, -2.0, 7.0, 1e-40, 4.0]);
    }
}

#[test]
fn a_bad_index_is_a_fault_that_ends_one_index() {
    let queue = queue();
    let (places, terms) = (array(&queue, &[0_u32, 2, 1, 0]), array(&queue, &[1.0, 2.0, 4.0, 8.0]));
    let mut out = array(&queue, &[0.5, 0.5]);
    let outcome =
        queue.launch(0..4, spread(&mut out, &places, &terms)).and_then(|()| queue.barrier());
    assert_refused(
        outcome,
        ErrorKind::Kernel,
        &["`spread`", "index 2", "length of 2", "scatters.rs"],
    );
    assert_bits(&out, &[9.5, 4.5]);
    let outcome = queue.launch(0..1, spread(&mut array::<f64>(&queue, &[]), &places, &terms));
    assert_refused(outcome.and_then(|()| queue.barrier()), ErrorKind::Kernel, &["length of 0"]);
}

#[test]
fn what_could_not_run_again_is_refused() {
    #[kernel]
    fn both(i: usize, bins: Scatter<f64>, own: &mut f64) {
        bins.add(i, *own);
    }

    #[kernel]
    fn counted(i: usize, bins: Scatter<f64, 2>) -> f64 {
        bins.add([0, i], 1.0);
        1.0
    }

    let queue = queue();
    let [mut bins, mut own] = [(); 2].map(|()| array(&queue, &[0.0; 2]));
    let invalid = ErrorKind::InvalidArgument;
    assert_refused(
        queue.launch(0..2, both(&mut bins, &mut own)),
        invalid,
        &["`both`", "output `own`"],
    );
    assert_refused(
        queue.launch(0..2, counted(&mut bins)),
        invalid,
        &["`bins`", "[2]", "2 dimensions"],
    );
    let mut bins = bins.reshape([1, 2]).unwrap();
    let reduced = Reducer::new(&queue).unwrap().reduce(Sum, 0..2, counted(&mut bins));
    assert_refused(reduced, invalid, &["`counted`", "only a launch"]);
    assert!(counted(&mut bins).source().unwrap().contains("iso_scatter_exact((GLOBAL u8*)bins_"));
    let unrounded = ExactSumArray::<f64>::new(&queue, 3).unwrap();
    assert_eq!(unrounded.values().unwrap().shape(), [3]);
    assert_refused(unrounded.round_into(&mut own), invalid, &["3 sums", "2 elements"]);
}

#[test]
fn clearing_takes_out_even_the_terms_that_spilled() {
    let queue = queue();
    let (places, terms) = (array(&queue, &[0_u32; 3]), array(&queue, &[1e300, 1.0, f64::NAN]));
    let mut unrounded = ExactSumArray::new(&queue, 1).unwrap();
    queue.launch(0..3, spread(&mut unrounded, &places, &terms)).unwrap();
    unrounded.clear().unwrap();
    queue.launch(1..2, spread(&mut unrounded, &places, &terms)).unwrap();
    assert_bits(&rounded(&unrounded), &[1.0]);
}
