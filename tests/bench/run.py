"""Does the same work on Aquarium and on its peers, and prints tables. Usage: run.py [PART…]"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import apps
import pages
import peers
import pixels
import reference
import suite
import tasks
import usage
from agents import Agent, OnAquarium, OnPlaywright
from contenders import FORM, PROGRAM, REPO, Aquarium, Contender, Minion
from timing import Stopwatch, print_table

ROUNDS = 20
SLOW_ROUNDS = 7
IDLE_SECONDS = 5
SESSIONS = 50
TEXT = ("The quick brown fox jumps over the lazy dog, 0123456789 times. " * 9)[:500]


class Bench:
    def __init__(self, home: Path) -> None:
        self.log = home / "form.log"
        self.mark = home.name
        (home / "run").mkdir(mode=0o700)
        self.env = {"HOME": str(home), "XDG_RUNTIME_DIR": str(home / "run"), "PATH": "/usr/bin:/bin"}
        self.env |= {"LANG": "C.UTF-8", "PYTHONDONTWRITEBYTECODE": "1", usage.MARKER: self.mark}
        self.form_variables = [f"FORM_LOG={self.log}", "PYTHONDONTWRITEBYTECODE=1"]
        self.watch = Stopwatch()
        self.samples = self.watch.samples

    def time(self, work: str, action: Callable[..., object], *arguments: object) -> None:
        self.log.write_text("")
        result = self.watch.time(work, partial(action, *arguments))
        if isinstance(result, bytes) and work in ("Screenshot as PNG", "Snapshot"):
            self.samples[f"{work}, KB"].append(len(result) / 1000)

    def expect(self, **events: object) -> None:
        """The app's own log, read as soon as the call has returned."""
        latest = dict(json.loads(line) for line in self.log.read_text().splitlines())
        assert events.items() <= latest.items(), f"the app has {latest}, and should have {events}"

    def compete(self, contender: Contender) -> Stopwatch:
        for _ in range(SLOW_ROUNDS):
            self.time("Start a session", contender.start)
            contender.stop()
        contender.start()
        pids = usage.processes(self.mark)
        self.samples["Idle processor, % of a core"].append(usage.percent_of_a_core(pids, IDLE_SECONDS))
        self.samples["Idle memory (PSS), MB"].append(usage.megabytes(usage.processes(self.mark)))
        self.samples["Tool list, KB"].append(len(contender.client.tool_list()) / 1000)

        contender.open_form(self.form_variables)
        for turn in range(ROUNDS):
            self.time("Click by name", contender.click, "Subscribe")
            self.expect(subscribe=turn % 2 == 0)
            contender.touch(f"Row {turn % 5 + 1}")
            self.time("Snapshot", contender.snapshot)
            self.time("Screenshot as PNG", contender.screenshot)
        for turn in range(SLOW_ROUNDS):
            self.time("Five steps", contender.five_steps, f"Ada {turn}")
            self.expect(name=f"Ada {turn}", subscribe=turn % 2 == 0, dialog="Yes", menu="As PDF")
            contender.clear_notes()
            self.time("Type 500 characters", contender.type, TEXT)
            self.expect(notes=TEXT)
            contender.clear_notes()
            self.time("Type 100 characters", contender.type, TEXT[:100])
            self.expect(notes=TEXT[:100])
        contender.stop()

        contender.start()
        contender.open_form([*self.form_variables, "FORM_ROWS=2000"])
        for turn in range(SLOW_ROUNDS):
            contender.touch(f"Row {turn + 1}")
            self.time("Snapshot with 2,000 buttons", contender.snapshot)
        contender.stop()
        contender.client.close()
        return self.watch

    def cli(self, *arguments: str, **variables: str) -> dict[str, dict[str, str]]:
        command = [PROGRAM, "--output", "json", *arguments]
        data: dict[str, dict[str, str]] = json.loads(subprocess.check_output(command, env=self.env | variables))["data"]
        return data

    def beside_a_spinner(self) -> None:
        aquarium = Aquarium(self.env)
        probe = ["/usr/bin/python3", str(REPO / "tests/apps/probe.py")]
        aquarium.client.call("agent_open_app", command=probe, env=[*self.form_variables, "PROBE_SPINS=1"])
        for side in ["left", "right"] * (ROUNDS // 2):
            click = {"target": f'group "{side}" > button "OK"'}
            self.time("Click beside a spinner", lambda click=click: aquarium.client.call("agent_click", **click))
            self.expect(click=side)
        aquarium.client.close()

    def many_sessions(self) -> None:
        client = Aquarium(self.env).client
        sessions = [{"session": f"s{number}"} for number in range(SESSIONS)]
        self.samples[f"Start {SESSIONS} sessions at once, ms"] = client.call_at_once("agent_session_start", sessions)
        for session in sessions:
            client.call("agent_open_app", command=FORM, env=self.form_variables, **session)
        each = usage.megabytes(usage.processes(self.mark)) / SESSIONS
        self.samples[f"Memory of a session with its app, of {SESSIONS}, MB"].append(each)
        self.log.write_text("")
        clicks = [session | {"target": "Greet"} for session in sessions]
        self.samples[f"Click in {SESSIONS} sessions at once, ms"] = client.call_at_once("agent_click", clicks)
        assert self.log.read_text().splitlines().count('["click", "Greet"]') == SESSIONS
        client.close()

    def one_session(self) -> None:
        aquarium = Aquarium(self.env)
        aquarium.open_form(self.form_variables)
        self.samples["Memory of a session with its app, of 1, MB"].append(usage.megabytes(usage.processes(self.mark)))
        aquarium.client.close()

    def references(self) -> None:
        with reference.sway_showing(FORM, self.env | {"FORM_LOG": str(self.log)}) as on_sway:
            for _ in range(ROUNDS):
                self.time("Screenshot by sway and grim", lambda: subprocess.check_output(["grim", "-"], env=on_sway))
            host = {name: on_sway[name] for name in ("XDG_RUNTIME_DIR", "WAYLAND_DISPLAY")}
            host["AQUARIUM_RUNTIME_DIR"] = f"{self.env['XDG_RUNTIME_DIR']}/a"
            status = self.cli("start", **host)
            assert status["viewer"]
            self.cli("open", *(f"--env={it}" for it in self.form_variables), "--", *FORM, **host)
            self.cli("wait", "--idle", **host)
            pids = [pid for pid in usage.processes(self.mark) if usage.read(pid, "comm") != "sway\n"]
            self.samples["Idle processor, watched and with an app, % of a core"].append(
                usage.percent_of_a_core(pids, IDLE_SECONDS)
            )
            walker = ["/usr/bin/python3", reference.__file__, str(SLOW_ROUNDS)]
            self.samples["Walk by pyatspi, ms"] = list(
                map(float, subprocess.check_output(walker, env=self.env | status["env"]).split())
            )
            self.cli("stop", **host)


@contextmanager
def new_home() -> Iterator[Bench]:
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as home:
        yield Bench(Path(home))


def in_new_home(work: Callable[[Bench], Stopwatch]) -> Stopwatch:
    with new_home() as bench:
        return work(bench)


def on_the_form() -> dict[str, Stopwatch]:
    return {
        "Aquarium": in_new_home(lambda it: it.compete(Aquarium(it.env))),
        "xa11y": in_new_home(lambda it: peers.measure("xa11y", it.env, ROUNDS)),
        "cua-driver": in_new_home(lambda it: peers.measure("cua-driver", it.env, ROUNDS)),
        "minion-desktop": in_new_home(lambda it: it.compete(Minion(it.env, str(peers.BIN / "minion")))),
    }


def in_a_page(rows: int, rounds: int) -> dict[str, Stopwatch]:
    return {
        f"Chromium, {rows:,} rows": in_new_home(lambda it: pages.in_aquarium(it.env, "Chromium", rows, rounds)),
        "Firefox": in_new_home(lambda it: pages.in_aquarium(it.env, "Firefox", rows, rounds)),
        "Playwright, with a screenshot": pages.in_playwright(rows, rounds, looks=True),
        "Playwright": pages.in_playwright(rows, rounds, looks=False),
    }


def for_tasks() -> dict[str, Stopwatch]:
    return {
        f"{name}, {manner}": in_new_home(partial(in_tasks, partial(agent, looks=looks)))
        for manner, looks in [("looking", True), ("searching", False)]
        for name, agent in [("Aquarium", OnAquarium), ("@playwright/mcp", OnPlaywright)]
    }


def in_tasks(start: Callable[[dict[str, str]], Agent], bench: Bench) -> Stopwatch:
    return tasks.measure(start, bench.env)


def in_apps() -> dict[str, Stopwatch]:
    with new_home() as bench:
        bench.beside_a_spinner()
        for work in apps.ALL:
            work(bench.watch, bench.env)
        return {"Aquarium": bench.watch}


def of_sessions() -> dict[str, Stopwatch]:
    with new_home() as bench:
        bench.one_session()
        bench.many_sessions()
        bench.references()
        return {"": bench.watch}


def under_pytest(app: str) -> Stopwatch:
    return in_new_home(lambda it: suite.measure(it.env, app, ROUNDS))


PARTS: dict[str, Callable[[], dict[str, Stopwatch]]] = {
    "form": on_the_form,
    "page": partial(in_a_page, 1000, ROUNDS),
    "long-page": partial(in_a_page, 10_000, SLOW_ROUNDS),
    "longest-page": partial(in_a_page, 30_000, SLOW_ROUNDS),
    "tasks": for_tasks,
    "apps": in_apps,
    "sessions": of_sessions,
    "pixels": lambda: {"": in_new_home(lambda it: pixels.measure(it.env))},
    "pytest": lambda: {app: under_pytest(app) for app in ("featherpad", "mousepad")},
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"There is no part {unknown.pop()}. The parts are: {', '.join(PARTS)}.")
    for part in sys.argv[1:] or PARTS:
        print_table(PARTS[part]())
    print(f"\n{os.cpu_count()} cores")
