//! One sweep of 27-point Gauss-Seidel in eight colours, each an `IndexList`.

use anyhow::{Result, ensure};
use isofold::prelude::*;
use isofold_bench::{Table, time_together};

/// The cube's interior. A layer of boundary values lies around it.
const SIDE: usize = 64;
const ROW: usize = SIDE + 2;

#[kernel]
fn by_offsets(i: usize, mut x: InPlace<f64>, b: &[f64], row: usize) {
    let mut sum = b[i];
    let corner = i - row * row - row - 1;
    for dz in 0..3 {
        for dy in 0..3 {
            for dx in 0..3 {
                if dz != 1 || dy != 1 || dx != 1 {
                    sum += x[corner + (dz * row + dy) * row + dx];
                }
            }
        }
    }
    *x = sum / 26.0;
}

#[inline(never)]
fn plain_by_offsets(colour: &[usize], x: &mut [f64], b: &[f64], row: usize) {
    for &i in colour {
        let mut sum = b[i];
        let corner = i - row * row - row - 1;
        for dz in 0..3 {
            for dy in 0..3 {
                for dx in 0..3 {
                    if dz != 1 || dy != 1 || dx != 1 {
                        sum += x[corner + (dz * row + dy) * row + dx];
                    }
                }
            }
        }
        x[i] = sum / 26.0;
    }
}

/// As HPCG does, with a row of the matrix for each point.
#[kernel]
fn by_rows(i: usize, mut x: InPlace<f64>, b: &[f64], columns: &[[u32; 26]], values: &[[f64; 26]]) {
    let mut sum = b[i];
    for k in 0..26 {
        sum -= values[i][k] * x[columns[i][k] as usize];
    }
    *x = sum / 26.0;
}

#[inline(never)]
fn plain_by_rows(
    colour: &[usize],
    x: &mut [f64],
    b: &[f64],
    columns: &[[u32; 26]],
    values: &[[f64; 26]],
) {
    for &i in colour {
        let mut sum = b[i];
        for k in 0..26 {
            sum -= values[i][k] * x[columns[i][k] as usize];
        }
        x[i] = sum / 26.0;
    }
}

fn colours() -> Vec<Vec<usize>> {
    let along = |parity: usize| (1 + parity..=SIDE).step_by(2);
    let points = |c: usize| {
        let rows = along(c >> 2).flat_map(|z| along(c >> 1 & 1).map(move |y| z * ROW + y));
        rows.flat_map(|row| along(c & 1).map(move |x| row * ROW + x)).collect()
    };
    (0..8).map(points).collect()
}

/// The neighbours of an interior point. The boundary's rows are never read.
fn neighbours(i: usize) -> [u32; 26] {
    std::array::from_fn(|k| {
        let k = k + usize::from(k >= 13);
        (i + (k / 9 * ROW + k / 3 % 3) * ROW + k % 3).saturating_sub(ROW * ROW + ROW + 1) as u32
    })
}

pub(crate) fn report() -> Result<()> {
    let queue = &Runner::builder().device(DeviceId::HOST).threads(1).open()?.queue()?;
    let (len, colours) = (ROW.pow(3), colours());
    let lists = colours.iter().map(|colour| IndexList::new(queue, colour));
    let lists = lists.collect::<Result<Vec<_>, _>>()?;
    let b = NumArray::from_slice(queue, &vec![1.0; len])?;
    let columns = NumArray::from_slice(queue, &Vec::from_iter((0..len).map(neighbours)))?;
    let values = NumArray::from_slice(queue, &vec![[-1.0; 26]; len])?;
    // Both sides read the same memory, and so the same kind of pages.
    let (plain_b, plain_columns, plain_values) = (b.read()?, columns.read()?, values.read()?);

    type Sweep<'a> = &'a dyn Fn(usize, &mut NumArray<f64>) -> isofold::Result<()>;
    let cases: [(&str, [Sweep<'_>; 2]); 2] = [
        (
            "neighbours by offsets",
            [&|c, x| queue.launch(&lists[c], by_offsets(x, &b, ROW)), &|c, x| {
                let row = std::hint::black_box(ROW);
                x.write().map(|mut x| plain_by_offsets(&colours[c], &mut x, &plain_b, row))
            }],
        ),
        (
            "neighbours from a matrix",
            [&|c, x| queue.launch(&lists[c], by_rows(x, &b, &columns, &values)), &|c, x| {
                let (columns, values) = (&plain_columns, &plain_values);
                x.write().map(|mut x| plain_by_rows(&colours[c], &mut x, &plain_b, columns, values))
            }],
        ),
    ];
    let title = "A coloured 27-point smoother on 64³, as time over a plain loop";
    let table = Table::new(title, &["kernel", "ns each", "the plain loop's", "ratio"]);
    for (name, [ours, plain]) in cases {
        let [mut x, mut y] = [NumArray::zeros(queue, len)?, NumArray::zeros(queue, len)?];
        let sweep = |colour: Sweep<'_>, x: &mut _| (0..8).try_for_each(|c| colour(c, x));
        sweep(ours, &mut x).and_then(|()| sweep(plain, &mut y))?;
        ensure!(*x.read()? == *y.read()?, "the smoothers differ");
        let timings = time_together(&mut [&mut || sweep(ours, &mut x).unwrap(), &mut || {
            sweep(plain, &mut y).unwrap()
        }]);
        let each =
            |contender| format!("{:.2}", timings.seconds(contender) * 1e9 / SIDE.pow(3) as f64);
        table.row(&[name.into(), each(0), each(1), format!("{:.2}", timings.ratio(0, 1))]);
    }
    Ok(())
}
