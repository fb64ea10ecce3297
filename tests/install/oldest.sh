#!/usr/bin/env bash
# Installs the wheel on the oldest Python that it allows, and has its program drive an app on the oldest glibc.
# It needs micromamba, and `./dev package` to have run with it.
set -euo pipefail
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d /tmp/aquarium-oldest.XXXXXX)
trap 'rm -rf "$scratch"' EXIT

micromamba create -qy -p "$scratch/python" -c conda-forge python=3.10 pip
"$scratch/python/bin/pip" install -q --disable-pip-version-check --root-user-action ignore target/package/*manylinux_2_28*.whl
"$scratch/python/bin/aquarium" --version

# The program starts its other roles itself, so the old loader has to be named in its file.
glibc=$(echo "$PWD"/target/portable/root/*-conda-linux-gnu/sysroot/lib64)
packages=$scratch/python/lib/python3.10/site-packages
program=$packages/aquarium_desktop/bin/aquarium
target/wheel-tools/bin/patchelf --set-interpreter "$glibc/ld-2.28.so" "$program"
for file in "$program" "$packages"/aquarium_desktop.libs/*; do
  target/wheel-tools/bin/patchelf --force-rpath --set-rpath "$packages/aquarium_desktop.libs:$glibc:$PWD/target/portable/root/lib" "$file"
done

cp examples/note.aq "$scratch"
cd "$scratch"
export HOME=$scratch FOLDER=$scratch
# shellcheck disable=SC2016 # The inner shell expands it.
"$program" run -- sh -c 'grep -q libc-2.28.so /proc/$PPID/maps'
"$program" replay note.aq >log || { cat log; exit 1; }
grep -q "Grüße, 你好, привет" note.txt
echo "ok: the wheel, on Python 3.10 and glibc 2.28"
