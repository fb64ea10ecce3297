#!/usr/bin/env bash
# A Debian 13 root with today's toolkits, kept in target/debian13. It needs root.
#
#   root.sh make           Makes the root, or installs what it lacks
#   root.sh run COMMAND…   Runs a command in it as an ordinary user, with no network and this checkout read-only
set -euo pipefail
cd "$(dirname "$0")/../.."
root=$PWD/target/debian13
SLINT=slint==1.18.1b1

make_root() {
  local mirror packages
  if [ ! -e "$root/.made" ]; then
    # The mirror that this machine uses, if it is a Debian one.
    # shellcheck disable=SC2016 # It is apt's variable.
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
    rm -rf --one-file-system "$root"
    mkdir -p "$root"
    debootstrap --variant=minbase --include=eatmydata trixie "$root" ${mirror:+"$mirror"} >target/debian13.log ||
      { tail target/debian13.log; exit 1; }
    apt-config dump | grep -i '^Acquire::https\?::Proxy' >"$root/etc/apt/apt.conf.d/proxy" || true
    as_its_root useradd --create-home --uid 1000 user
    touch "$root/.made"
  fi
  cmp -s tests/debian13/packages.txt "$root/.made" && return
  read -ra packages <<<"$(grep -v '^#' tests/debian13/packages.txt | tr '\n' ' ')"
  echo "Installing today's toolkits and apps in target/debian13"
  as_its_root apt-get update -qq
  as_its_root eatmydata apt-get install -y -qq --no-install-recommends "${packages[@]}" >target/debian13.log 2>&1 ||
    { tail target/debian13.log; exit 1; }
  as_its_root apt-get clean
  # Slint is not in Debian.
  target/venv/bin/pip install -q --disable-pip-version-check --upgrade --target "$root/opt/python" --no-deps \
    --python-version 3.13 --ignore-requires-python --only-binary :all: --platform "manylinux_2_35_$(uname -m)" "$SLINT"
  cp tests/debian13/packages.txt "$root/.made"
}

# The sandboxes of WebKit and Flatpak need the real /proc and /sys.
enter() {
  bwrap --bind "$root" / --bind /proc /proc --ro-bind /sys /sys --dev /dev --perms 1777 --tmpfs /dev/shm \
    --die-with-parent --clearenv --setenv PATH /usr/sbin:/usr/bin "$@"
}

as_its_root() {
  enter --ro-bind /etc/resolv.conf /etc/resolv.conf --setenv DEBIAN_FRONTEND noninteractive -- "$@"
}

case ${1:-} in
  make) make_root ;;
  run)
    mkdir -p "$root$PWD"
    enter --ro-bind "$PWD" "$PWD" --chdir "$PWD" --unshare-net --setenv HOME /home/user -- \
      setpriv --reuid=user --regid=user --init-groups -- "${@:2}"
    ;;
  *)
    sed -n '4,5s/^# *//p' "$0" >&2
    exit 2
    ;;
esac
