//! What a resource has loaded as.

use std::any::Any;
use std::ffi::{c_char, c_void};
use std::ptr::{null, null_mut};

use scenekeep::Bytes;
use scenekeep::document::Document;
use scenekeep::resources::{Model, Texture};
use scenekeep_core::resources::AnyValue;

use crate::boundary::{free, into_raw, item, object, or};
use crate::handle::SkHandle;
use crate::loader::Foreign;
use crate::text::{SkBuffer, SkBytes, owned};

/// One level of a texture.
#[repr(C)]
pub struct SkTextureLevel {
    /// The texels' format, as Vulkan numbers it.
    pub vk_format: u32,
    /// Texels across.
    pub width: u32,
    /// Texels down.
    pub height: u32,
    /// The rows from the top, with no padding.
    pub texels: SkBytes,
}

/// A resource's value. It never changes, and outlasts reloads and handles: after a reload, ask again. Each function
/// returns NULL for a value of another loader than its own.
pub struct SkValue(AnyValue, Vec<SkTextureLevel>);

unsafe fn of<'a, T: Any>(value: *const SkValue) -> Option<&'a T> {
    object(value).ok()?.0.downcast_ref()
}

/// The last good value, or NULL if there is none yet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_handle_value(handle: *const SkHandle) -> *mut SkValue {
    or(null_mut(), || {
        let Some(value) = object(handle)?.0.value() else { return Ok(null_mut()) };
        let levels = value.downcast_ref::<Texture>().into_iter().flat_map(|texture| {
            texture.levels.iter().map(|level| SkTextureLevel {
                vk_format: texture.vk_format,
                width: level.width,
                height: level.height,
                texels: SkBytes::of(Some(&level.bytes)),
            })
        });
        Ok(into_raw(SkValue(value.clone(), levels.collect())))
    })
}

/// What a loader of your own made. It lasts at least as long as the value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_value_custom(value: *const SkValue) -> *mut c_void {
    or(null_mut(), || Ok(of::<Foreign>(value).map_or(null_mut(), |foreign| foreign.0.get())))
}

/// What "bytes" or "text" loaded, with no NUL at its end. It lasts as long as the value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_value_bytes(value: *const SkValue) -> SkBytes {
    SkBytes::of(or(None, || {
        Ok(of::<Bytes>(value).map(|bytes| &bytes[..]).or(of::<String>(value).map(String::as_bytes)))
    }))
}

/// The JSON of a "document", or the glTF of a "model".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_value_json(value: *const SkValue) -> *mut c_char {
    or(null_mut(), || {
        let json = of::<Document>(value).map(Document::value).or(of::<Model>(value).map(Model::json));
        Ok(owned(json.map(|value| value.compact())))
    })
}

/// A level of a "texture", largest first, or NULL past the last. It lasts as long as the value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_value_texture_level(
    value: *const SkValue,
    index: usize,
) -> *const SkTextureLevel {
    or(null(), || Ok(item(&object(value)?.1, index)))
}

unsafe fn part(value: *const SkValue, read: impl FnOnce(&Model) -> Option<Bytes>) -> *mut SkBuffer {
    or(null_mut(), || {
        Ok(of::<Model>(value).and_then(read).map_or(null_mut(), |bytes| into_raw(SkBuffer(bytes))))
    })
}

/// The bytes of an item of a "model"'s `bufferViews`, or NULL. They are not copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_value_view(value: *const SkValue, index: usize) -> *mut SkBuffer {
    part(value, |model| model.view(index))
}

/// The file of an item of a "model"'s `images`, wherever it is stored, or NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_value_image(value: *const SkValue, index: usize) -> *mut SkBuffer {
    part(value, |model| Some(model.image(index)?.bytes))
}

/// Frees a value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_value_free(value: *mut SkValue) {
    free(value);
}
