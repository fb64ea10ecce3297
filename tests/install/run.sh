#!/usr/bin/env bash
# Installs Aquarium as users do, outside the checkout, and has an ordinary user run the main job with it.
# It needs root, and `./dev package` to have run. `./dev release-check` sees to both.
set -euo pipefail
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d /tmp/aquarium-install.XXXXXX)
chmod 755 "$scratch"
trap 'rm -rf --one-file-system "$scratch"' EXIT
root=$scratch/root

# Mounts are made in a namespace that ends with the command, so none is left to be deleted through.
in_root() {
  # shellcheck disable=SC2016 # The inner shell expands them.
  unshare --mount --pid --fork sh -ec 'mount --bind "$0" "$0"; mount -t proc proc "$0/proc"; mount --rbind /dev "$0/dev"
    exec chroot "$0" env -i PATH=/usr/sbin:/usr/bin:/bin DEBIAN_FRONTEND=noninteractive "$@"' "$root" "$@"
}

# Takes the folder that holds the program.
main_job() {
  in_root env "PATH=$1:/usr/sbin:/usr/bin" sh /usr/share/main-job.sh
  in_root setpriv --reuid=user --regid=user --init-groups --reset-env env "PATH=$1:/usr/bin" sh /usr/share/main-job.sh
  echo "ok: $1/aquarium, as root and as an ordinary user"
}

# The release and the mirror that this machine itself uses.
# shellcheck disable=SC2016 # They are apt's variables.
read -r mirror release < <(apt-get indextargets --format '$(REPO_URI) $(RELEASE)' 'Identifier: Packages' | grep -v -- '-[a-z]*$')
debootstrap --variant=minbase "$release" "$root" "$mirror" >"$scratch/log" || { tail "$scratch/log"; exit 1; }
apt-config dump | grep -i '^Acquire::https\?::Proxy' >"$root/etc/apt/apt.conf.d/proxy" || true
cp -a "$root" "$scratch/image"
/usr/bin/python3 tests/install/image.py "$scratch/image"

cp target/package/*.deb "$root/tmp/aquarium.deb"
cp tests/install/{main-job,two-users}.sh "$root/usr/share"
cp examples/note.aq examples/greet.py "$root/usr/share"
in_root useradd --create-home user

# The wheel, on a system that has nothing but sudo: the docs' commands and the README's example, as an ordinary user.
cp -a "$root" "$scratch/without-wheel"
mkdir "$root/opt/wheels"
target/venv/bin/pip download -q --disable-pip-version-check --dest "$root/opt/wheels" pytest
cp target/package/*.whl "$root/home/user"
# Takes a language and a page, and prints the first example in that language.
example() {
  awk -v start="\`\`\`$1" 'inside && /^```$/ { exit } inside { print } $0 == start { inside = 1 }' "$2"
}
example sh docs/install.md >"$root/home/user/install.sh"
example python README.md >"$root/home/user/test_readme.py"
in_root apt-get install -qq --no-install-recommends sudo >/dev/null
echo "user ALL=(ALL) NOPASSWD: ALL" >"$root/etc/sudoers.d/user"
in_root setpriv --reuid=user --regid=user --init-groups --reset-env env PIP_NO_INDEX=1 PIP_FIND_LINKS=/opt/wheels \
  sh -ec 'cd; . ./install.sh; aquarium doctor; sudo apt-get install -qq --no-install-recommends mousepad
    pytest -q test_readme.py' >"$scratch/log" 2>&1 || { tail -30 "$scratch/log"; exit 1; }
echo "ok: the wheel, by the docs' commands"

# The npm package, with this machine's Node.js. The root has no registry, so Playwright comes as files.
mkdir -p "$root/home/user/project" "$root/opt/node/bin"
cp -L "$(command -v node)" "$root/opt/node/bin"
cp -r "$(dirname "$(realpath "$(command -v npm)")")/.." "$root/opt/node/npm"
ln -s ../npm/bin/npm-cli.js "$root/opt/node/bin/npm"
ln -s ../npm/bin/npx-cli.js "$root/opt/node/bin/npx"
npm pack --silent --pack-destination "$root/home/user/project" {@playwright/test,playwright,playwright-core}@1.66.1 >/dev/null
cp target/package/aquarium-desktop-*.tgz "$root/home/user/project"
example ts README.md >"$root/home/user/project/readme.spec.ts"
in_root chown -R user /home/user/project
in_root setpriv --reuid=user --regid=user --init-groups --reset-env env PATH=/opt/node/bin:/usr/bin \
  sh -ec 'cd ~/project; npm install --save-dev --offline --omit=optional ./*.tgz; npx aquarium install-deps; npx playwright test
    npx aquarium connect cursor' >"$scratch/log" 2>&1 || { tail -30 "$scratch/log"; exit 1; }
echo "ok: the npm package, by the README's example"
rm -rf --one-file-system "$root"
mv "$scratch/without-wheel" "$root"

# With its own dependencies and nothing else, it must be able to run a session.
in_root apt-get install -qq --no-install-recommends /tmp/aquarium.deb >/dev/null
in_root aquarium doctor
in_root apt-get install -qq --no-install-recommends mousepad fonts-dejavu-core python3-minimal libpython3-stdlib >/dev/null
main_job /usr/bin
in_root env HOME=/root PYTHONUTF8=1 python3 /usr/share/greet.py | grep "Grüße from C"
in_root sh /usr/share/two-users.sh
ls "$root"/usr/share/{man/man1/aquarium.1.gz,bash-completion/completions/aquarium} "$root/usr/include/aquarium.h" >/dev/null

mkdir "$root/opt/tarball"
tar -C "$root/opt/tarball" --strip-components=1 -xf target/package/*.tar.gz
main_job /opt/tarball/bin

# What is committed, built with the checkout's compiled dependencies to save minutes.
# Cargo would take the checkout's own crates for the clone's, and afterwards the other way round.
forget_own_crates() {
  cargo clean -q --release --package=aquarium-{desktop,compositor,viewer,protocols,elements,engine,sight}
}
repository=$PWD
forget_own_crates
(cd "$scratch" && CARGO_TARGET_DIR=$repository/target cargo install --locked --git "file://$repository" --root "$root/opt/cargo") 2>&1 |
  tee "$scratch/log"
forget_own_crates
grep -q 'Compiling aquarium-desktop' "$scratch/log"
main_job /opt/cargo/bin
