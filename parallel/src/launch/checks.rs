//! Whether a world under MPI is checked, and how patient its waits are.

use std::time::Duration;

use isofold_core::internal::invalid;
use isofold_core::{Max, Result};

use super::environment::setting;
use crate::World;
use crate::call::RankCall;
use crate::tuning::PATIENCE;

const UNSET: u64 = 0;
const INVALID: u64 = u64::MAX;

/// The patience, if any rank asks for checks. A launcher may pass a variable to some ranks only,
/// and ranks that differed on this would misread each other's first message.
pub(super) fn patience(world: &World) -> Result<Option<Duration>> {
    let wanted = setting("ISOFOLD_CHECK").is_some_and(|value| value != "0");
    let patience = setting("ISOFOLD_PATIENCE");
    let own = vec![u64::from(wanted), patience.as_deref().map_or(UNSET, milliseconds)];
    match world.all_reduce_as(RankCall::internal("launch"), Max, own)?.wait()?[..] {
        [0, _] => Ok(None),
        [_, UNSET] => Ok(Some(PATIENCE)),
        [_, milliseconds] if milliseconds != INVALID => {
            Ok(Some(Duration::from_millis(milliseconds)))
        }
        _ => {
            let value = patience.filter(|value| milliseconds(value) == INVALID);
            let value = value.map_or("wrong on another rank".into(), |value| format!("{value:?}"));
            let message = format!("ISOFOLD_PATIENCE is {value}, but must be seconds above 0");
            Err(invalid(message))
        }
    }
}

fn milliseconds(seconds: &str) -> u64 {
    let seconds = seconds.parse::<f64>().ok().filter(|&seconds| seconds > 0.0);
    seconds.map_or(INVALID, |seconds| ((seconds * 1e3).ceil() as u64).min(INVALID - 1))
}
