#!/usr/bin/env bash
# Packs the npm package, with the program and the libraries of the newest wheel.
set -euo pipefail
cd "$(dirname "$0")/../.."
umask 022
stage=$(mktemp -d)
trap 'rm -r "$stage"' EXIT

protocols/typescript/build.sh
cp -r target/node/node_modules/aquarium-desktop "$stage/package"
wheel=$(find target/package -name '*.whl' -printf '%T@ %p\n' | sort -n | tail -1 | cut -d' ' -f2)
target/wheel-tools/bin/wheel unpack --dest "$stage/wheel" "$wheel" >/dev/null
# The program looks for its libraries two folders up.
install -D "$stage"/wheel/*/aquarium_desktop/bin/aquarium "$stage/package/program/bin/aquarium"
cp -r "$stage"/wheel/*/aquarium_desktop.libs "$stage"/wheel/*/*.dist-info/licenses/LICENSE-* "$stage/package"

version=$("$stage/package/program/bin/aquarium" --version | cut -d' ' -f2)
cpu=$(node -p process.arch)
(cd "$stage/package" && npm pkg set "version=$version" "cpu[0]=$cpu" && npm pack --silent --pack-destination "$stage" >/dev/null)
mv -v "$stage"/*.tgz "target/package/aquarium-desktop-$version-$cpu.tgz"
