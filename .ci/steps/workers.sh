#!/usr/bin/env bash
# Lints the Java, .NET and C++ workers, and compiles them with every warning as an error.

source .ci/lib.sh
apt_install checkstyle clang-format cppcheck libcrypto++-dev openjdk-17-jdk-headless
conda_prefix dotnet dotnet-sdk=10

workers=crates/bench/workers
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

javac -Xlint:all -Werror -d "$scratch" "$workers"/java/*.java
checkstyle -c "$workers/java/checkstyle.xml" "$workers"/java/*.java

clang-format --dry-run --Werror --style='{BasedOnStyle: Google, ColumnLimit: 100}' "$workers/cryptopp/worker.cpp"
cppcheck --quiet --std=c++17 --enable=warning,performance,portability --error-exitcode=1 "$workers/cryptopp"
c++ -std=c++17 -fsyntax-only -Wall -Wextra -Werror "$workers/cryptopp/worker.cpp"

# In a copy, because a build leaves files beside its project.
export DOTNET_ROOT="$CIPHERLAB_CI_TOOLS/dotnet/lib/dotnet" DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1
cp -r "$workers/dotnet" "$scratch"
"$DOTNET_ROOT/dotnet" format whitespace "$scratch/dotnet" --folder --verify-no-changes
"$DOTNET_ROOT/dotnet" build "$scratch/dotnet" --disable-build-servers --verbosity quiet -warnaserror \
  -p:AnalysisMode=Recommended -p:EnforceCodeStyleInBuild=true
