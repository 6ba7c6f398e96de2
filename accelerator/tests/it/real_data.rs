//! ERA-Interim fields, whose sums were found by integer arithmetic.

use std::path::Path;

use bytemuck::Pod;
use isofold_accelerator::{NumArray, Reducer, Runner};
use isofold_core::{Max, Min, Result, Sum};

/// The elements of a little-endian `.npy` file with a version 1 header.
fn field<T: Pod>(name: &str) -> Vec<T> {
    let folder = std::env::var_os("ISOFOLD_TEST_DATA").expect("ISOFOLD_TEST_DATA is set");
    let bytes = std::fs::read(Path::new(&folder).join(name)).unwrap();
    bytemuck::pod_collect_to_vec(
        &bytes[10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]]))..],
    )
}

#[test]
#[ignore = "needs the fields in ISOFOLD_TEST_DATA"]
fn large_fields_have_the_reference_bits() -> Result<()> {
    for threads in [1, 2, 7] {
        let queue = Runner::builder().threads(threads).open()?.queue()?;
        let u = NumArray::<f64>::from_slice(&queue, &field("era_u.npy"))?;
        let v = NumArray::<f64>::from_slice(&queue, &field("era_v.npy"))?;
        let z = NumArray::<f32>::from_slice(&queue, &field("era_z_f32.npy"))?;
        let mut reducer = Reducer::new(&queue)?;
        let (sum, least, greatest) = reducer.reduce((Sum, Min, Max), .., &u)?.wait()?;
        assert_eq!(
            (sum.to_bits(), least, greatest),
            (0x41441170dd172c5d, -12.844275506622715, 78.5)
        );
        assert_eq!(reducer.reduce(Sum, .., &v)?.wait()?.to_bits(), 0x40db062816bc5af1);
        assert_eq!(reducer.dot(&u, &v)?.wait()?.to_bits(), 0x41248c3b6c65d336);
        assert_eq!(reducer.reduce(Sum, .., &z)?.wait()?.to_bits(), 0x509d65e9);
    }
    Ok(())
}
