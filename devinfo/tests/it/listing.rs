use std::sync::Barrier;
use std::thread;

use isofold_devinfo::{Backend, DeviceId, devices};

use crate::in_new_process;

#[test]
fn sixty_four_threads_that_list_at_once_agree() {
    if !in_new_process(&[]) {
        return;
    }
    let start = Barrier::new(64);
    let list = || {
        start.wait();
        devices()
    };
    let listings: Vec<_> = thread::scope(|scope| {
        let threads: Vec<_> = (0..64).map(|_| scope.spawn(list)).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    assert!(listings.iter().all(|listing| *listing == listings[0]));
    assert!(listings[0].contains(&DeviceId::from_env().unwrap().info().unwrap()));
}

#[test]
fn every_listed_id_resolves_to_its_device() {
    let listed = devices();
    assert_eq!(listed[0].id(), DeviceId::HOST);
    for device in listed {
        assert_eq!(device.id().info().unwrap(), device);
    }
}

#[test]
fn with_no_drivers_the_host_is_listed_and_each_back_end_says_why_it_is_empty() {
    let hidden = [
        ("OCL_ICD_VENDORS", "/nonexistent"),
        ("OCL_ICD_FILENAMES", ""),
        ("OPENCL_DYLIB_PATH", "libOpenCL.so.1"),
        ("LD_LIBRARY_PATH", ""),
        ("CUDA_VISIBLE_DEVICES", ""),
    ];
    if !in_new_process(&hidden) {
        return;
    }
    assert_eq!(devices().len(), 1);
    for (backend, built, cause) in [
        (Backend::OpenCl, cfg!(feature = "opencl"), "no OpenCL"),
        (Backend::Cuda, cfg!(feature = "cuda"), "CUDA driver"),
    ] {
        let reason = backend.devices().unwrap_err().to_string();
        let expected = if built { cause.to_owned() } else { format!("`{backend}` feature") };
        assert!(reason.contains(&expected), "{reason}");
        assert!(DeviceId::from(backend).info().unwrap_err().to_string().contains(&reason));
    }
}

#[cfg(feature = "opencl")]
#[test]
fn a_missing_choice_of_opencl_library_is_not_replaced_by_the_systems() {
    if in_new_process(&[("OPENCL_DYLIB_PATH", "/nonexistent/libOpenCL.so")]) {
        let reason = Backend::OpenCl.devices().unwrap_err().to_string();
        assert!(reason.contains("/nonexistent/libOpenCL.so"), "{reason}");
    }
}
