//! The host's threads, on sizes at which they share the work.

use fastrand::Rng;
use isofold_accelerator::{DeviceId, NumArray, Reducer, RunQueue, Runner};
use isofold_core::{LongDouble, MinLoc, Result, Sum};

use crate::support::oracle;

fn queue_on(threads: usize) -> RunQueue {
    Runner::builder().device(DeviceId::HOST).threads(threads).open().unwrap().queue().unwrap()
}

#[test]
fn any_thread_count_gives_the_same_bits() -> Result<()> {
    for seed in 0..4 {
        let terms = oracle::hard_terms(&mut Rng::with_seed(seed), 700_000);
        let least = (0..terms.len()).min_by(|&a, &b| terms[a].total_cmp(&terms[b])).unwrap();
        let expected = (oracle::sum(&terms).to_bits(), least as u64);
        for queue in [1, 2, 7].map(queue_on) {
            let array = NumArray::from_slice(&queue, &terms)?;
            let (sum, least) = Reducer::new(&queue)?.reduce((Sum, MinLoc), .., &array)?.wait()?;
            assert_eq!((sum.to_bits(), least.id), expected, "seed {seed}, {:?}", queue.runner());
        }
    }
    Ok(())
}

/// A final sum alone is first estimated. Sorted terms give each run's estimate another scale.
#[test]
fn estimates_of_runs_join_to_the_correctly_rounded_sum() -> Result<()> {
    let queues = [2, 7].map(queue_on);
    for seed in 0..6 {
        let rng = &mut Rng::with_seed(seed);
        let width = [4, 40, 120][seed as usize % 3];
        let mut terms = oracle::terms(rng, 1 << 20, 1023 - width / 2..1023 + width / 2);
        if seed % 2 == 0 {
            terms.sort_unstable_by_key(|term| term.abs().to_bits());
        }
        // These leave a sum that lies ever deeper in an estimate's error.
        terms.push(-oracle::sum(&terms) * (1.0 - 0.5_f64.powi(10 * seed as i32)));
        let singles: Vec<f32> = terms.iter().map(|&term| term as f32).collect();
        let triples: Vec<f64> = terms.iter().map(|term| 3.0 * term).collect();
        let expected = (oracle::sum(&terms), oracle::sum_f32(&singles), oracle::sum(&triples));
        for queue in &queues {
            let (x, y) =
                (NumArray::from_slice(queue, &terms)?, NumArray::from_slice(queue, &singles)?);
            let (mut threes, mut reducer) =
                (NumArray::zeros(queue, terms.len())?, Reducer::new(queue)?);
            threes.fill(3.0)?;
            let sum = reducer.reduce(Sum, .., &x)?.wait()?;
            let single = reducer.reduce(Sum, .., &y)?.wait()?;
            assert_eq!((sum, single, reducer.dot(&x, &threes)?.wait()?), expected, "seed {seed}");
        }
    }
    Ok(())
}

#[test]
fn long_double_is_summed_left_to_right_on_any_thread_count() -> Result<()> {
    // In order, each 1 is lost against the first term. In any other, some survive.
    let mut terms = vec![LongDouble::from(1.0); 50_000];
    (terms[0], terms[49_999]) = (LongDouble::from(1e35), LongDouble::from(-1e35));
    let queue = queue_on(4);
    let array = NumArray::from_slice(&queue, &terms)?;
    assert_eq!(Reducer::new(&queue)?.reduce(Sum, .., &array)?.wait()?, LongDouble::from(0.0));
    Ok(())
}
