use isofold_core::ErrorKind;
use isofold_devinfo::{Backend, DeviceId};

const HALCON_KEYS: [&str; 8] = [
    "vendor",
    "name",
    "platform_version",
    "driver_version",
    "extensions",
    "image_support",
    "image2d_max_width",
    "image2d_max_height",
];

#[test]
fn every_halcon_key_has_a_bare_value_on_one_line() {
    let device = DeviceId::from_env().unwrap().info().unwrap();
    for key in HALCON_KEYS {
        let value = device.get(key).unwrap().to_string();
        assert!(!value.is_empty() && !value.contains(['\n', '\0']), "{key}: {value:?}");
        assert_eq!(value, value.trim());
    }
    assert!(!device.get("extensions").unwrap().to_string().contains("  "));
}

#[test]
fn the_typed_properties_are_plausible() {
    let device = DeviceId::from_env().unwrap().info().unwrap();
    assert!(device.f64_support() && device.compute_units() >= 1);
    assert!(device.max_allocation_size() <= device.memory_size());
    let is_cuda = device.id().backend() == Backend::Cuda;
    assert_eq!(device.compute_capability().is_some(), is_cuda);
    if let Some((major, minor)) = device.compute_capability() {
        assert!(device.has_extension(&format!("sm_{major}{minor}")));
        assert_eq!(device.constant_memory_size(), 64 << 10);
    }
}

#[test]
fn an_unknown_key_is_an_error_that_lists_the_known_ones() {
    let error = DeviceId::HOST.info().unwrap().get("colour").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidArgument);
    let message = error.to_string();
    assert!(message.contains("`colour`"), "{message}");
    assert!(HALCON_KEYS.iter().all(|key| message.contains(key)), "{message}");
}
