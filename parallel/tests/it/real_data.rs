//! Wind and geopotential fields from ERA-Interim, whose sums were found by integer arithmetic.

use std::path::Path;
use std::{env, fs};

use isofold_core::{Max, Min, Pod, Result, Sum, partial};
use isofold_parallel::World;

use crate::support::on_threads;

/// This rank's share of a little-endian `.npy` file of version 1.
fn share<T: Pod>(world: &World, name: &str) -> Vec<T> {
    let folder = env::var_os("ISOFOLD_TEST_DATA")
        .expect("set ISOFOLD_TEST_DATA to the folder of the fields");
    let file = fs::read(Path::new(&folder).join(name)).unwrap();
    let data = &file[10 + usize::from(u16::from_le_bytes([file[8], file[9]]))..];
    let edge = |rank| rank * (data.len() / size_of::<T>()) / world.size() * size_of::<T>();
    bytemuck::pod_collect_to_vec(&data[edge(world.rank())..edge(world.rank() + 1)])
}

pub(crate) fn fields_have_their_known_bits(world: &World) -> Result<()> {
    let (u, v) = (share::<f64>(world, "era_u.npy"), share::<f64>(world, "era_v.npy"));
    let products = Vec::from_iter(u.iter().zip(&v).map(|(u, v)| u * v));
    let sums = world
        .all_reduce(Sum, vec![partial(Sum, &u), partial(Sum, &v), partial(Sum, &products)])?
        .wait()?;
    let bits = Vec::from_iter(sums.iter().map(|sum| sum.value().to_bits()));
    assert_eq!(bits, [0x4144_1170_dd17_2c5d, 0x40db_0628_16bc_5af1, 0x4124_8c3b_6c65_d336]);

    let z = partial(Sum, &share::<f32>(world, "era_z_f32.npy"));
    let extreme = |pick| u.iter().copied().reduce(pick).unwrap();
    let local = (z, extreme(f64::min as fn(f64, f64) -> f64), extreme(f64::max));
    let (z, least, most) = world.all_reduce_one((Sum, Min, Max), local)?.wait()?;
    assert_eq!((z.value().to_bits(), least, most), (0x509d_65e9, -12.844275506622715, 78.5));
    Ok(())
}

#[test]
#[ignore = "needs ISOFOLD_TEST_DATA"]
fn the_bits_are_the_same_on_1_to_5_threads() {
    (1..=5).for_each(|ranks| on_threads(ranks, fields_have_their_known_bits));
}
