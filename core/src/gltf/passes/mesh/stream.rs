//! An accessor's elements as they are stored, so that moving them changes no bit.

use bytes::Bytes;

use crate::gltf::accessor::{ComponentType, Format, Layout, Target};
use crate::gltf::{Buffer, Document, JsonBuf, JsonRef, List, object};

/// Elements with nothing between them.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Stream {
    pub format: Format,
    pub bytes: Bytes,
}

/// How many bytes a pass may still unpack. Sparse and overlapping accessors can describe far more than a file holds.
#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    /// For accessors that have a buffer view.
    stored: u64,
    /// For the rest, which are zeros but for their sparse values.
    zeros: u64,
}

impl Allowance {
    pub fn of(document: &Document) -> Self {
        let buffers = document.buffers().iter().filter(|buffer| !buffer.is_placeholder());
        let length: u64 = buffers.map(Buffer::length).sum();
        Self { stored: (1 << 20) + 4 * length, zeros: (96 << 20) + 2 * length }
    }

    /// Takes the bytes of all these accessors, or none if too few are left.
    pub fn take<'a>(&mut self, accessors: impl IntoIterator<Item = JsonRef<'a>>) -> bool {
        let left = accessors.into_iter().try_fold(*self, |mut left, accessor| {
            let Layout { format, count } = Layout::of(accessor)?;
            let bytes = if accessor.get("bufferView").is_some() { &mut left.stored } else { &mut left.zeros };
            *bytes = bytes.checked_sub((count as u64).checked_mul(format.element_size() as u64)?)?;
            Some(left)
        });
        left.map(|left| *self = left).is_some()
    }
}

fn unpack(document: &Document, layout: Layout, holder: JsonRef<'_>) -> Option<Stream> {
    let view = holder.index("bufferView")?;
    let (start, stride) = layout.locate(document.item(List::BufferViews, view)?, holder)?;
    let (stored, size) = (document.view_bytes(view)?.slice(start..), layout.format.element_size());
    if stride == size {
        return Some(Stream { format: layout.format, bytes: stored.slice(..layout.count * size) });
    }
    let mut bytes = Vec::with_capacity(layout.count * size);
    stored.chunks(stride).take(layout.count).for_each(|element| bytes.extend_from_slice(&element[..size]));
    Some(Stream { format: layout.format, bytes: bytes.into() })
}

impl Stream {
    /// Returns `None` if the bytes are compressed, or a sparse index is out of range.
    pub fn read(document: &Document, accessor: JsonRef<'_>) -> Option<Self> {
        let layout = Layout::of(accessor)?;
        let size = layout.format.element_size();
        let base = match accessor.get("bufferView") {
            Some(_) => unpack(document, layout, accessor)?,
            None => Self { format: layout.format, bytes: vec![0; layout.count.checked_mul(size)?].into() },
        };
        let Some(sparse) = accessor.get("sparse") else { return Some(base) };
        let [indices, values] = layout.of_sparse(sparse)?;
        let indices = unpack(document, indices, sparse.get("indices")?)?.integers()?;
        let values = unpack(document, values, sparse.get("values")?)?;
        let mut bytes = Vec::from(base.bytes);
        for (index, value) in indices.into_iter().zip(values.elements()) {
            bytes.chunks_mut(size).nth(index as usize)?.copy_from_slice(value);
        }
        Some(Self { format: layout.format, bytes: bytes.into() })
    }

    /// Makes one from the bytes of each number.
    pub fn new<const N: usize>(format: Format, numbers: impl Iterator<Item = [u8; N]>) -> Self {
        Self { format, bytes: numbers.collect::<Vec<_>>().into_flattened().into() }
    }

    /// Indices, in 16 bits if they fit. The highest value of a type is reserved.
    pub fn of_indices(indices: &[u32]) -> Self {
        if indices.iter().all(|index| *index < u32::from(u16::MAX)) {
            Self::new(
                Format::new(ComponentType::U16, 1),
                indices.iter().map(|index| (*index as u16).to_le_bytes()),
            )
        } else {
            Self::new(Format::new(ComponentType::U32, 1), indices.iter().map(|index| index.to_le_bytes()))
        }
    }

    pub fn count(&self) -> usize {
        self.bytes.len() / self.format.element_size()
    }

    pub fn elements(&self) -> std::slice::Chunks<'_, u8> {
        self.bytes.chunks(self.format.element_size())
    }

    pub fn element(&self, index: u32) -> &[u8] {
        let size = self.format.element_size();
        &self.bytes[index as usize * size..][..size]
    }

    /// The numbers that it stands for.
    pub fn floats(&self) -> Vec<f32> {
        if self.format.component == ComponentType::F32 {
            return self.bytes.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect();
        }
        let (format, offsets) = (self.format, self.format.offsets());
        let stored = self.elements().flat_map(|element| {
            offsets.iter().map(move |offset| format.component.decode(&element[*offset..]))
        });
        stored.map(|number| format.unit().map_or(number, |unit| (number / unit).max(-1.0)) as f32).collect()
    }

    /// The numbers as they are stored, if they are unsigned integers.
    pub fn integers(&self) -> Option<Vec<u32>> {
        let bytes = &self.bytes[..];
        Some(match self.format.component {
            ComponentType::U8 => bytes.iter().map(|byte| u32::from(*byte)).collect(),
            ComponentType::U16 => {
                bytes.as_chunks().0.iter().map(|two| u16::from_le_bytes(*two).into()).collect()
            }
            ComponentType::U32 => bytes.as_chunks().0.iter().map(|four| u32::from_le_bytes(*four)).collect(),
            _ => return None,
        })
    }

    /// Returns the elements at `indices`, in that order.
    pub fn select(&self, indices: &[u32]) -> Self {
        let mut bytes = Vec::with_capacity(indices.len() * self.format.element_size());
        indices.iter().for_each(|index| bytes.extend_from_slice(self.element(*index)));
        Self { format: self.format, bytes: bytes.into() }
    }

    /// Adds a buffer view that holds it, and returns its index. A vertex starts at a multiple of four bytes.
    fn add_view(&self, document: &mut Document, target: Target) -> usize {
        let (size, mut bytes) = (self.format.element_size(), self.bytes.clone());
        let stride = if target == Target::Vertices { size.next_multiple_of(4) } else { size };
        if stride != size {
            let mut padded = vec![0; self.count() * stride];
            padded
                .chunks_mut(stride)
                .zip(self.elements())
                .for_each(|(out, element)| out[..size].copy_from_slice(element));
            bytes = padded.into();
        }
        let view = document.add_view(bytes);
        let json = &mut document.items_mut(List::BufferViews)[view];
        json.set("byteStride", (stride != size).then_some(stride));
        json.set("target", target as usize);
        view
    }

    /// An accessor's `min` and `max`.
    fn bounds(&self) -> [JsonBuf; 2] {
        let (width, format) = (self.format.width, Format { normalized: false, ..self.format });
        let numbers = Self { format, bytes: self.bytes.clone() }.floats();
        let (mut min, mut max) = (numbers[..width].to_vec(), numbers[..width].to_vec());
        for element in numbers.chunks(width) {
            for ((least, most), &number) in min.iter_mut().zip(&mut max).zip(element) {
                // Unlike `f32::min` and `f32::max`, these choose between 0 and -0 alike on every host.
                *least = if number < *least { number } else { *least };
                *most = if number > *most { number } else { *most };
            }
        }
        let written = |number: f32| match number {
            whole if whole.fract() == 0.0 && (0.0..1e9).contains(&whole) => JsonBuf::Index(whole as usize),
            _ => JsonBuf::F32(if number.is_finite() { number } else { 0.0 }),
        };
        [min, max].map(|bound| bound.into_iter().map(written).collect())
    }

    /// Adds an accessor that takes the place of `source`, and returns its index. It has the same name and extras, and
    /// stays sparse if that is smaller.
    pub fn write(
        &self,
        document: &mut Document,
        source: Option<usize>,
        target: Target,
        has_bounds: bool,
    ) -> usize {
        let source = source.and_then(|index| document.item(List::Accessors, index));
        let was_dense =
            source.is_none_or(|json| json.get("bufferView").is_some() && json.get("sparse").is_none());
        let [min, max] = if has_bounds { self.bounds() } else { Default::default() };
        let mut json =
            source.map_or_else(|| object! {}, |json| json.without(&["bufferView", "byteOffset", "sparse"]));
        json.set("componentType", self.format.component as usize);
        json.set("normalized", self.format.normalized.then_some(true));
        json.set("count", self.count());
        json.set("type", self.format.name);
        json.set("min", min);
        json.set("max", max);
        match (!was_dense && target == Target::Vertices).then(|| self.write_sparse(document)).flatten() {
            Some(sparse) => json.set("sparse", sparse),
            None => json.set("bufferView", self.add_view(document, target)),
        }
        document.push(List::Accessors, json)
    }

    /// Returns an accessor's `sparse`, unless too few of the elements are zero.
    fn write_sparse(&self, document: &mut Document) -> Option<JsonBuf> {
        let filled = (0..).zip(self.elements()).filter(|(_, element)| element.iter().any(|byte| *byte != 0));
        let filled: Vec<u32> = filled.map(|(index, _)| index).collect();
        if filled.is_empty() {
            return Some(JsonBuf::Absent);
        }
        let (indices, values) = (Self::of_indices(&filled), self.select(&filled));
        (indices.bytes.len() + values.bytes.len() < self.bytes.len()).then(|| {
            let component = indices.format.component as usize;
            object! {
                "count": filled.len(),
                "indices": object! { "bufferView": document.add_view(indices.bytes), "componentType": component },
                "values": object! { "bufferView": document.add_view(values.bytes) },
            }
        })
    }
}
