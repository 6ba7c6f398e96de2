//! The datatypes and operators made for reductions so far.

use std::ffi::c_int;

use isofold_core::Result;
use mpi::ffi;

use super::communicator::{check, is_running, output};
use crate::transport::Combiner;
use crate::transport::combiner::Merge;

type UserFunction = <ffi::MPI_User_function as IntoIterator>::Item;

#[derive(Clone, Copy)]
pub(super) struct UserOperator {
    pub(super) datatype: ffi::MPI_Datatype,
    pub(super) op: ffi::MPI_Op,
}

/// Each is kept for as long as the transport, since an open request may be using it.
#[derive(Default)]
pub(super) struct UserOperators(Vec<(&'static Combiner, UserOperator)>);

impl UserOperators {
    /// # Safety
    /// This thread may call MPI.
    #[inline]
    pub(super) unsafe fn get(&mut self, combiner: &'static Combiner) -> Result<UserOperator> {
        match self.0.iter().find(|(known, _)| std::ptr::eq(*known, combiner)) {
            Some(&(_, operator)) => Ok(operator),
            // SAFETY: this thread may call MPI.
            None => unsafe { self.create(combiner) },
        }
    }

    /// # Safety
    /// This thread may call MPI.
    #[cold]
    unsafe fn create(&mut self, combiner: &'static Combiner) -> Result<UserOperator> {
        // SAFETY: this thread may call MPI. The two function types differ only in what their
        // last argument points to, which `merge` ignores.
        let operator = unsafe {
            let bytes = combiner.item_bytes as c_int;
            let mut datatype = output("MPI_Type_contiguous", |new| {
                ffi::MPI_Type_contiguous(bytes, ffi::RSMPI_UINT8_T, new)
            })?;
            check("MPI_Type_commit", ffi::MPI_Type_commit(&mut datatype))?;
            let function = std::mem::transmute::<Merge, UserFunction>(combiner.merge);
            let commutes = 1;
            UserOperator {
                datatype,
                op: output("MPI_Op_create", |new| {
                    ffi::MPI_Op_create(Some(function), commutes, new)
                })?,
            }
        };
        self.0.push((combiner, operator));
        Ok(operator)
    }
}

impl Drop for UserOperators {
    fn drop(&mut self) {
        for (_, operator) in self.0.iter_mut().filter(|_| is_running().unwrap_or(false)) {
            // SAFETY: both are live and owned, and the transport has no open request.
            unsafe {
                ffi::MPI_Op_free(&mut operator.op);
                ffi::MPI_Type_free(&mut operator.datatype);
            }
        }
    }
}
