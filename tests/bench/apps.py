"""Work in real apps, and work that grows. Aquarium alone does these."""

import json
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import usage
from client import Client
from contenders import FORM, PROGRAM, REPO, Aquarium
from timing import Stopwatch

ROUNDS = 10


def scene(name: str) -> list[str]:
    return ["/usr/bin/python3", str(REPO / "tests/apps/gtk3_scenes.py"), name]


def daemon_of(client: Client) -> int:
    status = client.request("tools/call", {"name": "agent_session_status", "arguments": {}})
    pid: int = json.loads(status["content"][0]["text"])["data"]["pid"]
    return pid


def set_cells(watch: Stopwatch, env: dict[str, str]) -> None:
    client = Aquarium(env).client
    sheet = Path(env["HOME"], "sheet.fods")
    sheet.write_text(Path(__file__).with_name("sheet.fods").read_text())
    client.call("agent_open_app", command=["localc", str(sheet)], timeout_ms=50_000)
    for row in range(2, ROUNDS + 2):
        watch.time("Set a cell in Calc", partial(client.call, "agent_set_value", target=f"B{row}", value=f"{row}25"))
    client.call("agent_key", keys="ctrl+s")
    assert all(f'office:value="{row}25"' in sheet.read_text() for row in range(2, ROUNDS + 2))
    client.close()


def type_digits(watch: Stopwatch, env: dict[str, str]) -> None:
    client = Aquarium(env).client
    client.call("agent_open_app", command=["kcalc"])
    for work, digits in [("Type ten digits in kcalc", "1234567890"), ("The same, with three doubled", "1123345567")]:
        for _ in range(ROUNDS):
            watch.time(work, partial(client.call, "agent_type", text=digits))
            client.call("agent_key", keys="ctrl+c Escape")
            assert digits in client.call("agent_clipboard").decode().replace(",", "")
    client.close()


def refuse_ambiguity(watch: Stopwatch, env: dict[str, str]) -> None:
    client = Aquarium(env).client
    client.call("agent_open_app", command=FORM, env=[f"FORM_LOG={env['HOME']}/form.log"])
    click = partial(client.request, "tools/call", {"name": "agent_click", "arguments": {"target": "button"}})
    for _ in range(ROUNDS):
        assert "AMBIGUOUS_TARGET" in str(watch.time("Refuse an ambiguous target", click))
    client.close()


def open_windows(count: int, watch: Stopwatch, env: dict[str, str]) -> None:
    client, log = Client([PROGRAM, "mcp", "--headless", "--output", "json"], env), Path(env["HOME"], "form.log")
    client.call("agent_open_app", command=[*scene("procession"), str(count)], env=[f"FORM_LOG={log}"])
    client.call("agent_wait", window=f"Window {count - 1}", timeout_ms=50_000)
    seconds = usage.processor_seconds([daemon_of(client)])
    watch.samples[f"Processor time to open {count} windows, s"].append(seconds)
    for turn in range(ROUNDS):
        name = f"Count {turn % 3 + 1}"
        # The first click brings its window to the front.
        for place in ["in one behind", "in the front one"]:
            log.write_text("")
            watch.time(
                f"Click by name among {count} windows, {place}", partial(client.call, "agent_click", target=name)
            )
            assert json.loads(log.read_text()) == ["click", name]
    client.close()


def search_much(watch: Stopwatch, env: dict[str, str]) -> None:
    client = Client([PROGRAM, "mcp", "--headless", "--output", "json"], env)
    client.call(
        "agent_open_app", command=FORM, env=[f"FORM_LOG={env['HOME']}/form.log", "FORM_ROWS=8000"], timeout_ms=50_000
    )
    before = usage.megabytes([daemon := daemon_of(client)])
    client.call("agent_find", name="Row 7000", timeout_ms=50_000)
    watch.samples["Memory taken by a search of 8,000 buttons, MB"].append(usage.megabytes([daemon]) - before)
    # The passing of time is what is measured.
    time.sleep(2)
    watch.samples["What is left of it 2 s later, MB"].append(usage.megabytes([daemon]) - before)
    client.close()


def make_gif(watch: Stopwatch, env: dict[str, str]) -> None:
    traces = f"{env['HOME']}/traces"
    client = Client([PROGRAM, "mcp", "--headless", "--trace", traces], env)
    client.call("agent_open_app", command=FORM, env=[f"FORM_LOG={env['HOME']}/form.log"])
    for step in range(300):
        client.call("agent_click", target=f"Row {step % 5 + 1}" if step % 2 else "Subscribe")
    client.close()
    watch.time("Make a GIF of 300 steps", partial(subprocess.check_output, [PROGRAM, "trace", "gif", traces], env=env))


ALL: list[Callable[[Stopwatch, dict[str, str]], None]] = [
    *(set_cells, type_digits, refuse_ambiguity, partial(open_windows, 5), partial(open_windows, 500)),
    *(search_much, make_gif),
]
