//! Reads typed values out of buffer views: strided, quantized or sparse.

use std::borrow::Cow;

use anyhow::{Context, Result, bail, ensure};

use super::{
    budget::Budget,
    schema::{self, Int, Shape},
    source::{Source, slice},
};

/// The type of each number in an element.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    pub fn from_code(code: Int) -> Result<Self> {
        Ok(match code.0 {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => bail!("{code} is not a component type"),
        })
    }

    /// The stored value that stands for one, if values are normalized integers.
    pub fn unit(self, normalized: bool) -> Option<f32> {
        let greatest = match self {
            Self::I8 => i8::MAX.into(),
            Self::U8 => u8::MAX.into(),
            Self::I16 => i16::MAX.into(),
            Self::U16 => u16::MAX.into(),
            Self::U32 => u32::MAX as f32,
            Self::F32 => return None,
        };
        normalized.then_some(greatest)
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    fn unsigned(self, bytes: &[u8]) -> u32 {
        match self.size() {
            1 => bytes[0].into(),
            2 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            _ => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
        }
    }

    fn float(self, bytes: &[u8]) -> f32 {
        let bits = self.unsigned(bytes);
        match self {
            Self::I8 => (bits as i8).into(),
            Self::I16 => (bits as i16).into(),
            Self::U8 | Self::U16 | Self::U32 => bits as f32,
            Self::F32 => f32::from_bits(bits),
        }
    }
}

/// An accessor whose elements are known to lie inside its bytes.
pub(super) struct Accessor<'a> {
    pub count: usize,
    shape: Shape,
    component: Component,
    unit: Option<f32>,
    bytes: Cow<'a, [u8]>,
    stride: usize,
    /// The rows that are replaced, in ascending order, and the elements that replace them.
    sparse: (Vec<u32>, &'a [u8]),
    budget: &'a Budget,
}

impl<'a> Accessor<'a> {
    /// Finds an accessor, which must have one of these shapes.
    pub fn open(source: &'a Source, index: Int, shapes: &[Shape]) -> Result<Self> {
        let json = index.of(&source.document.accessors, "accessor")?;
        Self::new(source, json, shapes).with_context(|| format!("accessor {index}"))
    }

    /// An accessor over what a codec decoded.
    #[cfg(feature = "draco")]
    pub fn of_floats(source: &'a Source, floats: &[f32], shape: Shape, unit: Option<f32>) -> Self {
        let bytes = floats
            .iter()
            .flat_map(|float| float.to_le_bytes())
            .collect();
        let (count, stride) = (floats.len() / shape as usize, 4 * shape as usize);
        let sparse = Default::default();
        Self {
            count,
            shape,
            component: Component::F32,
            unit,
            bytes,
            stride,
            sparse,
            budget: &source.budget,
        }
    }

    fn new(source: &'a Source, json: &schema::Accessor, shapes: &[Shape]) -> Result<Self> {
        check_shape(json.shape, shapes)?;
        let component = Component::from_code(json.component_type)?;
        let (count, size) = (json.count.get(), component.size() * json.shape as usize);
        let (bytes, stride) = match json.buffer_view {
            // Every element is the same zeros.
            None => (&[0; size_of::<[f32; 16]>()][..], 0),
            Some(view) => {
                let bytes = source.view(view)?;
                let stride = source.document.buffer_views[view.get()].byte_stride.get();
                ensure!(
                    stride == 0 || stride >= size,
                    "its elements of {size} bytes overlap at a stride of {stride}"
                );
                let stride = stride.max(size);
                let length = count
                    .checked_sub(1)
                    .map_or(0, |last| last as u64 * stride as u64 + size as u64);
                (slice(bytes, json.byte_offset, length)?, stride)
            }
        };
        let sparse = json
            .sparse
            .as_ref()
            .map(|sparse| open_sparse(source, sparse, count, size));
        let sparse = sparse
            .transpose()
            .context("sparse data")?
            .unwrap_or_default();
        let (unit, budget) = (component.unit(json.normalized), &source.budget);
        Ok(Self {
            count,
            shape: json.shape,
            component,
            unit,
            bytes: bytes.into(),
            stride,
            sparse,
            budget,
        })
    }

    /// The elements in `rows`, which ascend and are in range, or all of them.
    /// Components that the accessor lacks are one, as a colour's alpha should be.
    pub fn vectors<const N: usize, T: From<[f32; N]>>(
        &self,
        rows: Option<&[u32]>,
    ) -> Result<Vec<T>> {
        let (component, width) = (self.component, self.shape as usize);
        self.read(rows, |element| {
            T::from(std::array::from_fn(|i| {
                if i >= width {
                    return 1.0;
                }
                let value = component.float(&element[i * component.size()..]);
                self.unit.map_or(value, |unit| (value / unit).max(-1.0))
            }))
        })
    }

    /// Every component of every element, for an accessor whose elements have `N`.
    pub fn floats<const N: usize>(&self) -> Result<Vec<f32>> {
        Ok(self.vectors::<N, [f32; N]>(None)?.into_flattened())
    }

    pub fn indices(&self) -> Result<Vec<u32>> {
        ensure!(self.component != Component::F32, "they are floats");
        self.read(None, |element| self.component.unsigned(element))
    }

    fn read<T>(&self, rows: Option<&[u32]>, convert: impl Fn(&[u8]) -> T) -> Result<Vec<T>> {
        self.budget
            .spend(rows.map_or(self.count, <[u32]>::len), size_of::<T>())?;
        let (replaced, replacements) = &self.sparse;
        let size = self.component.size() * self.shape as usize;
        let element = |row: u32| match replaced.binary_search(&row) {
            Ok(found) => convert(&replacements[found * size..]),
            Err(_) => convert(&self.bytes[row as usize * self.stride..]),
        };
        Ok(match rows {
            Some(rows) => rows.iter().copied().map(element).collect(),
            None => (0..self.count as u32).map(element).collect(),
        })
    }
}

pub(super) fn check_shape(shape: Shape, allowed: &[Shape]) -> Result<()> {
    ensure!(
        allowed.contains(&shape),
        "its type is {shape:?}, where {:?} is expected",
        allowed[0]
    );
    Ok(())
}

fn open_sparse<'a>(
    source: &'a Source,
    sparse: &schema::Sparse,
    count: usize,
    element_size: usize,
) -> Result<(Vec<u32>, &'a [u8])> {
    let part = |part: &schema::SparsePart, size: usize| {
        slice(
            source.view(part.buffer_view)?,
            part.byte_offset,
            u64::from(sparse.count.0) * size as u64,
        )
    };
    let component = Component::from_code(sparse.indices.component_type)?;
    let rows = part(&sparse.indices, component.size())?.chunks_exact(component.size());
    source.budget.spend(rows.len(), size_of::<u32>())?;
    let rows: Vec<u32> = rows.map(|row| component.unsigned(row)).collect();
    ensure!(rows.is_sorted(), "its indices don't ascend");
    if let Some(&last) = rows.last() {
        ensure!(
            (last as usize) < count,
            "index {last} is out of range for {count} elements"
        );
    }
    Ok((rows, part(&sparse.values, element_size)?))
}
