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
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p) || true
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

as_its_root() {
  bwrap --bind "$root" / --proc /proc --dev /dev --ro-bind /etc/resolv.conf /etc/resolv.conf --die-with-parent \
    --clearenv --setenv PATH /usr/sbin:/usr/bin --setenv DEBIAN_FRONTEND noninteractive -- "$@"
}

# The sandboxes of WebKit and Flatpak need the real /proc and /sys, and a root that is no chroot. The document portal
# needs fusermount3 to gain privileges, which bwrap forbids.
enter() {
  local checkout=$PWD dir
  ip link set lo up
  mkdir -p "$root$checkout"
  mount --bind "$root" "$root"
  for dir in proc sys dev; do
    mount --rbind "/$dir" "$root/$dir"
  done
  mount -t tmpfs -o mode=1777 tmpfs "$root/dev/shm"
  mount --bind -o ro "$checkout" "$root$checkout"
  cd "$root"
  pivot_root . .
  hash -r
  umount -l .
  cd "$checkout"
  exec env -i PATH=/usr/sbin:/usr/bin HOME=/home/user setpriv --reuid=user --regid=user --init-groups -- "$@"
}

case ${1:-} in
  make) make_root ;;
  run) exec unshare --mount --net tests/debian13/root.sh enter "${@:2}" ;;
  enter) enter "${@:2}" ;;
  *)
    sed -n '4,5s/^# *//p' "$0" >&2
    exit 2
    ;;
esac
