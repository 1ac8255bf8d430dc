#pragma once

#include <stddef.h>

#define abs __builtin_abs

// zstd-sys exports these for its own C. They use Rust's allocator and Rust's sort.
void *malloc(size_t size) __asm__("rust_zstd_wasm_shim_malloc");
void *calloc(size_t count, size_t size) __asm__("rust_zstd_wasm_shim_calloc");
void free(void *pointer) __asm__("rust_zstd_wasm_shim_free");
void qsort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
    __asm__("rust_zstd_wasm_shim_qsort");
