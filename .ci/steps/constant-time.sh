#!/usr/bin/env bash
# Fails if a kernel that `cipherlab list` calls constant-time branches on, or indexes by, a secret.
# It also fails unless table AES is caught doing so.

source .ci/lib.sh
apt_install jq valgrind

harness=$(built example under_valgrind)
log=$CARGO_TARGET_DIR/constant-time.log
# The harness counts the reports itself, since the control is meant to cause some.
if ! valgrind --error-limit=no --log-file="$log" "$harness" constant-time; then
  head -n 100 "$log"
  exit 1
fi
