//! The result of `reduce`, as a table or as JSON.

use isofold::DeviceId;
use serde_json::json;

use crate::output::columns;

pub(super) struct ReduceReport {
    pub(super) count: u64,
    pub(super) device: DeviceId,
    pub(super) ranks: usize,
    /// The name, text and bits of each result.
    pub(super) results: Vec<[String; 3]>,
}

impl ReduceReport {
    pub(super) fn table(&self) -> String {
        let fact = |name: &str, value: String| [name.to_owned(), value, String::new()];
        let facts = [
            fact("count", self.count.to_string()),
            fact("device", self.device.to_string()),
            fact("ranks", self.ranks.to_string()),
        ];
        columns(&[&facts[..], &self.results].concat())
    }

    pub(super) fn json(&self) -> String {
        let mut object =
            json!({"count": self.count, "device": self.device.to_string(), "ranks": self.ranks});
        for [name, text, bits] in &self.results {
            object[name] = json!({"value": text, "bits": bits});
        }
        object.to_string()
    }
}
