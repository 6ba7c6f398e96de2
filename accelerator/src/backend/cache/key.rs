//! Hashes all that decides what a compiler makes, and names files by it.

use std::env;
use std::ffi::OsStr;

use isofold_devinfo::DeviceInfo;
use twox_hash::XxHash3_128;

/// Changes with the layout of an entry.
const FORMAT: &str = "1";

/// Drivers' variables that change no code, and often differ from one run to the next.
const HARMLESS_VARIABLES: [&str; 4] =
    ["OCLGRIND_LOG", "POCL_CACHE_DIR", "POCL_MAX_CPU_CU_COUNT", "POCL_MAX_PTHREAD_COUNT"];

const PREFIX: &str = "isofold-";
const KEY_DIGITS: usize = 32;
const ENTRY_SUFFIX: &str = ".program";
pub(super) const TEMPORARY_SUFFIX: &str = ".partial";

pub(super) type Checksum = [u8; 16];

#[derive(Clone, Copy)]
pub(super) struct Key(u128);

impl Key {
    /// `None` if a variable may make the compiler read a file.
    pub(super) fn of_compiler(
        info: &DeviceInfo,
        compiler: &[&str],
        variables: &[&str],
    ) -> Option<Self> {
        let matters = |name: &str| {
            variables.iter().any(|start| name.starts_with(start))
                && !HARMLESS_VARIABLES.contains(&name)
        };
        let mut set: Vec<_> =
            env::vars_os().filter(|(name, _)| name.to_str().is_some_and(matters)).collect();
        set.sort();
        if set.iter().any(|(_, value)| names_a_header(&value.to_string_lossy())) {
            return None;
        }
        let device = [info.vendor(), info.name(), info.platform_version(), info.driver_version()];
        let all = format!("{FORMAT} {device:?} {:?} {compiler:?} {set:?}", info.extensions());
        Some(Self(XxHash3_128::oneshot(all.as_bytes())))
    }

    /// `None` if the text is not all of the program.
    pub(super) fn with_text(self, text: &str) -> Option<Self> {
        is_self_contained(text).then(|| Self(self.hash(text.as_bytes())))
    }

    /// Covers the key too, so that an entry under another's name is refused.
    pub(super) fn checksum(self, image: &[u8]) -> Checksum {
        self.hash(image).to_le_bytes()
    }

    fn hash(self, bytes: &[u8]) -> u128 {
        XxHash3_128::oneshot(&[&self.0.to_le_bytes(), bytes].concat())
    }

    pub(super) fn entry_name(self) -> String {
        format!("{PREFIX}{:0KEY_DIGITS$x}{ENTRY_SUFFIX}", self.0)
    }
}

/// A file that the cache made.
pub(super) enum OwnFile {
    Entry,
    /// An entry's name, random letters and [`TEMPORARY_SUFFIX`].
    Temporary,
}

impl OwnFile {
    pub(super) fn named(name: &OsStr) -> Option<Self> {
        let (key, rest) = name.to_str()?.strip_prefix(PREFIX)?.split_at_checked(KEY_DIGITS)?;
        u128::from_str_radix(key, 16).ok()?;
        match rest.strip_prefix(ENTRY_SUFFIX)? {
            "" => Some(Self::Entry),
            rest => rest.ends_with(TEMPORARY_SUFFIX).then_some(Self::Temporary),
        }
    }
}

fn names_a_header(options: &str) -> bool {
    ["-include", "-imacros"].iter().any(|option| options.contains(option))
}

/// Whether the text reads no file and no clock. What is in doubt counts against it.
fn is_self_contained(text: &str) -> bool {
    let joined: String = text
        .lines()
        .flat_map(|line| match line.trim_end().strip_suffix('\\') {
            Some(continued) => [continued, ""],
            None => [line, "\n"],
        })
        .collect();
    // The last three can spell `#` or a continued line.
    let words = ["__has_include", "__has_embed", "__DATE__", "__TIME", "%:", "??=", "??/"];
    // A comment may hide a directive's name.
    let directives = ["include", "import", "embed", "/*"];
    let reads_a_file =
        |rest: &str| directives.iter().any(|name| rest.trim_start().starts_with(name));
    !words.iter().any(|word| joined.contains(word)) && !joined.split('#').skip(1).any(reads_a_file)
}

#[cfg(test)]
mod tests {
    use super::is_self_contained;

    #[test]
    fn every_spelling_of_an_include_or_a_clock_is_seen() {
        for text in [
            "#include <a.h>",
            "int x;\n  #\tinclude \"a.h\"",
            "#/* why */include <a.h>",
            "#inc\\\r\nlude <a.h>",
            "%:include <a.h>",
            "#if __has_include(<a.h>)",
            "const char* built = __TIMESTAMP__;",
        ] {
            assert!(!is_self_contained(text), "{text}");
        }
        assert!(is_self_contained("#define A \\\n 1\nint include; // Ghosts are included."));
    }
}
