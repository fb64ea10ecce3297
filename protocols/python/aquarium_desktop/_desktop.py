"""A session, and the apps in it."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import FrameType
from typing import Any

from ._error import AquariumError
from ._generated import LogLine, OpenedApp, Tools
from ._locator import Scope, milliseconds
from ._program import Connection

StrPath = str | os.PathLike[str]
PACKAGE = str(Path(__file__).parent) + os.sep


def place_of_call() -> str:
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code.co_filename.startswith(PACKAGE):
        frame = frame.f_back
    return f"{os.path.relpath(frame.f_code.co_filename)}:{frame.f_lineno}" if frame else ""


class Desktop(Scope):
    """A session of its own, with an empty HOME. Both go when it is closed."""

    def __init__(
        self,
        *,
        width: int | None = None,
        height: int | None = None,
        scale: float | None = None,
        locale: str | None = None,
        dark: bool = False,
        watch: bool = False,
        trace: StrPath | None = None,
        flags: Sequence[str] = (),
    ) -> None:
        """`flags` are those of the command line, such as `--offline`."""
        super().__init__(self, lambda: None)
        self.tools = Tools(self)
        self.baselines = Path("baselines")
        self.updates_baselines = False
        self.calls: list[dict[str, str]] = []
        self._problems_cursor = 0
        self._failed_to_open: set[int] = set()
        self._opened = 0
        own = [*(["--watch"] if watch else []), *(["--trace", os.fspath(trace)] if trace else [])]
        self._connection = Connection([*own, *flags])
        try:
            status = self.call("agent_session_start", width=width, height=height, scale=scale, locale=locale, dark=dark)
        except BaseException:
            self.close()
            raise
        self.calls.clear()
        self.home = Path(status["home"])
        self.trace = Path(status["trace"]) if status["trace"] else None

    def __enter__(self) -> Desktop:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def call(self, tool: str, /, **arguments: object) -> Any:
        """Any tool, by its name or its command's. Returns its data."""
        __tracebackhide__ = True
        self.calls.append({"tool": tool, "place": place_of_call()})
        opens = tool in ("agent_open_app", "open")
        try:
            answer = self._connection.call(tool, {name: it for name, it in arguments.items() if it is not None})
        except AquariumError as error:
            if opens and error.code == "ACTION_FAILED" and "pid" in error.details:
                self._failed_to_open.add(error.details["pid"])
            raise
        self._opened += opens
        return answer

    def open(
        self,
        *command: StrPath,
        env: Mapping[str, str] | None = None,
        cwd: StrPath | None = None,
        restart: bool = False,
        timeout: float | None = None,
    ) -> App:
        variables = [f"{name}={value}" for name, value in (env or {}).items()]
        opened = self.call(
            "agent_open_app",
            command=command,
            env=variables,
            cwd=cwd,
            restart=restart or None,
            timeout_ms=milliseconds(timeout),
        )
        window = opened["window"]
        return App(self, opened["pid"], window["id"] if window else None)

    def choose_file(self, *paths: StrPath, timeout: float | None = None) -> None:
        self.tools.choose_file(paths=[os.path.abspath(path) for path in paths], timeout_ms=milliseconds(timeout))

    def press(self, keys: str) -> None:
        self.tools.key(keys=keys)

    def type(self, text: str, *, secret: bool = False) -> None:
        self.tools.type(text=text, secret=secret or None)

    def apps(self) -> list[OpenedApp]:
        apps: list[OpenedApp] = self.call("agent_list_apps")["apps"]
        return apps

    def problems(self) -> list[LogLine]:
        """What has gone wrong in the apps since this was last called. What it returns no longer fails a test."""
        lines: list[LogLine] = []
        while True:
            log = self.call("agent_logs", level="problems", cursor=self._problems_cursor)
            self._problems_cursor = log["cursor"]
            lines += [line for line in log["lines"] if line["pid"] not in self._failed_to_open]
            if not log["more"]:
                return lines


class App(Scope):
    """Its locators look in all its own windows."""

    def __init__(self, desktop: Desktop, pid: int, main_window: str | None) -> None:
        super().__init__(desktop, self._windows)
        self.desktop, self.pid, self.main_window = desktop, pid, main_window

    def __repr__(self) -> str:
        return f"<App {self.pid}>"

    def _windows(self) -> str | None:
        """None while it is the only app, so that a dialog which a service shows for it is found too."""
        return None if self.desktop._opened < 2 else f"app:{self.pid}"

    @property
    def output(self) -> str:
        return "".join(app["output"] for app in self.desktop.apps() if app["pid"] == self.pid)

    def menu(self, path: str, *, timeout: float | None = None) -> None:
        self._call("agent_menu", timeout, path=path)

    def press(self, keys: str) -> None:
        if window := self._windows():
            self.desktop.tools.window(window=window, action="focus")
        self.desktop.press(keys)

    def close(self, *, force: bool = False) -> None:
        self.desktop.tools.close(app=str(self.pid), force=force)
