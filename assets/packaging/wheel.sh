#!/usr/bin/env bash
# Packs a build and the Python package as a wheel.
# Takes the folder that Cargo left it in and, if it was not linked to this system's libraries, the root that has them.
set -euo pipefail
cd "$(dirname "$0")/../.."
umask 022
program=${1:-target/release}/aquarium
root=${2:-}

tools=$PWD/target/wheel-tools
[ -x "$tools/bin/pip" ] || /usr/bin/python3 -m venv "$tools"
"$tools/bin/pip" install -q --disable-pip-version-check 'hatchling==1.*' 'wheel==0.*' 'auditwheel==6.*' patchelf
PATH=$tools/bin:$PATH

stage=$(mktemp -d)
trap 'rm -r "$stage"' EXIT
cp -r protocols/python/. LICENSE-MIT LICENSE-APACHE "$stage"
install -Ds "$program" "$stage/aquarium_desktop/bin/aquarium"
repair=(auditwheel repair --wheel-dir target/package)
if [ -n "$root" ]; then
  cp "$root"/notices/* "$stage"
  # With the platform named, a symbol of a later glibc is an error.
  repair=(env "AUDITWHEEL_LD_LIBRARY_PATH=$root/lib" "${repair[@]}" --only-plat --plat "manylinux_2_28_$(uname -m)")
else
  # The notices of the libraries that go into the wheel, where the system keeps them in one file.
  for package in libxkbcommon0 libpixman-1-0; do
    [ ! -e /usr/share/doc/$package/copyright ] || cp /usr/share/doc/$package/copyright "$stage/LICENSE-$package"
  done
fi
AQUARIUM_VERSION=$("$program" --version | cut -d' ' -f2)
export AQUARIUM_VERSION
(cd "$stage" && hatchling build -t wheel >/dev/null && wheel tags --remove --platform-tag "linux_$(uname -m)" dist/*.whl >/dev/null)
# It takes in the libraries that the program links to, so that `aquarium install-deps` runs on a bare system.
"${repair[@]}" "$stage"/dist/*.whl 2>"$stage/log" || { cat "$stage/log" >&2; exit 1; }
ls -1 target/package/*.whl
