#!/usr/bin/env bash
# Builds the Windows binary on Debian 12 and smoke-tests it under Wine. It takes a whole build of its
# own, so it is no step of .ci/run: run `bash .ci/wine.sh` before a release.
#
# The target is the one that Windows users build, MSVC's. MinGW's start-up code and import libraries
# stand in for Microsoft's, which Debian cannot ship.

cd "$(dirname "$0")/.." || exit
source .ci/lib.sh
apt_install jq wine wine64 mingw-w64-x86-64-dev gcc-mingw-w64-x86-64-win32

readonly MINGW=/usr/x86_64-w64-mingw32/lib
readonly LIBRARIES=$CARGO_TARGET_DIR/wine/libraries
readonly PROGRAM=$CARGO_TARGET_DIR/cross/$WINDOWS_TARGET/debug/cipherlab.exe
export WINEPREFIX=$CARGO_TARGET_DIR/wine/prefix WINEDEBUG=-all WINEPATH=$LIBRARIES LC_ALL=C.UTF-8

make_libraries() (
  mkdir -p "$LIBRARIES"
  cd "$LIBRARIES"
  for library in "$MINGW"/lib*.a; do
    name=${library#"$MINGW"/lib}
    ln -sf "$library" "${name%.a}.lib"
  done
  printf 'LIBRARY vcruntime140.dll\nEXPORTS\n__CxxFrameHandler3\n' >vcruntime.def
  x86_64-w64-mingw32-dlltool --input-def vcruntime.def --output-lib unwinding.lib
  # The libc crate asks for this one, but nothing here calls it.
  echo '!<arch>' >legacy_stdio_definitions.lib
  # Wine 8 lacks the library that Rust takes its random numbers from.
  printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >random.def
  x86_64-w64-mingw32-gcc -shared -o bcryptprimitives.dll random.def
)

build() {
  local argument flags=(-C "linker=$(rustc --print target-libdir)/../bin/rust-lld")
  for argument in -lldmingw "/libpath:$LIBRARIES" "$MINGW/crt2.o" mingw32.lib mingwex.lib unwinding.lib \
    "$(x86_64-w64-mingw32-gcc -print-libgcc-file-name)" /alternatename:__chkstk=___chkstk_ms \
    /alternatename:{__image_base__,_fltused,'??_7type_info@@6B@'}=__ImageBase; do
    flags+=(-C "link-arg=$argument")
  done
  cross_cargo rustc --locked --bin cipherlab --target "$WINDOWS_TARGET" -- "${flags[@]}"
}

cipherlab() {
  echo "+ cipherlab $*" >&2
  wine "$PROGRAM" "$@"
}

make_libraries
build

scratch=$(mktemp -d)
# This ends only the Windows programs of our own prefix.
trap 'wineserver --kill; rm -rf "$scratch"' EXIT
cd "$scratch"
export PASSWORD='pässword of some length'
mkdir -p 'my files/inner'
head -c 3000000 /dev/urandom >'my files/größe.bin'
echo note >'my files/inner/note.txt'

cipherlab list
cipherlab list providers
cipherlab verify

cipherlab bench --cipher aes-128 --provider cipherlab --out-dir bench
cipherlab bench --cipher aes-128-gcm --provider cipherlab --workload file,transfer --size 1MB --no-save
jq -e '.rows | all(.peak_memory_bytes > 0) and ([.[].samples[].user_seconds] | add > 0)' bench/results.json
cipherlab report bench -o chart.png
cipherlab study kofahi --provider cipherlab --time 10s --out-dir study

cipherlab encrypt 'my files/größe.bin' -o sealed.clab --password-env PASSWORD
cipherlab decrypt sealed.clab -o opened.bin --password-env PASSWORD
cmp 'my files/größe.bin' opened.bin
if cipherlab decrypt sealed.clab -o opened.bin --password-env PASSWORD; then
  echo 'a file was replaced without --force'
  exit 1
fi
cipherlab decrypt sealed.clab -o opened.bin --password-env PASSWORD --force

cipherlab receive --listen 127.0.0.1:0 --out-dir inbox --once --password-env PASSWORD &>receiver.log &
receiver=$!
for _ in {1..120}; do
  address=$(grep -o -m 1 '127.0.0.1:[1-9][0-9]*' receiver.log) && break
  sleep 0.5
done
cipherlab send "$address" 'my files' --password-env PASSWORD
wait "$receiver"
diff -r 'my files' 'inbox/my files'
echo 'The Windows binary passed under Wine.'
