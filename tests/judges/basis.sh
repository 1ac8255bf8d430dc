#!/usr/bin/env bash
# `--textures basis` writes what Khronos's validator accepts, and what three.js's KTX2Loader draws like the PNGs.
# It builds the feature `basis`, which takes minutes, unless $SCENEKEEP_BASIS is a program that has it.
# It leaves the pictures in $SCENEKEEP_JUDGES/renders/basis.png, to be looked at.
# shellcheck source=tests/judges/setup
. tests/judges/setup
need_corpus
# shellcheck source=tests/judges/tools
. tests/judges/tools
need_npm gltf-validator 2.0.0-dev.3.10
need_packages chromium clang libclang-dev
[ -d host-wasm/node_modules ] || (cd host-wasm && npm ci --silent --no-audit --no-fund)

if [ -z "${SCENEKEEP_BASIS:-}" ]; then
  cargo build --quiet --locked --release -p scenekeep --features basis --target-dir "$SCENEKEEP_JUDGES/basis"
  cargo clippy --quiet --locked --release -p scenekeep -p scenekeep-core --features basis --target-dir "$SCENEKEEP_JUDGES/basis" -- -D warnings
  SCENEKEEP_BASIS=$SCENEKEEP_JUDGES/basis/release/scenekeep
fi

cp -r --no-preserve=mode "$SCENEKEEP_CORPUS"/gltf/generator/Material_{AlphaBlend,AlphaMask} "$scratch"
cp -r --no-preserve=mode "$SCENEKEEP_CORPUS"/gltf/samples/NormalTangentTest/glTF "$scratch"
names=()
for model in glTF/NormalTangentTest Material_AlphaBlend/Material_AlphaBlend_01 Material_AlphaMask/Material_AlphaMask_00; do
  name=${model#*/}
  # This size is no multiple of four.
  cook=("$SCENEKEEP_BASIS" convert "$scratch/$model.gltf" --target plain --max-texture-size 254 --no-cache)
  "${cook[@]}" "$scratch/$name.png.glb" >/dev/null
  "${cook[@]}" "$scratch/$name.basis.glb" --textures basis >/dev/null
  RAYON_NUM_THREADS=1 "${cook[@]}" "$scratch/$name.again.glb" --textures basis >/dev/null
  cmp "$scratch/$name".{basis,again}.glb || fail "the bytes of $name depend on the number of threads"
  names+=("$name")
done

mkdir -p "$SCENEKEEP_JUDGES/renders"
NODE_PATH=$NODE_PATH:$PWD/host-wasm/node_modules node tests/judges/basis.cjs "$scratch" "${names[@]}"
