//! Sums of `f32` and `Real3`, as time over that of as many bytes of `f64`.

use std::hint::black_box;

use anyhow::Result;
use isofold::{Real3, Sum, partial, sum};
use isofold_bench::fields::{Field, Kind, POWERS};
use isofold_bench::{Table, time_together};

pub(crate) fn print() -> Result<()> {
    let doubles = Field::new(Kind::Normal, 1, f64::from);
    let singles = Field::new(Kind::Normal, 1, |term| term as f32);
    let columns = ["n", "f32 sum", "Real3 sum", "f32 partial", "Real3 partial"];
    let table = Table::new("Time for a byte, over that of n f64s", &columns);
    for power in POWERS {
        let len = 10_usize.pow(power);
        let (doubles, singles) = (doubles.first(len), singles.first(len));
        let vectors: &[Real3] = bytemuck::cast_slice(&doubles[..len - len % 3]);
        let timings = time_together(&mut [
            &mut || _ = black_box(sum(black_box(doubles))),
            &mut || _ = black_box(sum(black_box(singles))),
            &mut || _ = black_box(sum(black_box(vectors))),
            &mut || _ = black_box(&partial(Sum, black_box(doubles))),
            &mut || _ = black_box(&partial(Sum, black_box(singles))),
            &mut || _ = black_box(&partial(Sum, black_box(vectors))),
        ]);
        let per_byte =
            |first| [2.0 * timings.ratio(first + 1, first), timings.ratio(first + 2, first)];
        let mut cells = vec![format!("1e{power}")];
        cells.extend([0, 3].into_iter().flat_map(per_byte).map(|ratio| format!("{ratio:.2}")));
        table.row(&cells);
    }
    Ok(())
}
