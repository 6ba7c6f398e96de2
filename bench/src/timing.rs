//! Contenders timed in turns, so that a noisy machine slows all of them alike.

use std::time::{Duration, Instant};

/// One turn is long enough to hide the clock's cost, and short enough to share its neighbours' noise.
const TURN: Duration = Duration::from_micros(500);
const BUDGET_PER_CONTENDER: Duration = Duration::from_millis(40);
const LEAST_TURNS: usize = 7;

/// Seconds for one call of each contender, in each turn.
pub struct Timings(Vec<Vec<f64>>);

impl Timings {
    /// The contender's median time for one call.
    pub fn seconds(&self, contender: usize) -> f64 {
        median(self.0[contender].clone())
    }

    /// The median over the turns of the contender's time over the peer's.
    pub fn ratio(&self, contender: usize, peer: usize) -> f64 {
        median(self.0[contender].iter().zip(&self.0[peer]).map(|(a, b)| a / b).collect())
    }
}

/// Warms each contender up, then times them in turns.
pub fn time_together(contenders: &mut [&mut dyn FnMut()]) -> Timings {
    time_after_lead_in(Duration::ZERO, contenders)
}

/// Each turn starts with untimed calls for `lead_in`, and a short turn with at least one. That brings
/// the contender's data back into the cache, and lets the last one's idle threads stop spinning.
pub fn time_after_lead_in(lead_in: Duration, contenders: &mut [&mut dyn FnMut()]) -> Timings {
    let calls = Vec::from_iter(contenders.iter_mut().map(|run| calls_per_turn(run)));
    let deadline = Instant::now() + BUDGET_PER_CONTENDER * contenders.len() as u32;
    let mut seconds = vec![Vec::new(); contenders.len()];
    while seconds[0].len() < LEAST_TURNS || Instant::now() < deadline {
        for ((run, &calls), seconds) in contenders.iter_mut().zip(&calls).zip(&mut seconds) {
            let mut led = Duration::ZERO;
            while led < lead_in || (calls > 1 && led.is_zero()) {
                led += time(run, 1);
            }
            seconds.push(time(run, calls).as_secs_f64() / f64::from(calls));
        }
    }
    Timings(seconds)
}

/// The middle one of `values`, which must not be empty.
pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn calls_per_turn(run: &mut dyn FnMut()) -> u32 {
    run();
    let mut calls = 1;
    while time(run, calls) < TURN {
        calls *= 2;
    }
    calls
}

fn time(run: &mut dyn FnMut(), calls: u32) -> Duration {
    let start = Instant::now();
    (0..calls).for_each(|_| run());
    start.elapsed()
}
