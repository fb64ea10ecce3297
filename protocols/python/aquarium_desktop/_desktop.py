"""A session."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ._chain import StrPath
from ._generated import Tools
from ._generated_objects import App, DesktopCalls
from ._program import Connection

__tracebackhide__ = True
# Those that are open.
DESKTOPS: dict[Connection, Desktop] = {}


class Desktop(DesktopCalls):
    """A session of its own, with an empty HOME. Both go when it is closed."""

    def __init__(
        self,
        *,
        width: int | None = None,
        height: int | None = None,
        scale: float | None = None,
        locale: str | None = None,
        dark: bool | None = None,
        from_: str | None = None,
        profile: str | None = None,
        test_id_attribute: str | None = None,
        watch: bool = False,
        trace: StrPath | None = None,
        name: str | None = None,
        flags: Sequence[str] = (),
    ) -> None:
        """It starts with a copy of the profile `from_`, and keeps its HOME as `profile`.

        `name` is the title of its trace. `flags` are those of the command line, such as `--offline`.
        """
        own = [*(["--watch"] if watch else []), *(["--trace", os.fspath(trace)] if trace else [])]
        super().__init__(Connection([*own, *flags]), [])
        self.tools = Tools(self)
        screen = {"width": width, "height": height, "scale": scale, "locale": locale, "dark": dark}
        rest = {"from": from_, "profile": profile, "test_id_attribute": test_id_attribute, "name": name}
        try:
            started = self._call("start", **screen, **rest)
        except BaseException:
            self.close()
            raise
        self.home = Path(started["home"])
        self.trace = Path(started["trace"]) if started["trace"] else None
        self.baselines = Path("baselines")
        self.updates_baselines = False
        DESKTOPS[self._connection] = self
        self.env: dict[str, str] = started["env"]
        """The whole environment for a program that is to show its windows here."""

    def __enter__(self) -> Desktop:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        DESKTOPS.pop(self._connection, None)
        self._connection.close()

    def call(self, tool: str, /, **arguments: object) -> Any:
        """Any tool, by its name or its command's. Returns its data."""
        return self._call("tool", name=tool, arguments=arguments)

    def open(
        self,
        *command: StrPath,
        env: Mapping[str, str] | None = None,
        cwd: StrPath | None = None,
        restart: bool = False,
        timeout: float | None = None,
    ) -> App:
        app: App = self._call("open", command=command, env=env, cwd=cwd, restart=restart or None, timeout=timeout)
        return app

    def choose_file(self, *paths: StrPath, timeout: float | None = None) -> None:
        """Waits for an Open, Save or folder dialog, fills it in and accepts it."""
        self._call("choose_file", paths=paths, timeout=timeout)
