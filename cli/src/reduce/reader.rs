//! Reads tiles of a file in bulk, in this machine's byte order and the first file's axis order.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use anyhow::{Context, Result};

use super::element::FieldElement;
use super::npy::FieldFile;
use super::tiling::FieldTile;
use super::transpose::reverse_axes;

pub(super) struct TileReader<'a, T> {
    field: &'a FieldFile,
    file: File,
    /// For a file in the opposite order, room for a tile as it is stored.
    stored: Option<Vec<T>>,
}

impl<'a, T: FieldElement> TileReader<'a, T> {
    pub(super) fn open(field: &'a FieldFile, transposed: bool) -> Result<Self> {
        let file = File::open(&field.path).with_context(|| field.path.display().to_string())?;
        Ok(Self { field, file, stored: transposed.then(Vec::new) })
    }

    pub(super) fn read(&mut self, tile: &FieldTile, values: &mut [T]) -> Result<()> {
        if let Some(stored) = &mut self.stored {
            stored.resize(values.len(), T::zeroed());
            read_runs(self.field, &self.file, &tile.transposed(), stored)?;
            reverse_axes(stored, &tile.extents().collect::<Vec<_>>(), values);
        } else {
            read_runs(self.field, &self.file, tile, values)?;
        }
        if self.field.swapped {
            values.iter_mut().for_each(|value| *value = value.swap_bytes());
        }
        Ok(())
    }
}

fn read_runs<T: FieldElement>(
    field: &FieldFile,
    mut file: &File,
    tile: &FieldTile,
    values: &mut [T],
) -> Result<()> {
    let (length, starts) = tile.runs();
    for (run, start) in values.chunks_exact_mut(length).zip(starts) {
        file.seek(SeekFrom::Start(field.offset + start * size_of::<T>() as u64))
            .and_then(|_| file.read_exact(bytemuck::cast_slice_mut(run)))
            .with_context(|| format!("{}: cannot read its data", field.path.display()))?;
    }
    Ok(())
}
