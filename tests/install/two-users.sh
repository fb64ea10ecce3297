#!/bin/sh
# No file mode keeps root out of a user's session, so only the control socket's own check can.
set -eu
runtime=$(mktemp -d)
chown user "$runtime"
as_user() {
  setpriv --reuid=user --regid=user --init-groups --reset-env env "XDG_RUNTIME_DIR=$runtime" "$@"
}
reply_length='
import socket, sys
control = socket.socket(socket.AF_UNIX)
control.connect(sys.argv[1])
request = b"{\"version\": 99, \"request\": 0}"
try:
    control.sendall(len(request).to_bytes(4, "little") + bytes(4) + request)
    print(len(control.recv(4096)))
except ConnectionError:
    print(0)'
as_user aquarium start --headless >/dev/null
[ "$(as_user python3 -c "$reply_length" "$runtime/aquarium/default/control")" -gt 0 ]
[ "$(python3 -c "$reply_length" "$runtime/aquarium/default/control")" = 0 ]
as_user aquarium stop >/dev/null
echo "ok: a session answers its owner and not root"
