"""The pytest plugin: the fixture `desktop`, and what a failed test leaves behind.

Every pytest run in the environment loads it. So until a test takes the fixture, it uses only what old releases of
pytest have, and takes no name that another plugin may want.
"""

from __future__ import annotations

import contextlib
import re
import shutil
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from ._desktop import Desktop
from ._error import AquariumError
from ._program import SECRETS, masked, run

SHORT_OPTIONS = ("--watch", "--update-snapshots", "--traces")
# By the ids of the tests that are running.
DESKTOPS: dict[str, Desktop] = {}
FAILED: set[str] = set()


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("aquarium", "Aquarium (aquarium- may be left out, unless that option is taken)").addoption
    add("--aquarium-watch", action="store_true", help="show each test's desktop in a viewer")
    add("--aquarium-update-snapshots", action="store_true", help="write baselines in place of comparing with them")
    add("--aquarium-traces", default="aquarium-traces", metavar="DIR", help="where failed tests leave their traces")


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(parser: pytest.Parser, args: list[str]) -> Generator[None, Any, None]:
    yield
    if short := [word for word in args if word.split("=")[0] in SHORT_OPTIONS]:
        unclaimed = set(short) & set(parser.parse_known_and_unknown_args(args)[1])
        args[:] = [f"--aquarium{word[1:]}" if word in unclaimed else word for word in args]


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "desktop(**options): the arguments of the test's Desktop, such as width")


def kept_trace(item: pytest.Item) -> Path:
    traces: str = item.config.getoption("--aquarium-traces")
    return item.config.invocation_params.dir / traces / re.sub(r"[^\w.-]+", "-", item.nodeid).strip("-")[-200:]


@pytest.fixture
def desktop(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Desktop]:
    """A session and a HOME of the test's own."""
    __tracebackhide__ = True
    item = request.node
    options = {"watch": request.config.getoption("--aquarium-watch"), "name": item.nodeid}
    for marker in reversed([*item.iter_markers("desktop")]):
        options |= marker.kwargs
    with Desktop(**options, trace=tmp_path_factory.mktemp("trace")) as session:
        session.baselines = request.path.parent / "baselines" / request.path.stem
        session.updates_baselines = request.config.getoption("--aquarium-update-snapshots")
        DESKTOPS[item.nodeid] = session
        yield session
        del DESKTOPS[item.nodeid]
    assert session.trace
    shutil.rmtree(kept_trace(item), ignore_errors=True)
    if item.nodeid not in FAILED:
        shutil.rmtree(session.trace)
        return
    FAILED.remove(item.nodeid)
    kept_trace(item).parent.mkdir(parents=True, exist_ok=True)
    run("trace", "report", shutil.copytree(session.trace, kept_trace(item)))


def fail_for_faults(session: Desktop, call: pytest.CallInfo[None]) -> None:
    """A crash is the cause of whatever else went wrong, which pytest then shows as its context."""
    try:
        with contextlib.suppress(AquariumError):
            if faults := session._call("faults"):
                raise pytest.fail.Exception(faults, pytrace=False) from call.excinfo and call.excinfo.value
    except pytest.fail.Exception:
        call.excinfo = pytest.ExceptionInfo.from_current()


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
    session = DESKTOPS.get(item.nodeid)
    if session and call.when == "call":
        fail_for_faults(session, call)
    outcome = yield
    if outcome.excinfo:
        return
    report: pytest.TestReport = outcome.get_result()
    if session and report.failed:
        FAILED.add(item.nodeid)
        with contextlib.suppress(AquariumError):
            report.sections += [(title, text) for title, text in session._call("how_things_stand")]
        report.sections.append(("Trace", str(kept_trace(item) / "report.html")))
    if SECRETS:
        mask_secrets(report, item.config)


def mask_secrets(report: pytest.TestReport, config: pytest.Config) -> None:
    """A traceback shows source lines and arguments, and a test may print what it reads."""
    if report.longrepr or report.sections:
        data = config.hook.pytest_report_to_serializable(config=config, report=report)
        data |= masked({name: data[name] for name in ("longrepr", "sections")})
        clean = config.hook.pytest_report_from_serializable(config=config, data=data)
        report.longrepr = tuple(clean.longrepr) if isinstance(clean.longrepr, list) else clean.longrepr
        report.sections = [(name, text) for name, text in clean.sections]
