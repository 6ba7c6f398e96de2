use std::process::Command;

use isofold_devinfo::Backend;

/// What `clinfo --raw` prints for `property`, once for each platform or device that has it.
fn values(report: &str, property: &str) -> Vec<String> {
    let value = |line: &str| Some(line.split_once(&format!(" {property} "))?.1.trim().to_owned());
    report.lines().filter_map(value).collect()
}

#[test]
#[ignore = "needs clinfo and an OpenCL device"]
fn each_key_equals_clinfos() {
    let output = Command::new("clinfo").arg("--raw").output().expect("clinfo runs");
    let report = String::from_utf8(output.stdout).unwrap();
    let devices = Backend::OpenCl.devices().unwrap();
    let ours = |key| -> Vec<String> {
        devices.iter().map(|device| device.get(key).unwrap().to_string()).collect()
    };

    for (key, property) in [
        ("name", "CL_DEVICE_NAME"),
        ("vendor", "CL_DEVICE_VENDOR"),
        ("driver_version", "CL_DRIVER_VERSION"),
        ("memory_size", "CL_DEVICE_GLOBAL_MEM_SIZE"),
        ("max_allocation_size", "CL_DEVICE_MAX_MEM_ALLOC_SIZE"),
        ("constant_memory_size", "CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE"),
        ("local_memory_size", "CL_DEVICE_LOCAL_MEM_SIZE"),
        ("compute_units", "CL_DEVICE_MAX_COMPUTE_UNITS"),
    ] {
        assert_eq!(ours(key), values(&report, property), "{key}");
    }

    // clinfo leaves the limits out where there are no images.
    for (key, property) in [
        ("image2d_max_width", "CL_DEVICE_IMAGE2D_MAX_WIDTH"),
        ("image2d_max_height", "CL_DEVICE_IMAGE2D_MAX_HEIGHT"),
    ] {
        let limits: Vec<_> = ours(key).into_iter().filter(|limit| limit != "0").collect();
        assert_eq!(limits, values(&report, property), "{key}");
    }
    let as_flag = |value: &String| value.trim_start_matches("CL_").to_lowercase();
    let flags: Vec<_> = values(&report, "CL_DEVICE_IMAGE_SUPPORT").iter().map(as_flag).collect();
    assert_eq!(ours("image_support"), flags);

    let single_spaced = |list: &String| list.split_whitespace().collect::<Vec<_>>().join(" ");
    let lists: Vec<_> = values(&report, "CL_DEVICE_EXTENSIONS").iter().map(single_spaced).collect();
    assert_eq!(ours("extensions"), lists);
    let has_f64: Vec<_> = lists.iter().map(|list| list.contains("_fp64").to_string()).collect();
    assert_eq!(ours("f64_support"), has_f64);

    let versions = values(&report, "CL_PLATFORM_VERSION");
    assert!(ours("platform_version").iter().all(|version| versions.contains(version)));
}
