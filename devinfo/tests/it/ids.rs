use isofold_core::{ErrorKind, Placement};
use isofold_devinfo::{Backend, DeviceId, devices};

use crate::in_new_process;

#[test]
fn ids_read_back_as_they_are_written() {
    for (text, id) in [
        ("host", DeviceId::HOST),
        ("opencl", Backend::OpenCl.into()),
        ("opencl:0", DeviceId::opencl(0)),
        ("cuda", Backend::Cuda.into()),
        ("cuda:12", DeviceId::cuda(12)),
    ] {
        assert_eq!(text.parse::<DeviceId>().unwrap(), id);
        assert_eq!(format!(" {}\r", text.to_uppercase()).parse::<DeviceId>().unwrap(), id);
        assert_eq!(id.to_string(), text);
    }
}

#[test]
fn a_malformed_id_is_refused_with_the_forms_and_the_devices() {
    for text in ["", "gpu", "cuda:", "cuda:-1", "cuda:0:0", "host:0", "cuda:99999999999999999999"] {
        let error = text.parse::<DeviceId>().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidArgument);
        let message = error.to_string();
        for part in [&format!("`{text}`"), "opencl:N", "Devices found: host ("] {
            assert!(message.contains(part), "{message}");
        }
    }
}

#[test]
fn a_device_that_is_not_there_is_an_error_that_lists_those_that_are() {
    for id in [DeviceId::opencl(999), DeviceId::cuda(999)] {
        let error = id.info().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::DeviceNotFound);
        let message = error.to_string();
        assert!(message.contains(&format!("no device {id}")), "{message}");
        for device in devices() {
            assert!(message.contains(&format!("{} ({})", device.id(), device.name())), "{message}");
        }
    }
}

#[test]
fn the_environment_gives_the_default_device() {
    if in_new_process(&[("ISOFOLD_DEVICE", "cuda:3")]) {
        assert_eq!(DeviceId::from_env().unwrap(), DeviceId::cuda(3));
    }
}

#[test]
fn an_empty_variable_means_the_host() {
    if in_new_process(&[("ISOFOLD_DEVICE", "")]) {
        assert_eq!(DeviceId::from_env().unwrap(), DeviceId::HOST);
    }
}

#[test]
fn a_malformed_variable_is_named() {
    if in_new_process(&[("ISOFOLD_DEVICE", "gpu")]) {
        let message = DeviceId::from_env().unwrap_err().to_string();
        assert!(message.starts_with("ISOFOLD_DEVICE: `gpu`"), "{message}");
    }
}

#[test]
fn a_bare_id_gives_neighbouring_ranks_different_devices_where_there_are_several() {
    if in_new_process(&[("POCL_DEVICES", "pthread pthread"), ("CUDA_SIM_DEVICES", "2")]) {
        let backend = DeviceId::from_env().unwrap().backend();
        let of_rank = |rank| DeviceId::from(backend).resolve(Placement::new(rank, 2)).unwrap();
        let (first, second) = (of_rank(0), of_rank(1));
        assert_eq!((first.id().backend(), second.id().backend()), (backend, backend));
        let alike = backend.devices().unwrap().iter().filter(|other| other.kind() == first.kind());
        assert_eq!(first.id() != second.id(), alike.count() > 1);
    }
}
