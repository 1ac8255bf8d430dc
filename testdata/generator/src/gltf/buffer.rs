//! Numbers into the buffer, with the views and accessors that describe them.

use gltf_json::accessor::{ComponentType, GenericComponentType, Type};
use gltf_json::buffer::{Target, View};
use gltf_json::validation::Checked::Valid;
use gltf_json::{Accessor, Index, Value};

use super::Model;

impl Model {
    pub(super) fn view(&mut self, bytes: &[u8], target: Option<Target>) -> Index<View> {
        let offset = self.buffer.len();
        self.buffer.extend(bytes);
        // Floats must start on a multiple of four, and a GLB chunk must end on one.
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.root.push(View {
            buffer: Index::new(0),
            byte_offset: Some(offset.into()),
            byte_length: bytes.len().into(),
            byte_stride: None,
            target: target.map(Valid),
            name: None,
            extensions: None,
            extras: None,
        })
    }

    pub(super) fn floats(&mut self, kind: Type, values: &[f32], target: Option<Target>) -> Index<Accessor> {
        let bytes: Vec<_> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        self.accessor(kind, ComponentType::F32, &bytes, target)
    }

    /// For positions and key times, whose bounds glTF requires.
    pub(super) fn bounded(&mut self, kind: Type, values: &[f32], target: Option<Target>) -> Index<Accessor> {
        let width = kind.multiplicity();
        let bound = |choose: fn(f32, f32) -> f32| -> Value {
            (0..width).map(|part| values[part..].iter().step_by(width).copied().reduce(choose)).collect()
        };
        let index = self.floats(kind, values, target);
        let accessor = &mut self.root.accessors[index.value()];
        (accessor.min, accessor.max) = (Some(bound(f32::min)), Some(bound(f32::max)));
        index
    }

    pub(super) fn accessor(
        &mut self,
        kind: Type,
        component: ComponentType,
        bytes: &[u8],
        target: Option<Target>,
    ) -> Index<Accessor> {
        let view = self.view(bytes, target);
        self.root.push(Accessor {
            buffer_view: Some(view),
            byte_offset: None,
            count: (bytes.len() / component.size() / kind.multiplicity()).into(),
            component_type: Valid(GenericComponentType(component)),
            type_: Valid(kind),
            min: None,
            max: None,
            normalized: false,
            sparse: None,
            name: None,
            extensions: None,
            extras: None,
        })
    }
}
