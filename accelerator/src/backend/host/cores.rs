//! A rank's share of its node's cores.

use isofold_core::Placement;

pub(crate) fn share_of_cores(placement: Placement) -> usize {
    let usable = std::thread::available_parallelism().map_or(1, usize::from);
    share(usable, placement.local_size(), binding())
}

/// A launcher that binds each rank to a part of the node has done some of the dividing already.
fn share(usable: usize, ranks: usize, binding: Option<(usize, usize)>) -> usize {
    let sharers = match binding {
        Some((own, launchers)) if 0 < own && own < launchers => (ranks * own).div_ceil(launchers),
        _ => ranks,
    };
    (usable / sharers).max(1)
}

/// The cores that this process may run on, and those that its parent may.
#[cfg(target_os = "linux")]
fn binding() -> Option<(usize, usize)> {
    let allowed = |process: u32| {
        let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
        let mask = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed:"))?;
        let digits = mask.chars().filter_map(|digit| digit.to_digit(16));
        Some(digits.map(|digit| digit.count_ones() as usize).sum())
    };
    allowed(std::process::id()).zip(allowed(std::os::unix::process::parent_id()))
}

#[cfg(not(target_os = "linux"))]
fn binding() -> Option<(usize, usize)> {
    None
}

#[cfg(test)]
mod tests {
    use super::share;

    #[test]
    fn ranks_fill_a_node_of_64_cores_however_they_are_bound() {
        assert_eq!(share(64, 8, None), 8);
        assert_eq!(share(64, 8, Some((64, 64))), 8);
        assert_eq!(share(32, 8, Some((32, 64))), 8);
        assert_eq!(share(8, 8, Some((8, 64))), 8);
        assert_eq!(share(64, 100, Some((64, 64))), 1);
    }

    #[test]
    fn ranks_divide_a_containers_quota() {
        assert_eq!(share(4, 2, Some((64, 64))), 2);
    }
}
