#!/usr/bin/env bash
# Builds and installs, for this user, a Flatpak of tests/apps/portal.py. Its runtime is made of this machine's own files.
set -euo pipefail
apps=$(realpath "$(dirname "$0")/../apps")
cd "$(mktemp -d)"
id=org.example.Asker
runtime=org.example.Platform/$(flatpak --default-arch)/1

mkdir -p runtime/{files,usr} app/files/bin app/export/share/applications
printf '[Runtime]\nname=org.example.Platform\nruntime=%s\n' "$runtime" >runtime/metadata
flatpak build-export --runtime repo runtime 1

cp "$apps"/{portal,form_log}.py app/files/bin
printf '#!/bin/sh\nFORM_LOG=/dev/null exec python3 /app/bin/portal.py\n' >app/files/bin/asker
chmod +x app/files/bin/asker
printf '[Application]\nname=%s\nruntime=%s\ncommand=asker\n[Context]\nsockets=wayland;\n' "$id" "$runtime" >app/metadata
printf '[Desktop Entry]\nType=Application\nName=Asker\nExec=asker %%U\n' >"app/export/share/applications/$id.desktop"
flatpak build-export repo app 1

flatpak --user remote-add --no-gpg-verify here repo
# It asks the system bus about parental controls, and there is none here.
# shellcheck disable=SC2016 # The inner shell expands them.
dbus-run-session -- sh -c 'DBUS_SYSTEM_BUS_ADDRESS=$DBUS_SESSION_BUS_ADDRESS "$@"' sh \
  flatpak --user install --noninteractive here org.example.Platform "$id"
# Committing gigabytes to the repository would take minutes, so the installed runtime is filled in place.
files=$(flatpak --user info --show-location org.example.Platform)/files
copy() { tar -C "$1" -cf - "${@:2}" | tar -C "$files" -xf -; }
libraries=lib/$(uname -m)-linux-gnu
needed=$(ldd /usr/bin/{python3,sh} "/usr/$libraries"/{libgtk-4.so.1,libpangoft2-1.0.so.0} /usr/lib/python3*/{lib-dynload,dist-packages/gi}/*.so 2>/dev/null |
  sed -n 's|.*=> /\(usr/\)\?\(lib/[^ ]*\).*|\2|p' | sort -u || true)
# shellcheck disable=SC2086 # It is a list of paths, none with a space.
copy /usr --dereference $needed bin/python3 bin/sh lib64 "$libraries"/{libgtk-4.so.1,girepository-1.0} \
  lib/python3.13 lib/python3/dist-packages/{gi,cairo} share/{X11/xkb,fonts/truetype/dejavu,glib-2.0} 2>/dev/null || true
copy / --dereference etc/fonts
