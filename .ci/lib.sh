# shellcheck shell=bash
# What .ci/run and every step share. Source it from the repository's root.

set -euo pipefail

export CIPHERLAB_CI_TOOLS="${CIPHERLAB_CI_TOOLS:-/opt/cipherlab-ci}"
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$PWD/target}"
export PATH="$PATH:$HOME/.cargo/bin"

readonly RUST_VERSION=1.94.0
readonly ARM_TARGET=aarch64-unknown-linux-gnu
readonly WINDOWS_TARGET=x86_64-pc-windows-msvc
readonly MACOS_TARGET=aarch64-apple-darwin

# apt_install PACKAGE...: installs those that are missing.
apt_install() {
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# conda_prefix NAME SPEC...: makes $CIPHERLAB_CI_TOOLS/NAME from conda-forge, unless it has these packages.
conda_prefix() {
  local prefix="$CIPHERLAB_CI_TOOLS/$1" spec
  shift
  for spec; do
    if ! compgen -G "$prefix/conda-meta/${spec%%=*}-[0-9]*.json" >/dev/null; then
      micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "$@"
      return
    fi
  done
}

# cross_cargo ARGUMENT...: Cargo with the standard libraries of Arm Linux, Windows and macOS.
cross_cargo() {
  conda_prefix cross "rust=$RUST_VERSION" "rust-std-$ARM_TARGET=$RUST_VERSION" \
    "rust-std-$WINDOWS_TARGET=$RUST_VERSION" "rust-std-$MACOS_TARGET=$RUST_VERSION" >&2
  # Its own folder, or the two compilers would keep replacing each other's build scripts.
  PATH="$CIPHERLAB_CI_TOOLS/cross/bin:$PATH" CARGO_TARGET_DIR="$CARGO_TARGET_DIR/cross" cargo "$@"
}

# built KIND NAME: the path of a test or an example of the cipher crate, as the workspace's tests
# build it. Asking Cargo for it alone would change features and compile the kernels again.
built() {
  cargo test --workspace --locked --no-run --message-format json-render-diagnostics --quiet |
    jq --slurp -er --arg kind "$1" --arg name "$2" \
      '.[] | select(.executable and .target.kind == [$kind] and .target.name == $name) | .executable'
}
