//! Reading numbers out of buffers, in any layout: interleaved, padded, quantised or sparse.

use super::Fields;
use crate::json::Value;
use crate::model::Model;

/// How an accessor's elements are stored.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub count: usize,
    /// Numbers in one element.
    pub width: usize,
    component: usize,
    /// Bytes in one number.
    size: usize,
    /// Numbers in one column, which in a matrix starts at a multiple of four bytes.
    rows: usize,
    normalized: bool,
}

fn size_of(component: usize) -> Option<usize> {
    match component {
        5120 | 5121 => Some(1),
        5122 | 5123 => Some(2),
        5125 | 5126 => Some(4),
        _ => None,
    }
}

impl Layout {
    pub fn of(accessor: Value<'_>) -> Option<Self> {
        let (width, rows) = match &*accessor.text("type")? {
            "SCALAR" => (1, 1),
            "VEC2" => (2, 2),
            "VEC3" => (3, 3),
            "VEC4" => (4, 4),
            "MAT2" => (4, 2),
            "MAT3" => (9, 3),
            "MAT4" => (16, 4),
            _ => return None,
        };
        let (component, count) =
            (accessor.index("componentType")?, accessor.index("count").filter(|it| *it > 0)?);
        let normalized = accessor.get("normalized").and_then(Value::as_bool) == Some(true);
        Some(Self { count, width, component, size: size_of(component)?, rows, normalized })
    }

    /// The layouts of a sparse accessor's indices and values.
    pub fn of_sparse(self, sparse: Value<'_>) -> Option<[Self; 2]> {
        let count = sparse.index("count").filter(|count| (1..=self.count).contains(count))?;
        let component = sparse.get("indices")?.index("componentType")?;
        let indices =
            Self { count, width: 1, component, size: size_of(component)?, rows: 1, normalized: false };
        Some([indices, Self { count, ..self }])
    }

    fn column(self) -> usize {
        if self.rows == self.width {
            self.rows * self.size
        } else {
            (self.rows * self.size).next_multiple_of(4)
        }
    }

    /// Bytes in one element.
    pub fn element(self) -> usize {
        self.column() * (self.width / self.rows)
    }

    /// Where the elements start in `view` and how far apart they are, if they fit it. `holder` has the offset.
    pub fn place_in(self, view: Value<'_>, holder: Value<'_>) -> Option<(usize, usize)> {
        let start = holder.get("byteOffset").map_or(Some(0), super::as_index)?;
        let stride = view.index("byteStride").unwrap_or(self.element());
        let end = stride.checked_mul(self.count - 1)?.checked_add(self.element())?.checked_add(start)?;
        (stride >= self.element() && end <= view.index("byteLength")?).then_some((start, stride))
    }

    fn number(self, bytes: &[u8]) -> f64 {
        let (number, most) = match (self.component, bytes) {
            (5120, [a, ..]) => (f64::from(a.cast_signed()), 127.0),
            (5121, [a, ..]) => (f64::from(*a), 255.0),
            (5122, [a, b, ..]) => (f64::from(i16::from_le_bytes([*a, *b])), 32767.0),
            (5123, [a, b, ..]) => (f64::from(u16::from_le_bytes([*a, *b])), 65535.0),
            (5125, [a, b, c, d, ..]) => return f64::from(u32::from_le_bytes([*a, *b, *c, *d])),
            (_, [a, b, c, d, ..]) => return f64::from(f32::from_le_bytes([*a, *b, *c, *d])),
            _ => return 0.0,
        };
        if self.normalized { (number / most).max(-1.0) } else { number }
    }

    fn read(self, model: &Model, holder: Value<'_>) -> Option<Vec<f64>> {
        let index = holder.index("bufferView")?;
        let (bytes, (start, stride)) =
            (model.view(index)?, self.place_in(model.item("bufferViews", index)?, holder)?);
        let offsets: Vec<_> =
            (0..self.width).map(|at| at / self.rows * self.column() + at % self.rows * self.size).collect();
        let mut numbers = Vec::with_capacity(self.count * self.width);
        for element in bytes[start..].chunks(stride).take(self.count) {
            numbers.extend(offsets.iter().map(|offset| self.number(&element[*offset..])));
        }
        Some(numbers)
    }
}

/// An accessor's numbers.
pub(crate) struct Numbers {
    pub width: usize,
    pub all: Vec<f64>,
}

impl Numbers {
    /// Reads an accessor of a model that has been checked, which bounds its size. It is `None` if the bytes are compressed.
    pub fn read(model: &Model, index: usize) -> Option<Self> {
        let accessor = model.item("accessors", index)?;
        let layout = Layout::of(accessor)?;
        let mut all = match accessor.get("bufferView") {
            Some(_) => layout.read(model, accessor)?,
            None => vec![0.0; layout.count.checked_mul(layout.width)?],
        };
        if let Some(sparse) = accessor.get("sparse") {
            let [indices, values] = layout.of_sparse(sparse)?;
            let values = values.read(model, sparse.get("values")?)?;
            for (at, value) in
                indices.read(model, sparse.get("indices")?)?.into_iter().zip(values.chunks(layout.width))
            {
                all.chunks_mut(layout.width).nth(at as usize)?.copy_from_slice(value);
            }
        }
        Some(Self { width: layout.width, all })
    }

    pub fn len(&self) -> usize {
        self.all.len() / self.width
    }

    /// The first `N` numbers of an element. What it lacks is zero.
    pub fn get<const N: usize>(&self, at: usize) -> [f64; N] {
        let element = self.all.chunks(self.width).nth(at).unwrap_or_default();
        std::array::from_fn(|at| element.get(at).copied().unwrap_or(0.0))
    }
}
