#!/usr/bin/env bash
# A save of the town is killed or failed at every call, meets a full disk and a rival, and lacks permission.
# shellcheck source=tests/judges/setup
. tests/judges/setup
need_corpus
need_packages strace

for trial in ${TRIALS:-kills errors full_disk rivals unprivileged}; do
  mkdir "$scratch/$trial"
  chmod 755 "$scratch"
  mounts+=("$scratch/$trial/mount")
  python3 tests/judges/real_kernel.py "$trial" "$scratch/$trial"
done
