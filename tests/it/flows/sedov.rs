//! The blast against Sedov's similarity solution.

use super::{Outcome, assert_near};
use crate::support::on_host;

const EDGE: f64 = 1.2;

/// Of the whole sphere.
const ENERGY: f64 = 0.851072;

/// For a ratio of specific heats of 1.4 and gas of density 1.
fn sedov_radius(time: f64) -> f64 {
    1.033 * (ENERGY * time * time).powf(0.2)
}

fn run(side: usize, time: f64) -> (Vec<f64>, Outcome) {
    let outcome = Outcome::of(on_host("hydro"), &format!("--cells {side} --time {time}"));
    (outcome.field(&[side; 3]), outcome)
}

/// Where the density last falls through 2, on the ray of cells from the origin along `[x, y, z]`.
/// Those cells have only just been reached, so they are still near where they began.
fn front(density: &[f64], side: usize, [x, y, z]: [usize; 3]) -> f64 {
    let ray: Vec<_> = density.iter().step_by((z * side + y) * side + x).take(side).collect();
    let last = ray.iter().rposition(|&&density| density > 2.0).unwrap();
    let index = last as f64 + (ray[last] - 2.0) / (ray[last] - ray[last + 1]);
    let place = [x, y, z].map(|along| (along as f64 * index + 0.5) * EDGE / side as f64);
    place.iter().map(|x| x * x).sum::<f64>().sqrt()
}

#[test]
fn the_front_is_within_a_cell_of_the_exact_radius_in_each_direction() {
    let side = 14;
    for time in [0.3, 1.0] {
        let (density, _) = run(side, time);
        for direction in [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 1, 1]] {
            assert_near(front(&density, side, direction), sedov_radius(time), EDGE / side as f64);
        }
        // A strong shock in this gas compresses it 6 times, and leaves the centre nearly empty.
        assert!(density.iter().all(|&density| density > 0.0 && density < 6.0));
        assert!(density[0] < 0.05, "{}", density[0]);
    }
}

#[test]
fn mass_and_energy_are_conserved() {
    let (density, outcome) = run(10, 0.2);
    let mass = EDGE.powi(3);
    for when in ["first", "last"] {
        assert_near(outcome.total(&format!("{when} mass")), mass, 1e-14);
        assert_near(outcome.total(&format!("{when} energy")), ENERGY / 8.0, 1e-15);
    }
    // The front is still far from the free faces, so cells of equal mass must fill the cube.
    let volume: f64 = density.iter().map(|density| mass / 1000.0 / density).sum();
    assert_near(volume, EDGE.powi(3), 1e-12);
}
