#!/usr/bin/env bash
# The power is cut at each step of a save, on loop-mounted images of ext4, XFS and btrfs.
# shellcheck source=tests/judges/setup
. tests/judges/setup
need_corpus
need_packages strace e2fsprogs xfsprogs btrfs-progs

# In memory, so that copying the images does not wait for the real disk.
mounts+=("$scratch/images/mount" "$scratch/images")
mkdir "$scratch/images"
mount -t tmpfs -o size=1g tmpfs "$scratch/images"
python3 tests/judges/real_kernel.py power_cuts "$scratch/images"
