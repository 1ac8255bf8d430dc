//! Scenekeep's core for JavaScript: a live session, and SHA-256. Packages are read by the module in `reader/`.
//!
//! These bindings are private to the npm package, whose TypeScript in `lib/` is the API. They hold no rule.

mod session;
mod wire;

use scenekeep_core::hash::Hasher;
use wasm_bindgen::prelude::*;

/// Sets the module up. A panic's message is passed to `report` before the module traps.
#[wasm_bindgen]
pub fn start(#[wasm_bindgen(unchecked_param_type = "(message: string) => void")] report: js_sys::Function) {
    // The allocator would grow the memory 64 KiB at a time, which is slow. Pages that are never touched cost nothing.
    let mut room = Vec::<u8>::new();
    _ = room.try_reserve(64 << 20);
    drop(std::hint::black_box(room));

    thread_local!(static REPORT: std::cell::OnceCell<js_sys::Function> = const { std::cell::OnceCell::new() });
    REPORT.with(|cell| _ = cell.set(report));
    std::panic::set_hook(Box::new(|panic| {
        REPORT.with(|cell| {
            _ = cell.get().map(|report| report.call1(&JsValue::NULL, &panic.to_string().into()))
        });
    }));
}

/// SHA-256 in pieces, which browsers don't offer.
#[wasm_bindgen]
#[derive(Default)]
pub struct Sha256(Hasher);

#[wasm_bindgen]
impl Sha256 {
    /// The hash of nothing so far.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a piece.
    pub fn update(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    /// The hash in hexadecimal. It frees this object.
    pub fn finish(self) -> String {
        self.0.finish().to_string()
    }
}
