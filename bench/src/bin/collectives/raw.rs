//! The same operations as bare `MPI_I*` calls, with MPI's own types and operators.

use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;

use isofold::{Result, World};
use mpi::ffi;

use crate::case::{Case, Data, Operation};

/// `MPI_IN_PLACE`, which the bindings leave out. Handles are `int`s in MPICH and pointers in
/// Open MPI.
const IN_PLACE: *mut c_void =
    std::ptr::without_provenance_mut(if size_of::<ffi::MPI_Comm>() == size_of::<c_int>() {
        usize::MAX
    } else {
        1
    });

/// `world` is all the ranks of a launch under MPI, and `data` is the case's.
pub(crate) fn run(case: Case, world: &World, data: &mut Data, rounds: usize) -> Result<()> {
    assert!(world.is_mpi());
    let (size, n) = (world.size() as c_int, case.len as c_int);
    let counts = vec![n; world.size()];
    let offsets = Vec::from_iter((0..size).map(|rank| rank * n));
    let (counts, offsets) = (counts.as_ptr(), offsets.as_ptr());
    let (floats, received) = (data.floats.as_mut_ptr().cast(), data.received.as_mut_ptr().cast());
    let integers = data.integers.as_mut_ptr().cast();
    // SAFETY: MPI is running on this thread, the buffers have the case's lengths, and each request
    // ends before the next starts.
    unsafe {
        let (comm, double) = (ffi::RSMPI_COMM_WORLD, ffi::RSMPI_DOUBLE);
        let mut request = MaybeUninit::uninit();
        let request = request.as_mut_ptr();
        let reduce = |values, datatype, op| {
            ffi::MPI_Iallreduce(IN_PLACE, values, n, datatype, op, comm, request)
        };
        for root in (0..size).cycle().take(rounds) {
            let started = match case.operation {
                Operation::Barrier => ffi::MPI_Ibarrier(comm, request),
                Operation::Broadcast => ffi::MPI_Ibcast(floats, n, double, root, comm, request),
                Operation::Gather => {
                    ffi::MPI_Igather(floats, n, double, received, n, double, root, comm, request)
                }
                Operation::AllGather => {
                    ffi::MPI_Iallgather(floats, n, double, received, n, double, comm, request)
                }
                Operation::AllToAll => {
                    ffi::MPI_Ialltoall(floats, n, double, received, n, double, comm, request)
                }
                Operation::AllToAllVariable => ffi::MPI_Ialltoallv(
                    floats, counts, offsets, double, received, counts, offsets, double, comm,
                    request,
                ),
                Operation::IntegerSum => reduce(integers, ffi::RSMPI_INT64_T, ffi::RSMPI_SUM),
                Operation::FloatMax => reduce(floats, double, ffi::RSMPI_MAX),
                Operation::FastSum | Operation::ExactSum | Operation::Partial => {
                    reduce(floats, double, ffi::RSMPI_SUM)
                }
            };
            assert!(started == 0 && ffi::MPI_Wait(request, ffi::RSMPI_STATUS_IGNORE) == 0);
        }
    }
    Ok(())
}
