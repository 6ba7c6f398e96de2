//! Properties by string key. The first eight keys are HALCON's.

use std::fmt;

use isofold_core::Result;
use isofold_core::internal::invalid;

use crate::{DeviceInfo, DeviceKind};

/// The value of a string key. It displays bare, on one line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Property<'a> {
    /// A name or a version.
    Text(&'a str),
    /// Names, displayed with one space between them.
    List(&'a [String]),
    /// A size or a count.
    Number(u64),
    /// Displayed as `true` or `false`.
    Flag(bool),
}

impl fmt::Display for Property<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => text.fmt(f),
            Self::List(names) => names.join(" ").fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Flag(flag) => flag.fmt(f),
        }
    }
}

impl DeviceInfo {
    /// Every key with its value. Each key is the name of the method that gives the typed value.
    pub fn properties(&self) -> impl Iterator<Item = (&'static str, Property<'_>)> {
        use Property::{Flag, List, Number, Text};
        let kind = match self.kind() {
            DeviceKind::Cpu => "cpu",
            DeviceKind::Gpu => "gpu",
            DeviceKind::Other => "other",
        };
        [
            ("name", Text(self.name())),
            ("vendor", Text(self.vendor())),
            ("platform_version", Text(self.platform_version())),
            ("driver_version", Text(self.driver_version())),
            ("extensions", List(self.extensions())),
            ("image_support", Flag(self.image_support())),
            ("image2d_max_width", Number(self.image2d_max_width())),
            ("image2d_max_height", Number(self.image2d_max_height())),
            ("kind", Text(kind)),
            ("memory_size", Number(self.memory_size())),
            ("max_allocation_size", Number(self.max_allocation_size())),
            ("constant_memory_size", Number(self.constant_memory_size())),
            ("local_memory_size", Number(self.local_memory_size())),
            ("compute_units", Number(self.compute_units() as u64)),
            ("f64_support", Flag(self.f64_support())),
        ]
        .into_iter()
    }

    /// The value of one key.
    ///
    /// ```
    /// let host = isofold_devinfo::DeviceId::HOST.info()?;
    /// assert_eq!(host.get("image_support")?.to_string(), "false");
    /// # Ok::<(), isofold_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// The key is unknown. The message lists the known ones.
    #[doc(alias = "get_compute_device_info")]
    pub fn get(&self, key: &str) -> Result<Property<'_>> {
        let found = self.properties().find(|&(known, _)| known == key);
        found.map(|(_, value)| value).ok_or_else(|| {
            let known: Vec<_> = self.properties().map(|(known, _)| known).collect();
            let message = format!("unknown key `{key}`. The keys are: {}", known.join(", "));
            invalid(message)
        })
    }
}
