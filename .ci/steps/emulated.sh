#!/usr/bin/env bash
# The conformance suite on older x86-64 processors and on Arm. An instruction that a kernel uses
# without checking for it kills the test, and so does a backend that should be there and is not.

source .ci/lib.sh
apt_install jq qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross

suite=$(built test conformance)
backends=classic,portable
# Each model, with the backend that it adds to those before it.
for model in qemu64:sse2 Nehalem:ssse3 Westmere:aesni Haswell:avx2; do
  backends+=,${model#*:}
  echo "${model%:*}: $backends"
  # QEMU warns, for every thread, of features that it leaves out and that no kernel uses.
  CIPHERLAB_EXPECT_BACKENDS=$backends qemu-x86_64 -cpu "${model%:*}" "$suite" --quiet 2>&1 |
    grep -v "TCG doesn't support requested feature"
done

export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -L /usr/aarch64-linux-gnu"
CIPHERLAB_EXPECT_BACKENDS=classic,portable,neon,arm-aes \
  cross_cargo test --locked --package cipherlab-ciphers --test conformance --target "$ARM_TARGET"
