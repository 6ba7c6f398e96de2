//! Copies and fills boxes of an array's elements.

use bytemuck::Pod;
use isofold_core::Result;
use isofold_profile::Activity;

use super::move_code::MoveUnit;
use super::{ArrayView, ArrayViewMut, NumArray};
use crate::memory::{Access, HostElements, Span};
use crate::program::{Form, Parameters, ProgramKey};
use crate::terms::{Axis, DeviceTerms, MOST_DIMENSIONS, Point, Region};
use crate::tuning::LARGEST_FILL_ARGUMENT;
use crate::{Domain, RunQueue, invalid, launch};

impl RunQueue {
    /// Copies the box `from` of `source` to the box `to` of `target`. The boxes have the same number
    /// of indices along each dimension, and either may have steps.
    ///
    /// ```
    /// # use isofold_accelerator::{NumArray, Runner};
    /// let queue = Runner::host()?.queue()?;
    /// let field = NumArray::from_slice(&queue, &[1, 2, 3, 4, 5, 6])?.reshape([2, 3])?;
    /// let mut edge = NumArray::zeros(&queue, [2, 2])?;
    /// queue.copy_box(&mut edge, [0..2, 0..1], &field, [0..2, 2..3])?;
    /// queue.fill_box(&mut edge, [1..2, 1..2], 9)?;
    /// assert_eq!(edge.to_vec()?, [3, 0, 6, 9]);
    /// # Ok::<(), isofold_core::Error>(())
    /// ```
    #[doc(alias = "subview", alias = "deep_copy")]
    pub fn copy_box<'t, 's, T: Pod, A: Axis, B: Axis, const N: usize>(
        &self,
        target: impl Into<ArrayViewMut<'t, T>>,
        to: [A; N],
        source: impl Into<ArrayView<'s, T>>,
        from: [B; N],
    ) -> Result<()>
    where
        [A; N]: Domain,
    {
        let (target, source) = (target.into(), source.into());
        let (to, from) = (to.region()?, Region::of_box(&from)?);
        if to.extents != from.extents {
            return Err(invalid(format!("cannot copy {from} to {to}: their sizes differ")));
        }
        self.write_box(
            target,
            &to,
            BoxSource::Array(source.span(), Placing::of(&from, source.shape())?),
        )
    }

    /// Sets each element of the box `to` of `target` to `value`.
    pub fn fill_box<'t, T: Pod, A: Axis, const N: usize>(
        &self,
        target: impl Into<ArrayViewMut<'t, T>>,
        to: [A; N],
        value: T,
    ) -> Result<()>
    where
        [A; N]: Domain,
    {
        let (target, to) = (target.into(), to.region()?);
        if size_of::<T>() <= LARGEST_FILL_ARGUMENT {
            return self.write_box(target, &to, BoxSource::Value(bytemuck::bytes_of(&value)));
        }
        let value = NumArray::from_slice(self, &[value])?;
        self.write_box(target, &to, BoxSource::Array(value.view().span(), Placing::default()))
    }

    /// The source has an element for each index of the box.
    fn write_box<T: Pod>(
        &self,
        target: ArrayViewMut<'_, T>,
        to: &Region<'_>,
        source: BoxSource<'_>,
    ) -> Result<()> {
        let (placing, target) = (Placing::of(to, target.shape())?, target.span());
        let region = Region::of_box(&to.extents.map(|extent| 0..extent)[..to.rank])?;
        let label = self.label(Activity::Copy, || (source.name(), to.count * size_of::<T>()));
        let Some(threads) = self.host_threads() else {
            let write = BoxWrite { target, placing, source, element_bytes: size_of::<T>(), region };
            return launch::on_device(self, &write, label);
        };
        let _timer = label.time_on_host();
        let (source, from) = match source {
            BoxSource::Array(span, placing) => (HostElements::<T>::of(span, self)?, placing),
            BoxSource::Value(bytes) => {
                (HostElements::starting_at(bytes.as_ptr().cast_mut().cast()), Placing::default())
            }
        };
        let (target, last) = (HostElements::<T>::of(target, self)?, to.rank - 1);
        threads.for_each_run(to.count, 2 * size_of::<T>(), |mut run| {
            let mut point = if run.is_empty() { region.start } else { region.point(run.start) };
            while !run.is_empty() {
                let len = region.rest_of_row(point, to.rank, false).min(run.len());
                // SAFETY: each box is inside its array, the target is exclusive, and runs do not overlap.
                unsafe {
                    let (target, source) =
                        (target.at(placing.of_point(point)), source.at(from.of_point(point)));
                    match (placing.strides[last], from.strides[last]) {
                        (1, 1) => target.copy_from_nonoverlapping(source, len),
                        (1, 0) => std::slice::from_raw_parts_mut(target, len).fill(source.read()),
                        (to, from) => (0..len)
                            .for_each(|n| target.add(n * to).write(source.add(n * from).read())),
                    }
                }
                (run.start, point) = (run.start + len, region.next_row(point, to.rank));
            }
            Ok(())
        })
    }
}

/// Where a box's elements are in their array.
#[derive(Clone, Copy, Default)]
struct Placing {
    first: usize,
    strides: Point,
}

impl Placing {
    fn of(region: &Region<'_>, shape: &[usize]) -> Result<Self> {
        region.require_inside(shape)?;
        let mut placing = Self::default();
        for n in (0..shape.len()).filter(|_| region.count > 0) {
            let stride: usize = shape[n + 1..].iter().product();
            placing.first += region.start[n] * stride;
            placing.strides[n] = region.step[n] * stride;
        }
        Ok(placing)
    }

    /// `offsets` count from the box's first corner.
    #[inline(always)]
    fn of_point(&self, offsets: Point) -> usize {
        (0..MOST_DIMENSIONS).fold(self.first, |place, n| place + offsets[n] * self.strides[n])
    }

    /// The C that gives an index's place, from the parameters that `list` names.
    fn code(names: [&str; 5], rank: usize) -> String {
        (0..rank).fold(names[0].into(), |place, n| format!("{place} + index{n} * {}", names[n + 1]))
    }

    fn list(&self, names: [&str; 5], list: &mut dyn Parameters) {
        let values = [self.first].into_iter().chain(self.strides);
        names.into_iter().zip(values).for_each(|(name, value)| list.size(name, value));
    }
}

#[derive(Clone, Copy)]
enum BoxSource<'a> {
    Array(Span<'a>, Placing),
    /// An aligned value.
    Value(&'a [u8]),
}

impl BoxSource<'_> {
    fn name(self) -> &'static str {
        if let Self::Array(..) = self { "copy_box" } else { "fill_box" }
    }
}

const TO: [&str; 5] = ["to", "to0", "to1", "to2", "to3"];
const FROM: [&str; 5] = ["from", "from0", "from1", "from2", "from3"];

/// The target is exclusive, and each placing keeps the region inside its array.
struct BoxWrite<'a> {
    target: Span<'a>,
    placing: Placing,
    source: BoxSource<'a>,
    element_bytes: usize,
    region: Region<'a>,
}

impl BoxWrite<'_> {
    fn unit(&self) -> MoveUnit {
        MoveUnit::of(self.element_bytes)
    }
}

// SAFETY: each index writes its own element of an exclusive target.
unsafe impl DeviceTerms for BoxWrite<'_> {
    fn name(&self) -> &str {
        self.source.name()
    }

    fn key(&self) -> ProgramKey {
        let value_bytes = if let BoxSource::Value(bytes) = self.source { bytes.len() } else { 0 };
        ProgramKey::of::<Placing>().variant(value_bytes).variant(self.unit().bytes())
    }

    fn region(&self) -> &Region<'_> {
        &self.region
    }

    fn form(&self) -> Form {
        let source = if let BoxSource::Array(span, _) = self.source { span } else { Span::EMPTY };
        self.unit().form(&[self.target, source])
    }

    fn parameters(&self, list: &mut dyn Parameters) -> Result<()> {
        self.placing.list(TO, list);
        list.array(self.unit().name(), "target", self.target, Access::Write)?;
        match self.source {
            BoxSource::Value(bytes) => list.value("Pattern", "pattern", bytes),
            BoxSource::Array(span, placing) => {
                placing.list(FROM, list);
                list.value(
                    "u64",
                    "units",
                    &(self.element_bytes / self.unit().bytes()).to_ne_bytes(),
                );
                list.array(self.unit().name(), "source", span, Access::Read)?;
            }
        }
        Ok(())
    }

    fn definitions(&self) -> String {
        if let BoxSource::Value(bytes) = self.source {
            self.unit().pattern_type(bytes)
        } else {
            String::new()
        }
    }

    fn statements(&self) -> Vec<String> {
        let [to, from] = [TO, FROM].map(|names| Placing::code(names, self.region.rank));
        let (units, value) = match self.source {
            BoxSource::Value(bytes) => {
                ((bytes.len() / self.unit().bytes()).to_string(), "pattern.units[unit]".into())
            }
            BoxSource::Array(..) => {
                ("(Size)units".into(), format!("source[({from}) * (Size)units + unit]"))
            }
        };
        vec![format!(
            "for (Size unit = 0; unit < {units}; unit++) target[({to}) * {units} + unit] = {value};"
        )]
    }
}
