//! The accessor codec: numbers from buffers in any layout (interleaved, padded, quantised or sparse), and back.

use super::document::Document;
use super::json::{JsonBuf, JsonRef, object};
use super::list::List;

/// An accessor's `componentType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ComponentType {
    I8 = 5120,
    U8 = 5121,
    I16 = 5122,
    U16 = 5123,
    U32 = 5125,
    F32 = 5126,
}

impl ComponentType {
    fn of(holder: JsonRef<'_>) -> Option<Self> {
        let code = holder.index("componentType")?;
        let all = [Self::I8, Self::U8, Self::I16, Self::U16, Self::U32, Self::F32];
        all.into_iter().find(|component| *component as usize == code)
    }

    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// The integer that stands for 1, if the type can be normalised.
    fn unit(self) -> Option<f64> {
        match self {
            Self::I8 => Some(i8::MAX.into()),
            Self::U8 => Some(u8::MAX.into()),
            Self::I16 => Some(i16::MAX.into()),
            Self::U16 => Some(u16::MAX.into()),
            Self::U32 | Self::F32 => None,
        }
    }

    pub(super) fn decode(self, bytes: &[u8]) -> f64 {
        match (self, bytes) {
            (Self::I8, [a, ..]) => a.cast_signed().into(),
            (Self::U8, [a, ..]) => (*a).into(),
            (Self::I16, [a, b, ..]) => i16::from_le_bytes([*a, *b]).into(),
            (Self::U16, [a, b, ..]) => u16::from_le_bytes([*a, *b]).into(),
            (Self::U32, [a, b, c, d, ..]) => u32::from_le_bytes([*a, *b, *c, *d]).into(),
            (Self::F32, [a, b, c, d, ..]) => f32::from_le_bytes([*a, *b, *c, *d]).into(),
            _ => 0.0,
        }
    }

    /// An integer saturates. A float that is not finite, which glTF forbids, becomes zero.
    fn encode(self, number: f64, out: &mut [u8]) {
        match self {
            Self::I8 => out[0] = (number as i8).cast_unsigned(),
            Self::U8 => out[0] = number as u8,
            Self::I16 => out[..2].copy_from_slice(&(number as i16).to_le_bytes()),
            Self::U16 => out[..2].copy_from_slice(&(number as u16).to_le_bytes()),
            Self::U32 => out[..4].copy_from_slice(&(number as u32).to_le_bytes()),
            Self::F32 if (number as f32).is_finite() => {
                out[..4].copy_from_slice(&(number as f32).to_le_bytes())
            }
            Self::F32 => out[..4].fill(0),
        }
    }
}

/// An accessor's `type`, the numbers in one element, and those in one column.
const TYPES: [(&str, usize, usize); 7] = [
    ("SCALAR", 1, 1),
    ("VEC2", 2, 2),
    ("VEC3", 3, 3),
    ("VEC4", 4, 4),
    ("MAT2", 4, 2),
    ("MAT3", 9, 3),
    ("MAT4", 16, 4),
];

/// How one element is stored.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Format {
    pub component: ComponentType,
    /// The accessor's `type`.
    pub name: &'static str,
    /// Numbers in one element.
    pub width: usize,
    /// Numbers in one column, which in a matrix starts at a multiple of four bytes.
    pub(super) rows: usize,
    /// Whether integers stand for fractions.
    pub normalized: bool,
}

impl Format {
    /// A scalar, a vector of 2 to 4 numbers, or a matrix of 9 or 16.
    pub fn new(component: ComponentType, width: usize) -> Self {
        let found = TYPES.into_iter().find(|(_, numbers, _)| *numbers == width);
        let (name, width, rows) = found.expect("glTF has a type of this width");
        Self { component, name, width, rows, normalized: false }
    }

    /// That of an accessor, with its integers taken as they are stored.
    pub(super) fn stored(accessor: JsonRef<'_>) -> Option<Self> {
        Some(Self { normalized: false, ..Layout::of(accessor)?.format })
    }

    pub fn floats(width: usize) -> Self {
        Self::new(ComponentType::F32, width)
    }

    fn column_size(self) -> usize {
        let size = self.rows * self.component.size();
        if self.rows == self.width { size } else { size.next_multiple_of(4) }
    }

    pub fn element_size(self) -> usize {
        self.column_size() * (self.width / self.rows)
    }

    /// Where each number is in an element.
    pub(super) fn offsets(self) -> Vec<usize> {
        let offset = |nth| nth / self.rows * self.column_size() + nth % self.rows * self.component.size();
        (0..self.width).map(offset).collect()
    }

    pub(super) fn unit(self) -> Option<f64> {
        self.component.unit().filter(|_| self.normalized)
    }
}

/// How an accessor's elements are stored, and how many they are.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub format: Format,
    pub count: usize,
}

impl Layout {
    pub fn of(accessor: JsonRef<'_>) -> Option<Self> {
        let written = accessor.text("type")?;
        let (name, width, rows) = TYPES.into_iter().find(|(name, ..)| *name == written)?;
        let normalized = accessor.get("normalized").and_then(JsonRef::as_bool) == Some(true);
        let format = Format { component: ComponentType::of(accessor)?, name, width, rows, normalized };
        Some(Self { format, count: accessor.index("count").filter(|count| *count > 0)? })
    }

    /// The layouts of a sparse accessor's indices and values.
    pub fn of_sparse(self, sparse: JsonRef<'_>) -> Option<[Self; 2]> {
        let count = sparse.index("count").filter(|count| (1..=self.count).contains(count))?;
        let indices = Format::new(ComponentType::of(sparse.get("indices")?)?, 1);
        Some([Self { format: indices, count }, Self { count, ..self }])
    }

    /// The offset and stride of the elements in `view`, if they fit it. `holder` has their `byteOffset`.
    pub fn locate(self, view: JsonRef<'_>, holder: JsonRef<'_>) -> Option<(usize, usize)> {
        let start = holder.get("byteOffset").map_or(Some(0), JsonRef::as_index)?;
        let size = self.format.element_size();
        let stride = view.index("byteStride").unwrap_or(size);
        let end = stride.checked_mul(self.count - 1)?.checked_add(size)?.checked_add(start)?;
        (stride >= size && end <= view.index("byteLength")?).then_some((start, stride))
    }

    fn read(self, document: &Document, holder: JsonRef<'_>) -> Option<Vec<f64>> {
        let view = holder.index("bufferView")?;
        let bytes = document.view_bytes(view)?;
        let (start, stride) = self.locate(document.item(List::BufferViews, view)?, holder)?;
        let (offsets, mut numbers) =
            (self.format.offsets(), Vec::with_capacity(self.count * self.format.width));
        for element in bytes[start..].chunks(stride).take(self.count) {
            numbers.extend(offsets.iter().map(|offset| self.format.component.decode(&element[*offset..])));
        }
        if let Some(unit) = self.format.unit() {
            numbers.iter_mut().for_each(|number| *number = (*number / unit).max(-1.0));
        }
        Some(numbers)
    }
}

/// An accessor's decoded elements.
pub(crate) struct Elements {
    /// Numbers in one element.
    pub width: usize,
    pub numbers: Vec<f64>,
}

impl Elements {
    pub fn count(&self) -> usize {
        self.numbers.len() / self.width
    }

    /// The first `N` numbers of an element. What it lacks is zero.
    pub fn get<const N: usize>(&self, index: usize) -> [f64; N] {
        let element = self.numbers.chunks(self.width).nth(index).unwrap_or_default();
        std::array::from_fn(|nth| element.get(nth).copied().unwrap_or(0.0))
    }
}

/// Decodes an accessor of a validated document, which bounds its size. It returns `None` if the bytes are compressed.
pub(crate) fn read(document: &Document, index: usize) -> Option<Elements> {
    let accessor = document.item(List::Accessors, index)?;
    let layout = Layout::of(accessor)?;
    let width = layout.format.width;
    let mut numbers = match accessor.get("bufferView") {
        Some(_) => layout.read(document, accessor)?,
        None => vec![0.0; layout.count.checked_mul(width)?],
    };
    if let Some(sparse) = accessor.get("sparse") {
        let [indices, values] = layout.of_sparse(sparse)?;
        let indices = indices.read(document, sparse.get("indices")?)?;
        let values = values.read(document, sparse.get("values")?)?;
        for (index, value) in indices.into_iter().zip(values.chunks(width)) {
            numbers.chunks_mut(width).nth(index as usize)?.copy_from_slice(value);
        }
    }
    Some(Elements { width, numbers })
}

/// A buffer view's `target`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Target {
    Vertices = 34962,
    Indices = 34963,
}

/// Encodes at least one element into a new buffer view, and returns the index of a new accessor of it.
pub(crate) fn write<T: Copy + Into<f64>>(
    document: &mut Document,
    numbers: &[T],
    format: Format,
    target: Option<Target>,
) -> usize {
    let (size, count) = (format.element_size(), numbers.len() / format.width);
    let stride = if target == Some(Target::Vertices) { size.next_multiple_of(4) } else { size };
    let (offsets, unit, mut bytes) = (format.offsets(), format.unit(), vec![0; count * stride]);
    for (element, out) in numbers.chunks(format.width).zip(bytes.chunks_mut(stride)) {
        for (&number, &offset) in element.iter().zip(&offsets) {
            let stored = unit.map_or(number.into(), |unit| (number.into() * unit).round());
            format.component.encode(stored, &mut out[offset..]);
        }
    }
    // Positions and the times of keys must have bounds.
    let has_bounds = format.width == 3 || format.width == 1 && format.component == ComponentType::F32;
    let bound = |pick: fn(f64, f64) -> f64| {
        let along = |offset: &usize| {
            bytes.chunks(stride).map(|element| format.component.decode(&element[*offset..])).reduce(pick)
        };
        has_bounds.then(|| offsets.iter().map(along).collect::<JsonBuf>())
    };
    // Unlike `f64::min` and `f64::max`, these choose between 0 and -0 alike on every host.
    let min = bound(|least, next| if next < least { next } else { least });
    let max = bound(|most, next| if next > most { next } else { most });

    let view = document.add_view(bytes.into());
    let json = &mut document.items_mut(List::BufferViews)[view];
    json.set("byteStride", (stride != size).then_some(stride));
    json.set("target", target.map(|target| target as usize));
    let accessor = object! {
        "bufferView": view,
        "count": count,
        "componentType": format.component as usize,
        "type": format.name,
        "min": min,
        "max": max,
        "normalized": format.normalized.then_some(true),
    };
    document.push(List::Accessors, accessor)
}

#[cfg(test)]
mod tests {
    use super::ComponentType::*;
    use super::*;

    #[track_caller]
    fn check(format: Format, target: Option<Target>, numbers: &[f64], bytes: &[u8]) -> Document {
        let mut document = Document::default();
        let accessor = write(&mut document, numbers, format, target);
        assert_eq!(document.view_bytes(0).unwrap(), bytes);
        assert_eq!(read(&document, accessor).unwrap().numbers, numbers);
        document
    }

    #[test]
    fn every_component_type_reads_back() {
        check(Format::new(I8, 1), None, &[-128.0, 5.0], &[128, 5]);
        check(Format::new(U16, 1), Some(Target::Indices), &[258.0], &[2, 1]);
        check(Format::new(U32, 1), None, &[4_294_967_295.0], &[255; 4]);
        check(Format::floats(1), None, &[-2.0], &[0, 0, 0, 0xc0]);
        check(Format { normalized: true, ..Format::new(I16, 2) }, None, &[-1.0, 1.0], &[1, 0x80, 0xff, 0x7f]);
        check(Format::new(U8, 9), None, &[1.0; 9], &[1, 1, 1, 0].repeat(3));
    }

    #[test]
    fn quantised_vertices_are_padded_and_have_bounds_as_stored() {
        let format = Format { normalized: true, ..Format::new(U8, 3) };
        let numbers = [0.0, 0.2, 1.0, 1.0, 0.0, 1.0];
        let document = check(format, Some(Target::Vertices), &numbers, &[0, 51, 255, 0, 255, 0, 255, 0]);
        assert_eq!(document.item(List::BufferViews, 0).unwrap().index("byteStride"), Some(4));
        assert_eq!(document.item(List::Accessors, 0).unwrap().floats("max"), Some([255.0, 51.0, 255.0]));
    }

    #[test]
    fn sparse_values_replace_zeros() {
        let json = r#"{"bufferViews": [{"buffer": 0, "byteLength": 2}], "accessors": [{"type": "SCALAR", "count": 3,
            "componentType": 5121, "sparse": {"count": 1, "indices": {"bufferView": 0, "componentType": 5121},
            "values": {"bufferView": 0, "byteOffset": 1}}}]}"#;
        assert_eq!(read(&Document::parse(json, &[&[2, 9]]), 0).unwrap().numbers, [0.0, 0.0, 9.0]);
    }
}
