#!/usr/bin/env bash
# Keeps the fuzz targets formatted and compiling. It does not build libFuzzer, or run them.

source .ci/lib.sh

cp Cargo.lock fuzz/
cargo fmt --manifest-path fuzz/Cargo.toml --check
# In the main target folder, most dependencies have been checked already.
cargo clippy --manifest-path fuzz/Cargo.toml --target-dir target --no-default-features -- -D warnings
