#!/usr/bin/env bash
# Packs a build as a tarball and, where dpkg is installed, as a .deb. Takes the folder that Cargo left it in.
set -euo pipefail
cd "$(dirname "$0")/../.."
umask 022

built=${1:-target/release}
program=$built/aquarium
version=$("$program" --version | cut -d' ' -f2)
out=$PWD/target/package
rm -rf "$out"

# Takes a prefix, and the library's folder within it.
stage() {
  install -Ds "$program" "$1/bin/aquarium"
  install -Dsm644 "$built/libaquarium.so" "$1/$2/libaquarium.so.1"
  ln -s libaquarium.so.1 "$1/$2/libaquarium.so"
  install -Dm644 protocols/ffi/aquarium.h "$1/include/aquarium.h"
  "$program" manual "$1/share/man/man1" >/dev/null
  gzip -9n "$1"/share/man/man1/*
  "$program" completions bash | install -Dm644 /dev/stdin "$1/share/bash-completion/completions/aquarium"
  "$program" completions zsh | install -Dm644 /dev/stdin "$1/share/zsh/vendor-completions/_aquarium"
  "$program" completions fish | install -Dm644 /dev/stdin "$1/share/fish/vendor_completions.d/aquarium.fish"
  mkdir -p "$1/share/doc/aquarium"
  cp -r README.md CHANGELOG.md LICENSE-MIT LICENSE-APACHE docs examples "$1/share/doc/aquarium"
}

name=aquarium-$version-$(uname -m)-linux
stage "$out/$name" lib
tar -C "$out" --owner=0 --group=0 --remove-files -czf "$out/$name.tar.gz" "$name"

if command -v dpkg-shlibdeps >/dev/null; then
  root=$out/debian/aquarium
  stage "$root/usr" "lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)"
  cp LICENSE-MIT "$root/usr/share/doc/aquarium/copyright"
  mkdir "$root/DEBIAN"
  touch "$out/debian/control"
  linked=$(cd "$out" && dpkg-shlibdeps --warnings=1 -O "$root/usr/bin/aquarium" "$root"/usr/lib/*/libaquarium.so.1)
  # It asks for 2.34 for any symbol that moved from libpthread to libc, though the program finds it in either.
  glibc=$(objdump -T "$program" "$built/libaquarium.so" | grep -o 'GLIBC_[0-9.]*' | sort -V | tail -1)
  sed -e "s/@VERSION@/$version/; s/@ARCHITECTURE@/$(dpkg --print-architecture)/; s/@SIZE@/$(du -sk "$root" | cut -f1)/" \
    -e "s/@LINKED@/${linked#*=}/; s/libc6 ([^)]*)/libc6 (>= ${glibc#*_})/" assets/packaging/control >"$root/DEBIAN/control"
  echo "activate-noawait ldconfig" >"$root/DEBIAN/triggers"
  echo "libaquarium 1 aquarium (>= $version)" >"$root/DEBIAN/shlibs"
  dpkg-deb --root-owner-group --build "$root" "$out" >/dev/null
  rm -r "$out/debian"
fi
ls -1 target/package/*
