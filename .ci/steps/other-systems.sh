#!/usr/bin/env bash
# Clippy for Windows on x86-64 and macOS on Arm. Their code is checked here, but never run.

source .ci/lib.sh

cross_cargo clippy --workspace --all-targets --locked \
  --target "$WINDOWS_TARGET" --target "$MACOS_TARGET" -- -D warnings
