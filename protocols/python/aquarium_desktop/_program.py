"""The `aquarium` program, and a process of it that answers calls."""

import contextlib
import itertools
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from types import FrameType
from typing import Any

from . import errors
from ._error import AquariumError

__tracebackhide__ = True
PACKAGE = str(Path(__file__).parent) + os.sep
BUNDLED = Path(__file__).with_name("bin") / "aquarium"
# Those that this process has typed or set.
SECRETS: set[str] = set()


def find() -> str:
    found = os.environ.get("AQUARIUM_PROGRAM") or (str(BUNDLED) if BUNDLED.exists() else shutil.which("aquarium"))
    if not found or not shutil.which(found):
        hint = "Install the wheel that holds it, put it on PATH, or name it in AQUARIUM_PROGRAM."
        raise errors.MissingDependencyError(f"the program {found or 'aquarium'} is not installed", hint)
    return found


def main() -> None:
    os.execv(BUNDLED, ["aquarium", *sys.argv[1:]])


def unwrap(envelope: dict[str, Any] | None) -> Any:
    if not envelope:
        raise errors.InternalError("aquarium ended without an answer", "`aquarium doctor` tries its dependencies.")
    if envelope["ok"]:
        return envelope["data"]
    error = envelope["error"]
    kind = next((it for it in AquariumError.__subclasses__() if it.code == error["code"]), AquariumError)
    raise kind(error["message"], error["suggestion"], error["details"], error["disposition"]["delivery"])


def run(*arguments: str | Path, given: str | None = None) -> Any:
    """For a command that needs no session."""
    command = [find(), "--output", "json", *arguments]
    printed = subprocess.run(command, input=given, stdout=subprocess.PIPE, encoding="utf-8").stdout
    return unwrap(json.loads(printed or "null"))


def secrets_in(arguments: object) -> Iterator[str]:
    """A batch has them in its steps."""
    if isinstance(arguments, dict):
        if arguments.get("secret"):
            yield from (str(arguments[name]) for name in ("text", "value") if name in arguments)
        arguments = list(arguments.values())
    for part in arguments if isinstance(arguments, list | tuple) else ():
        yield from secrets_in(part)


def masked(value: Any) -> Any:
    """Any JSON, without the secrets in its texts."""
    # JSON has no way to carry half of a surrogate pair.
    given = json.dumps({"secrets": [*SECRETS], "value": value}, ensure_ascii=False, default=str)
    return run("mask", given=given.encode(errors="replace").decode())


def working_directory() -> str | None:
    try:
        return os.getcwdb().decode()
    except (OSError, UnicodeDecodeError):
        return None


def place_of_call() -> str:
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code.co_filename.startswith(PACKAGE):
        frame = frame.f_back
    return f"{os.path.relpath(frame.f_code.co_filename)}:{frame.f_lineno}" if frame else ""


class Connection:
    """Its session ends when its standard input does, and so with this process, however that ends."""

    def __init__(self, flags: Sequence[str]) -> None:
        command = [find(), "--output", "json", "client", *flags]
        # A terminal's Ctrl+C is for the test, which then closes this in order.
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8", start_new_session=True
        )
        self._ids = itertools.count(1)

    def call(self, on: Sequence[object], method: dict[str, object], encode: Callable[[Any], object]) -> Any:
        assert self._process.stdin and self._process.stdout
        if self._process.stdin.closed:
            raise errors.SessionNotFoundError("this desktop has been closed", "Make another.")
        number = next(self._ids)
        request = {"id": number, "on": on, "method": method, "place": place_of_call(), "directory": working_directory()}
        SECRETS.update(secrets_in(method))
        # A program that has ended has said why.
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.write(json.dumps(request, default=encode, allow_nan=False) + "\n")
            self._process.stdin.flush()
        # An interrupted call's answer may come first.
        envelopes = map(json.loads, self._process.stdout)
        return unwrap(next((it for it in envelopes if it.get("id", number) == number), None))

    def close(self) -> None:
        if self._process.stdin and not self._process.stdin.closed:
            self._process.communicate()
