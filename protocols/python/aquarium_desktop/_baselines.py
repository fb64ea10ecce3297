"""Comparing a tree or a picture with the one that was kept."""

import difflib
import math
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from . import errors
from ._desktop import Desktop
from ._generated_objects import Scope
from ._program import run

__tracebackhide__ = True
DEFAULT_TIMEOUT = 5000


def wait_until_still(desktop: Desktop) -> None:
    try:
        desktop.tools.wait(idle=True, timeout_ms=1000)
    except errors.TimedOutError:
        pass


def compare(
    desktop: Desktop,
    name: str,
    take: Callable[[], bytes],
    difference: Callable[[Path, bytes], str | None],
    timeout: float | None,
) -> None:
    """Tries again until there is no difference, or the time is up."""
    baseline = desktop.baselines / name
    if desktop.updates_baselines:
        wait_until_still(desktop)
        baseline.parent.mkdir(parents=True, exist_ok=True)
        baseline.write_bytes(take())
        return
    if not baseline.exists():
        raise AssertionError(
            f"there is no baseline {baseline}\nRun pytest with --aquarium-update-snapshots to make it."
        )
    end = time.monotonic() + (DEFAULT_TIMEOUT if timeout is None else timeout or math.inf) / 1000
    while found := difference(baseline, take()):
        if time.monotonic() >= end:
            raise AssertionError(f"{found}\nIf that is right, run pytest with --aquarium-update-snapshots.")
        wait_until_still(desktop)


def tree_difference(baseline: Path, actual: bytes) -> str | None:
    expected = baseline.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    lines = difflib.unified_diff(expected, actual.decode().splitlines(), str(baseline), "actual", lineterm="")
    return "\n".join(lines) or None


def compare_tree(desktop: Desktop, scope: Scope, timeout: float | None, name: str) -> None:
    compare(desktop, name, lambda: scope.aria_snapshot().encode(), tree_difference, timeout)


def compare_picture(desktop: Desktop, scope: Scope, timeout: float | None, name: str, flags: list[str]) -> None:
    def difference(baseline: Path, actual: bytes) -> str | None:
        with tempfile.NamedTemporaryFile(suffix=".png") as file:
            Path(file.name).write_bytes(actual)
            try:
                run("compare", baseline, file.name, *flags)
            except errors.ActionFailedError as differs:
                kept = (desktop.trace or Path(tempfile.mkdtemp(prefix="aquarium-"))) / f"actual-{baseline.name}"
                kept.write_bytes(actual)
                return f"{baseline} and {kept}: {differs.message}"
        return None

    compare(desktop, name, scope.screenshot, difference, timeout)
