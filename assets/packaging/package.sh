#!/usr/bin/env bash
# Compiles the program and the C library, and makes the packages in target/package. `./dev package` runs it.
# With micromamba they are linked for glibc 2.28, whatever this system has.
set -euo pipefail
cd "$(dirname "$0")/../.."

built=target/release
if command -v micromamba >/dev/null; then
  # A folder of its own, since another linker makes Cargo compile everything again.
  export CARGO_TARGET_DIR=target/portable
  built=$CARGO_TARGET_DIR/release
  root=$PWD/$CARGO_TARGET_DIR/root
  if [ ! -d "$root/notices" ]; then
    platform=linux-$(uname -m | sed s/x86_64/64/)
    # The wheel takes this libxkbcommon along, so it has to look for keyboard layouts under /usr.
    micromamba create -qy -p "$root" --relocate-prefix /usr -c conda-forge \
      "sysroot_$platform=2.28" "gcc_impl_$platform=14" pixman=0.46 libxkbcommon=1.13 >&2
    # They would make the prefix a search path of the program.
    rm "$root"/lib/gcc/*/*/specs
    for library in pixman libxkbcommon; do
      unpacked=$(sed -n 's/.*"extracted_package_dir": "\(.*\)".*/\1/p' "$root/conda-meta/$library"-[0-9]*.json)
      cat "$unpacked"/info/licenses/* | install -Dm644 /dev/stdin "$root/notices/LICENSE-$library"
    done
  fi
  linker=$root/bin/$(uname -m)-conda-linux-gnu-gcc
  export "CARGO_TARGET_$(uname -m | tr '[:lower:]' '[:upper:]')_UNKNOWN_LINUX_GNU_LINKER=$linker"
  export CARGO_ENCODED_RUSTFLAGS=-Lnative=$root/lib
else
  echo "There is no micromamba, so the packages will need this system's glibc or a later one." >&2
fi

cargo build --locked --release -p aquarium-desktop -p aquarium-ffi
assets/packaging/build.sh "$built"
assets/packaging/wheel.sh "$built" "${root:-}"
assets/packaging/npm.sh
