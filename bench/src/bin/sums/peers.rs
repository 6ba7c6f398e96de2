//! Exact and plain sums of `f64`s on one thread, at each size and on each kind of data.

use std::hint::black_box;

use anyhow::{Result, ensure};
use isofold::{Sum, partial, sum};
use isofold_bench::fields::{Field, Kind, POWERS};
use isofold_bench::{Table, time_together};
use ndarray::ArrayView1;
use xsum::{Xsum, XsumLarge, XsumSmall};

use crate::openmp::OpenMp;
use crate::{plain, plot};

const NAMES: [&str; 5] = ["isofold sum", "isofold partial", "xsum", "OpenMP simd", "ndarray"];

pub(crate) fn print() -> Result<()> {
    let openmp = OpenMp::build()?;
    let mut panels = Vec::new();
    for kind in Kind::ALL {
        let field = Field::new(kind, 1, f64::from);
        let title = format!("One thread, {} data, over the plain loop", kind.name());
        let table = Table::new(&title, &[&["n", "plain, GB/s"], &NAMES[..]].concat());
        let mut rows = Vec::new();
        for power in POWERS {
            let terms = field.first(10_usize.pow(power));
            // The large accumulator of xsum 0.1.6 is wrong on long inputs, so the small one checks.
            ensure!(sum(terms) == by_xsum::<XsumSmall>(terms), "isofold and xsum disagree");
            let timings = time_together(&mut [
                &mut || _ = black_box(plain::sum(black_box(terms))),
                &mut || _ = black_box(sum(black_box(terms))),
                &mut || _ = black_box(&partial(Sum, black_box(terms))),
                &mut || _ = black_box(faster_xsum(black_box(terms))),
                &mut || _ = black_box(openmp.serial_sum(terms)),
                &mut || _ = black_box(ArrayView1::from(black_box(terms)).sum()),
            ]);
            let ratios = Vec::from_iter((1..=NAMES.len()).map(|peer| timings.ratio(peer, 0)));
            let speed = size_of_val(terms) as f64 / timings.seconds(0) / 1e9;
            let mut cells = vec![format!("1e{power}"), format!("{speed:.0}")];
            cells.extend(ratios.iter().map(|ratio| format!("{ratio:.2}")));
            table.row(&cells);
            rows.push(ratios);
        }
        panels.push((kind.name(), rows));
    }
    plot::write(&NAMES, &panels)
}

/// The crate has two accumulators, and this is the size at which it changes between them.
fn faster_xsum(terms: &[f64]) -> f64 {
    if terms.len() <= xsum::constants::XSUM_THRESHOLD {
        by_xsum::<XsumSmall>(terms)
    } else {
        by_xsum::<XsumLarge>(terms)
    }
}

fn by_xsum<X: Xsum>(terms: &[f64]) -> f64 {
    let mut total = X::new();
    total.add_list(terms);
    total.sum()
}
