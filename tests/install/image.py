"""Does a container engine's part for the Dockerfile's last stage, in a new Debian root. Usage: image.py ROOT

It runs the stage's own steps and then its entry point, confined as the Compose file asks, and drives an app in it.
"""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import urllib.request
from pathlib import Path

REPO = Path(__file__).resolve().parents[2]
root = Path(sys.argv[1])
MOUNTS = 'mount --bind "$0" "$0"; mount -t proc proc "$0/proc"; mount --rbind /dev "$0/dev"'
READ_ONLY = """mount -t tmpfs tmp "$0/tmp"; mount --bind "$0/data" "$0/data"; mount --bind "$0/work" "$0/work"
    mount -o remount,bind,ro "$0" """


def inside(command, variables, mounts=MOUNTS):
    words = [f"{name}={value}" for name, value in variables.items()]
    script = f'{mounts}; exec chroot "$0" env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin "$@"'
    return ["unshare", "--mount", "--pid", "--fork", "--kill-child", "sh", "-ec", script, root, *words, *command]


def build():
    lines = (
        (REPO / "assets/deploy/Dockerfile").read_text().replace("\\\n", "").rpartition("\nFROM ")[2].splitlines()[1:]
    )
    image = {"ARG": {"DEBIAN_FRONTEND": "noninteractive"}, "ENV": {}}
    for kind, _, rest in (line.partition(" ") for line in lines if line and not line.startswith("#")):
        if kind in ("ARG", "ENV"):
            image[kind] |= dict(pair.split("=", 1) for pair in shlex.split(rest))
        elif kind == "COPY":
            _, source, destination = rest.split()
            for file in REPO.glob(source.removeprefix("/src/")):
                shutil.copy(file, f"{root}{destination}")
        elif kind == "RUN":
            subprocess.run(
                inside(["sh", "-c", rest], image["ARG"] | image["ENV"]), check=True, stdout=subprocess.DEVNULL
            )
        else:
            image[kind] = rest
    return image


def call(port, tool, **arguments):
    version = "2026-07-28"
    meta = {"io.modelcontextprotocol/protocolVersion": version, "io.modelcontextprotocol/clientCapabilities": {}}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
    message["params"] = {"name": tool, "arguments": arguments, "_meta": meta}
    headers = {"MCP-Protocol-Version": version, "Mcp-Method": "tools/call", "Mcp-Name": tool}
    headers |= {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    headers["Authorization"] = "Bearer " + (root / "data/state/aquarium/token").read_text().strip()
    request = urllib.request.Request(f"http://127.0.0.1:{port}/mcp", json.dumps(message).encode(), headers)
    answer = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).read().decode()
    assert '"isError":false' in answer, answer


def run(image):
    user, group = image["USER"].split(":")
    confined = ["setpriv", f"--reuid={user}", f"--regid={group}", "--clear-groups", "--no-new-privs"]
    confined += ["--pdeathsig=keep", "--bounding-set=-all", "env", "-C", image["WORKDIR"]]
    # The container's own network is stood in for by a free port on loopback.
    entry_point = [word.replace("0.0.0.0:8080", "127.0.0.1:0") for word in json.loads(image["ENTRYPOINT"])]
    command = inside([*confined, *entry_point], image["ENV"], f"{MOUNTS}; {READ_ONLY}")
    container = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    try:
        first = container.stderr.readline()
        assert first.startswith("MCP:"), first + container.stderr.read()
        port = first.split("127.0.0.1:")[1].split("/")[0]
        call(port, "agent_open_app", command=["mousepad"])
        call(port, "agent_type", text="Grüße from a container")
        call(port, "agent_menu", path="File > Save As")
        call(port, "agent_set_value", target='dialog > textbox "Name"', value="/work/note.txt")
        call(port, "agent_click", target='button "Save"')
        call(port, "agent_wait", window="note.txt")
        assert (root / "work/note.txt").read_text() == "Grüße from a container"
        call(port, "agent_open_app", command=["mousepad", "--disable-server"], env=["GDK_BACKEND=x11"])
        check = [word.replace("8080", port) for word in json.loads(image["HEALTHCHECK"].partition(" CMD ")[2])]
        assert json.loads(subprocess.check_output(inside([*confined, *check], image["ENV"])))["sessions"] == 1
        init = int(Path(f"/proc/{container.pid}/task/{container.pid}/children").read_text())
        os.kill(init, signal.SIGTERM)
        assert container.wait(30) == 0
    finally:
        container.kill()


run(build())
print("ok: the image's steps, entry point and health check")
