// Lets ufbx, the FBX parser, build for wasm32-unknown-unknown, which has no C library. `host-wasm/build` has ufbx
// include this file first.

#pragma once

#include <stddef.h>

#define UFBX_NO_LIBC
#define UFBX_NO_STDIO

// What the core never calls.
#define UFBX_NO_FORMAT_OBJ
#define UFBX_NO_GEOMETRY_CACHE
#define UFBX_NO_SKINNING_EVALUATION
#define UFBX_NO_SUBDIVISION

// The core passes Rust's allocator to every call, so there is no default one.
#define UFBX_NO_EXTERNAL_MALLOC
#define ufbx_malloc(size) NULL
#define ufbx_realloc(pointer, old_size, new_size) NULL
#define ufbx_free(pointer, old_size) ((void)0)

#define ufbx_assert(condition) ((condition) ? (void)0 : __builtin_trap())

// The compiler's own maths functions become instructions, or calls into the `libm` that Rust links on this target.
#define UFBX_NO_EXTERNAL_DEFINES
#define UFBX_MATH_PREFIX __builtin_
#define UFBX_INFINITY __builtin_inf()
#define UFBX_NAN __builtin_nan("")

// That lacks this one.
__attribute__((weak)) double nextafter(double from, double towards) {
  if (__builtin_isnan(from) || __builtin_isnan(towards)) return from + towards;
  if (from == towards) return towards;
  if (from == 0) return __builtin_copysign(__DBL_DENORM_MIN__, towards);
  union { double number; long long bits; } next = {from};
  next.bits += (from < towards) == (from > 0) ? 1 : -1;
  return next.number;
}

// Rust links these five as well.
#define ufbx_memcmp __builtin_memcmp
#define ufbx_memcpy __builtin_memcpy
#define ufbx_memmove __builtin_memmove
#define ufbx_memset __builtin_memset
#define ufbx_strlen __builtin_strlen

static inline const void *ufbx_memchr(const void *bytes, int value, size_t count) {
  for (const unsigned char *byte = bytes; count > 0; byte++, count--) {
    if (*byte == (unsigned char)value) return byte;
  }
  return NULL;
}

static inline int ufbx_strncmp(const char *left, const char *right, size_t count) {
  for (; count > 0; left++, right++, count--) {
    if (*left != *right || *left == 0) return (unsigned char)*left - (unsigned char)*right;
  }
  return 0;
}

static inline int ufbx_strcmp(const char *left, const char *right) {
  return ufbx_strncmp(left, right, (size_t)-1);
}
