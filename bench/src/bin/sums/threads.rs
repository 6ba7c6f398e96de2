//! The host reducer on all threads, against the plain sums of OpenMP and rayon.

use std::hint::black_box;
use std::time::Duration;

use anyhow::Result;
use isofold::{NumArray, Reducer, Runner, Sum};
use isofold_bench::fields::{Field, Kind, MOST_TERMS, POWERS};
use isofold_bench::{Table, time_after_lead_in};
use rayon::prelude::*;

use crate::openmp::OpenMp;
use crate::plain;

/// Long enough that rayon's tasks cost nothing beside the loop.
const RAYON_CHUNK: usize = 1 << 16;

/// Longer than OpenMP's idle threads spin.
const LEAD_IN: Duration = Duration::from_millis(20);

pub(crate) fn print() -> Result<()> {
    let (openmp, runner) = (OpenMp::build()?, Runner::host()?);
    let (queue, threads) = (runner.queue()?, runner.threads());
    let (mut for_values, mut for_partials) = (Reducer::new(&queue)?, Reducer::new(&queue)?);
    let title = format!("{threads} threads, over OpenMP's plain sum");
    let columns = ["data", "n", "OpenMP, GB/s", "isofold sum", "isofold partial", "rayon, plain"];
    let table = Table::new(&title, &columns);
    for kind in Kind::ALL {
        let array = NumArray::from_slice(&queue, Field::new(kind, 1, f64::from).first(MOST_TERMS))?;
        let all = array.read()?;
        for power in POWERS.into_iter().filter(|&power| matches!(kind, Kind::Normal) || power == 8)
        {
            let len = 10_usize.pow(power);
            let terms = &all[..len];
            let timings = time_after_lead_in(
                LEAD_IN,
                &mut [
                    &mut || _ = black_box(openmp.parallel_sum(terms, threads)),
                    &mut || {
                        _ = black_box(
                            for_values.reduce(Sum, 0..len, &array).unwrap().wait().unwrap(),
                        )
                    },
                    &mut || {
                        _ = black_box(
                            &for_partials.partial(Sum, 0..len, &array).unwrap().wait().unwrap(),
                        )
                    },
                    &mut || {
                        _ = black_box(terms.par_chunks(RAYON_CHUNK).map(plain::sum).sum::<f64>())
                    },
                ],
            );
            let speed = size_of_val(terms) as f64 / timings.seconds(0) / 1e9;
            let mut cells = vec![kind.name().into(), format!("1e{power}"), format!("{speed:.1}")];
            cells.extend((1..4).map(|peer| format!("{:.2}", timings.ratio(peer, 0))));
            table.row(&cells);
        }
    }
    Ok(())
}
