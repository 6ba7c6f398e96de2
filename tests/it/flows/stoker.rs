//! The dam break against closed forms and symmetry.

use super::{Outcome, assert_near};
use crate::support::on_host;

const G: f64 = 9.81;
const BEHIND: f64 = 1.0;
const AHEAD: f64 = 0.1;

/// The change in velocity across a bore between two depths.
fn bore(deep: f64, shallow: f64) -> f64 {
    (deep - shallow) * (0.5 * G * (deep + shallow) / (deep * shallow)).sqrt()
}

/// The zero of a rising function, by bisection.
fn root(mut low: f64, mut high: f64, function: impl Fn(f64) -> f64) -> f64 {
    for _ in 0..60 {
        let middle = 0.5 * (low + high);
        *(if function(middle) < 0.0 { &mut low } else { &mut high }) = middle;
    }
    low
}

/// The depth and velocity between the rarefaction and the bore.
fn plateau() -> (f64, f64) {
    let velocity = |depth: f64| 2.0 * ((G * BEHIND).sqrt() - (G * depth).sqrt());
    let depth = root(AHEAD, BEHIND, |depth| bore(depth, AHEAD) - velocity(depth));
    (depth, velocity(depth))
}

/// Stoker's depth at a point that leaves the dam with this speed.
fn stoker(speed: f64) -> f64 {
    let (depth, velocity) = plateau();
    if speed > depth * velocity / (depth - AHEAD) {
        return AHEAD;
    }
    let wave = (2.0 * (G * BEHIND).sqrt() - speed) / 3.0;
    (wave * wave / G).clamp(depth, BEHIND)
}

fn run(side: usize, flags: &str) -> (Vec<f64>, Outcome) {
    let outcome = Outcome::of(on_host("shallow_water"), &format!("--cells {side} {flags}"));
    (outcome.field(&[side; 2]), outcome)
}

#[test]
fn the_depth_converges_to_the_exact_one() {
    let errors = [25, 50, 100].map(|side| {
        let (depth, outcome) = run(side, "--case stoker");
        assert!(depth.chunks(side).all(|row| row == &depth[..side]));
        assert_near(outcome.total("last mass"), 0.55, 1e-15);
        let exact = |i| stoker(((i as f64 + 0.5) / side as f64 - 0.5) / 0.1);
        (0..side).map(|i| (depth[i] - exact(i)).abs()).sum::<f64>() / side as f64
    });
    // With a bore, a first-order scheme's error falls a little slower than the width of a cell.
    assert!(errors.windows(2).all(|pair| pair[1] < 0.67 * pair[0]), "{errors:?}");
    assert!(errors[2] < 0.015, "{errors:?}");
}

#[test]
fn the_wall_sends_back_a_bore_that_stops_the_water() {
    let (depth, velocity) = plateau();
    let expected = root(depth, 2.0, |stopped| bore(stopped, depth) - velocity);
    let (found, _) = run(60, "--case stoker --time 0.22");
    assert_near(found[59], expected, 0.03 * expected);
}

#[test]
fn a_circular_wave_keeps_its_mass_and_symmetry_after_it_meets_the_walls() {
    let side = 30;
    let (first, _) = run(side, "--time 0");
    let (last, outcome) = run(side, "--case circular");
    let mass = |depth: &[f64]| depth.iter().sum::<f64>() / depth.len() as f64;
    assert_near(mass(&first), AHEAD + (BEHIND - AHEAD) * std::f64::consts::PI * 0.04, 0.003);
    for found in [mass(&last), outcome.total("first mass"), outcome.total("last mass")] {
        assert_near(found, mass(&first), 1e-14);
    }
    assert!(last[side / 2] > 2.0 * AHEAD, "the wave is at the wall");

    let potential: Vec<_> = first.iter().map(|depth| 0.5 * G * depth * depth).collect();
    assert_near(outcome.total("first energy"), mass(&potential), 1e-13);
    assert!(outcome.total("last energy") < outcome.total("first energy"), "bores lose energy");

    for (j, i) in (0..side * side).map(|cell| (cell / side, cell % side)) {
        assert_near(last[j * side + i], last[i * side + j], 1e-13);
        assert_near(last[j * side + i], last[j * side + side - 1 - i], 1e-13);
    }
}
