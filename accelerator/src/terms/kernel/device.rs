//! A kernel's call on a device: its translation, its arguments, and the checks that they settle.

use std::sync::Mutex;

use isofold_core::{Error, ErrorKind, Result};
use isofold_kernel::internal::{Bounds, FaultSite, Supplied, TermMember, Translation, translate};

use super::CheckedRegion;
use super::call::Erased;
use super::fit::Reach;
use super::parameter::Slot;
use super::per_type::PerType;
use crate::lock;
use crate::memory::Access;
use crate::program::{Form, Parameters, ProgramKey};
use crate::terms::{DeviceTerms, Effect, MOST_DIMENSIONS, Region};
use crate::tuning::{FEW_LOCAL_BYTES, INDICES_WORTH_A_FORM, MOST_FORMS};

/// The most numbers in one argument that is passed by value. Each takes 8 bytes, and CUDA has 4 KiB
/// for all of a kernel's arguments.
pub(super) const MOST_SCALARS: usize = 64;

/// A kernel, for the kinds of its arguments.
struct Translated {
    translation: Translation,
    forms: Mutex<Forms>,
}

#[derive(Default)]
struct Forms {
    /// The sets of conditions that programs have been asked for.
    settled: Vec<u64>,
    /// Scratch, so that a launch allocates nothing.
    given: Vec<u64>,
    values: Vec<Bounds>,
}

impl Forms {
    /// The set to run `count` indices with, given the conditions that hold. Any part of those will do.
    fn choose(&mut self, holding: u64, count: usize) -> u64 {
        let is_worth_compiling = count >= INDICES_WORTH_A_FORM && self.settled.len() < MOST_FORMS;
        if self.settled.is_empty() || is_worth_compiling && !self.settled.contains(&holding) {
            self.settled.push(holding);
        }
        // With no index, nothing can fail.
        let parts = self.settled.iter().copied().filter(|set| set & !holding == 0 || count == 0);
        parts.max_by_key(|set| set.count_ones()).unwrap_or(0)
    }
}

pub(super) struct DeviceCall<'a> {
    kernel: &'a dyn Erased,
    checked: CheckedRegion<'a>,
    translated: &'static Translated,
}

impl<'a> DeviceCall<'a> {
    pub(super) fn new(kernel: &'a dyn Erased, checked: CheckedRegion<'a>) -> Result<Self> {
        static TRANSLATED: PerType<Translated> = PerType::new();
        let translated = TRANSLATED.get_or_make(kernel.key(), || {
            Ok(Translated { translation: translation(kernel)?, forms: Mutex::default() })
        });
        let translated = translated.map_err(|error| kernel.blame(error))?;
        Ok(Self { kernel, checked, translated })
    }

    /// The call over an empty box, for its text alone.
    pub(super) fn over_nothing(kernel: &'a dyn Erased, rank: usize) -> Result<Self> {
        let region = Region { rank, ..Region::of_range(0) };
        Self::new(kernel, CheckedRegion { region, marks: None, cost: 0, effect: Effect::None })
    }

    fn translation(&self) -> &'static Translation {
        &self.translated.translation
    }

    /// Lists the extents and the scalars of the arguments, and says whether all arrays are narrow.
    fn list_given(&self, given: &mut Vec<u64>) -> bool {
        let (region, mut narrow) = (self.region(), true);
        given.clear();
        let listed = self.kernel.slots(&mut |slot| {
            match slot {
                Slot::Array(fit) => {
                    let extents = &fit.extents(region)?[..fit.reach.extents(region.rank)];
                    let items = fit.array.span.len() / fit.item_bytes;
                    narrow &= extents.iter().copied().chain([items]).all(Form::is_narrow);
                    given.extend(extents.iter().map(|&extent| extent as u64));
                }
                Slot::Value(value) => (value.scalars)(&mut |bits| given.push(bits)),
            }
            Ok(())
        });
        listed.expect("the arrays were checked");
        narrow
    }
}

fn translation(kernel: &dyn Erased) -> Result<Translation> {
    let mut supplied = Vec::new();
    kernel.slots(&mut |slot| {
        supplied.push(match slot {
            Slot::Value(value) => Supplied { name: value.name, is_constant: false, item_bytes: 0 },
            Slot::Array(fit) => Supplied {
                name: fit.array.name,
                is_constant: fit.array.constant.is_some(),
                item_bytes: fit.item_bytes,
            },
        });
        Ok(())
    })?;
    let refusal = |why| Error::new(ErrorKind::Unsupported, format!("no device can run it: {why}"));
    let translation = translate(kernel.callee(), supplied).map_err(refusal)?;
    super::require_local_room(translation.local_bytes)?;
    Ok(translation)
}

// SAFETY: `CheckedRegion` has fitted the region to the outputs, which the call borrows exclusively, and an
// index writes only its own part of each. The translation checks every other access, unless `form`
// finds from these very arguments that the check cannot fail. A scatter adds by atomics, to cells
// that the skeleton lends.
unsafe impl DeviceTerms for DeviceCall<'_> {
    fn name(&self) -> &str {
        self.kernel.name()
    }

    fn key(&self) -> ProgramKey {
        self.kernel.key()
    }

    fn region(&self) -> &Region<'_> {
        &self.checked.region
    }

    fn form(&self) -> Form {
        let forms = &mut *lock(&self.translated.forms);
        let narrow = self.list_given(&mut forms.given);
        let Region { start, end, count, .. } = self.checked.region;
        let indices: [Bounds; MOST_DIMENSIONS] =
            std::array::from_fn(|n| (start[n] as i128, (end[n] as i128 - 1).max(start[n] as i128)));
        let conditions = &self.translation().conditions;
        let holding = conditions.settled(&indices, &forms.given, &mut forms.values);
        Form { narrow, settled: forms.choose(holding, count) }
    }

    fn weight(&self) -> usize {
        // Several indices side by side would each need such variables.
        if self.local_bytes() > FEW_LOCAL_BYTES { usize::MAX } else { self.kernel.weight() }
    }

    fn local_bytes(&self) -> usize {
        self.translation().local_bytes
    }

    fn tables(&self) -> &[usize] {
        &self.translation().tables
    }

    fn sites(&self) -> &'static [FaultSite] {
        &self.translation().sites
    }

    // `Kernel::source` lists arguments that no launch has checked, and reads none of the values.
    fn parameters(&self, list: &mut dyn Parameters) -> Result<()> {
        if let Some(marks) = self.checked.marks {
            list.array("u8", "listed", marks.view().span(), Access::Read)?;
        }
        let mut declared = self.translation().parameters.iter();
        self.kernel.slots(&mut |slot| {
            let declared = declared.next().expect("each argument has a parameter");
            let (c_type, name) = (&declared.c_type, &declared.name);
            match slot {
                Slot::Array(fit) => {
                    let span = fit.array.span;
                    if let Some(version) = fit.array.constant {
                        list.constant(c_type, name, span, span.len() / fit.item_bytes, version)?;
                    } else if !matches!(fit.reach, Reach::Scatter(_)) {
                        let access =
                            if fit.reach.is_output() { Access::Write } else { Access::Read };
                        list.array(c_type, name, span, access)?;
                    }
                    let extents = fit.extents(self.region()).unwrap_or_default();
                    declared.extents.iter().zip(extents).for_each(|(name, n)| list.size(name, n));
                }
                Slot::Value(value) => {
                    let (mut words, mut count) = ([0; MOST_SCALARS], 0);
                    (value.scalars)(&mut |bits| {
                        if count < MOST_SCALARS {
                            words[count] = bits;
                            count += 1;
                        }
                    });
                    match value.is_scalar {
                        true => list.value(c_type, name, &words[0].to_le_bytes()[..value.bytes]),
                        false => list.value(c_type, name, bytemuck::cast_slice(&words[..count])),
                    }
                }
            }
            Ok(())
        })
    }

    fn definitions(&self) -> String {
        self.translation().definitions.clone()
    }

    fn statements(&self) -> Vec<String> {
        let no_list = self.checked.marks.is_none().then(|| "GLOBAL const u8* listed = 0;".into());
        no_list.into_iter().chain(self.translation().statements.iter().cloned()).collect()
    }

    fn term(&self) -> Vec<TermMember> {
        self.translation().term.clone()
    }
}
