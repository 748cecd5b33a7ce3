#!/usr/bin/env bash
# Lints the Java and C# programs that the recipe tests exchange files with.

source .ci/lib.sh
apt_install openjdk-17-jdk-headless
conda_prefix dotnet dotnet-sdk=10

peers=crates/files/tests/peers
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

javac -Xlint:all -Xdoclint:all,-missing -Werror -d "$scratch" "$peers/JavaPeer.java"
# The file turns on the recommended analysers, with warnings as errors.
dotnet build "$peers/DotnetPeer.cs" --disable-build-servers --no-incremental --output "$scratch"
