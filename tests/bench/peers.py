"""Tools that press and read through accessibility trees alone, on an X11 desktop that is started for them."""

import json
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from client import Client
from contenders import FORM
from timing import Stopwatch

BIN = Path(sys.executable).parent


@contextmanager
def running(command: list[str], env: dict[str, str]) -> Iterator[subprocess.Popen[str]]:
    process = subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


def first_line(process: subprocess.Popen[str]) -> str:
    assert process.stdout
    return process.stdout.readline().strip()


@contextmanager
def desktop_with_form(env: dict[str, str]) -> Iterator[tuple[dict[str, str], int]]:
    """Yields the variables that lead there, and the form's pid."""
    with ExitStack() as stack:
        server = stack.enter_context(running(["Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24"], env))
        env = env | {"DISPLAY": f":{first_line(server)}"}
        bus = stack.enter_context(running(["dbus-daemon", "--session", "--nofork", "--print-address"], env))
        env |= {"DBUS_SESSION_BUS_ADDRESS": first_line(bus)}
        first_line(stack.enter_context(running(["openbox", "--startup", "echo up"], env)))
        form = stack.enter_context(running(FORM, env))
        subprocess.run(
            ["xdotool", "search", "--sync", "--onlyvisible", "--name", "^Form$"],
            env=env,
            check=True,
            stdout=subprocess.DEVNULL,
        )
        yield env, form.pid


def xa11y(client: Client, pid: int) -> tuple[Callable[[], object], Callable[[], object]]:
    """Its way to press the form's tick box, and to read the form's tree."""
    press = partial(client.call, "action", pid=pid, action="press", selector='check_box[name="Subscribe"]')
    return press, partial(client.call, "tree", pid=pid)


def cua_driver(client: Client, pid: int) -> tuple[Callable[[], object], Callable[[], object]]:
    """It presses by a token from its latest tree, so its press leaves out the finding."""
    window = int(re.findall(r"window_id=(\d+)", client.call("list_windows", pid=pid).decode())[0])
    latest = [""]

    def tree() -> None:
        latest[0] = client.call("get_window_state", pid=pid, window_id=window, include_screenshot=False).decode()

    def press() -> object:
        snapshot, row = re.findall(r'snapshot_id=(\w+).*\[(\d+)\] check box "Subscribe"', latest[0], re.DOTALL)[0]
        return client.call("click", pid=pid, window_id=window, element_token=f"{snapshot}:{row}")

    return press, tree


def measure(program: str, env: dict[str, str], rounds: int) -> Stopwatch:
    watch, log = Stopwatch(), Path(env["HOME"], "form.log")
    quiet = {"CUA_DRIVER_RS_TELEMETRY_ENABLED": "false", "CUA_DRIVER_RS_UPDATE_CHECK": "false", "RUST_LOG": "error"}
    with desktop_with_form(env | quiet | {"FORM_LOG": str(log)}) as (there, pid):
        client = Client([str(BIN / program), "mcp"], there)
        press, tree = {"xa11y": xa11y, "cua-driver": cua_driver}[program](client, pid)
        tree()
        for turn in range(rounds):
            watch.time("Click by name", press)
            watch.time("Snapshot", tree)
            assert json.loads(log.read_text().splitlines()[-1]) == ["subscribe", turn % 2 == 0]
        client.close()
    return watch
