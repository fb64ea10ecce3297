"""For reference: a screenshot by sway and grim, and a plain pyatspi walk. Runs in the system's Python."""

import contextlib
import importlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

NOBODY = 65534


@contextlib.contextmanager
def sway_showing(command: list[str], env: dict[str, str]) -> Iterator[dict[str, str]]:
    """Yields the variables that lead to a headless sway with that app in it."""
    with tempfile.TemporaryDirectory(dir="/tmp") as runtime:
        config = Path(runtime, "config")
        config.write_text(
            "output * resolution 1280x800\nxwayland disable\nswaybg_command -\n"
            'for_window [title="Form"] floating enable\nexec echo "up $SWAYSOCK"\n'
        )
        env = {**env, "XDG_RUNTIME_DIR": runtime, "WLR_BACKENDS": "headless", "WLR_RENDERER": "pixman"}
        # sway refuses to run as root, or with its group.
        user = NOBODY if os.getuid() == 0 else None
        os.chown(runtime, user or -1, -1)
        output = subprocess.PIPE
        sway = subprocess.Popen(
            ["sway", "-c", config], env=env, user=user, group=user, stdout=output, stderr=subprocess.DEVNULL
        )
        assert sway.stdout
        env |= {"WAYLAND_DISPLAY": "wayland-1", "NO_AT_BRIDGE": "1"}
        env["SWAYSOCK"] = sway.stdout.readline().decode().split()[1]
        events = subprocess.Popen(["swaymsg", "-rmt", "subscribe", '["window", "tick"]'], env=env, stdout=output)
        assert events.stdout and b"first" in events.stdout.readline()
        app = subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL)
        try:
            events.stdout.readline()
            yield env
        finally:
            for process in (app, events, sway):
                process.terminate()
                process.wait()


def walk(node: Any) -> int:
    node.getRole(), node.name, node.getState()
    return 1 + sum(walk(child) for child in node)


if __name__ == "__main__":
    desktop = importlib.import_module("pyatspi").Registry.getDesktop(0)
    for _ in range(int(sys.argv[1])):
        began = time.perf_counter()
        assert walk(desktop) > 60
        print((time.perf_counter() - began) * 1000)
