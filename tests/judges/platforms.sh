#!/usr/bin/env bash
# The tests run as Windows programs under Wine, and the library type-checks for macOS.
# shellcheck source=tests/judges/setup
. tests/judges/setup
need_packages wine wine64 gcc-mingw-w64-x86-64
rustup target add x86_64-pc-windows-gnu aarch64-apple-darwin

# Apple's headers are not here, and nothing is linked, so zstd's C is left unbuilt.
cargo clippy --locked --target aarch64-apple-darwin -p scenekeep --no-default-features \
  --config 'target.aarch64-apple-darwin.zstd.rustc-link-lib=[]' -- -D warnings

export WINEPREFIX=$SCENEKEEP_JUDGES/wine WINEDEBUG=-all LC_ALL=C.UTF-8
[ -d "$WINEPREFIX" ] || wineboot --init
# Wine 8 lacks the library from which Rust's standard library takes its random numbers.
cat >"$scratch/random.c" <<'C'
#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T size) { return SystemFunction036(bytes, size); }
C
x86_64-w64-mingw32-gcc -shared -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" "$scratch/random.c" -ladvapi32

export INSTA_WORKSPACE_ROOT=$PWD CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine
cargo test --locked --quiet --target x86_64-pc-windows-gnu --no-fail-fast \
  -p scenekeep-core -p scenekeep -p scenekeep-tests --lib --test hosts --test commands --test safety
wineserver --wait
