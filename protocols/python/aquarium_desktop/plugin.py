"""The pytest plugin: the fixture `desktop`, and what a failed test leaves behind."""

import json
import re
import shutil
from collections.abc import Generator, Iterator
from pathlib import Path

import pytest

from ._desktop import Desktop
from ._error import AquariumError
from ._program import SECRETS, masked, run

DESKTOP = pytest.StashKey[Desktop]()
HAS_FAILED = pytest.StashKey[bool]()
SHOWN_OUTPUT_LINES = 30


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("aquarium")
    group.addoption("--watch", action="store_true", help="show each test's desktop in a viewer")
    group.addoption("--update-snapshots", action="store_true", help="write baselines in place of comparing with them")
    group.addoption("--traces", default="aquarium-traces", metavar="DIR", help="where failed tests leave their traces")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "desktop(**options): the arguments of the test's Desktop, such as width")


def kept_trace(item: pytest.Item) -> Path:
    traces: str = item.config.getoption("--traces")
    return item.config.invocation_params.dir / traces / re.sub(r"[^\w.-]+", "-", item.nodeid).strip("-")[-200:]


@pytest.fixture
def desktop(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Desktop]:
    """A session and a HOME of the test's own."""
    item, marker = request.node, request.node.get_closest_marker("desktop")
    options = {"watch": request.config.getoption("--watch"), **(marker.kwargs if marker else {})}
    with Desktop(**options, trace=tmp_path_factory.mktemp("trace")) as session:
        session.baselines = request.path.parent / "baselines" / request.path.stem
        session.updates_baselines = request.config.getoption("--update-snapshots")
        item.stash[DESKTOP] = session
        yield session
        del item.stash[DESKTOP]
    assert session.trace
    shutil.rmtree(kept_trace(item), ignore_errors=True)
    if not item.stash.get(HAS_FAILED, False):
        shutil.rmtree(session.trace)
        return
    kept_trace(item).parent.mkdir(parents=True, exist_ok=True)
    kept = Path(shutil.copytree(session.trace, kept_trace(item)))
    (kept / "origin.json").write_text(json.dumps({"version": 1, "name": item.nodeid, "steps": session.calls}))
    run("trace", "report", kept)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Iterator[None]:
    __tracebackhide__ = True
    try:
        return (yield)
    finally:
        # A crash is the cause of whatever else went wrong, which pytest then shows as its context.
        if faults := faults_in(item):
            hint = "If that is meant to happen, call desktop.problems() after it."
            pytest.fail("\n".join(["An app went wrong:", *faults, hint]), pytrace=False)


def faults_in(item: pytest.Item) -> list[str]:
    try:
        problems = item.stash[DESKTOP].problems()
    except (KeyError, AquariumError):
        return []
    return [f"  {line['problem']}: {line['text']}" for line in problems if line["problem"] != "warning"]


def how_things_stand(session: Desktop) -> Iterator[tuple[str, str]]:
    try:
        for app in session.apps():
            if lines := app["output"].strip().splitlines()[-SHOWN_OUTPUT_LINES:]:
                yield f"Output of {' '.join(app['command'])}", "\n".join(lines)
        yield "Tree of the focused window", session.aria_snapshot()
    except AquariumError as error:
        yield "Tree of the focused window", f"It cannot be read: {error.message}"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.failed and DESKTOP in item.stash:
        item.stash[HAS_FAILED] = True
        report.sections += [*how_things_stand(item.stash[DESKTOP]), ("Trace", str(kept_trace(item) / "report.html"))]
    return without_secrets(report, item.config) if SECRETS else report


def without_secrets(report: pytest.TestReport, config: pytest.Config) -> pytest.TestReport:
    """A traceback shows source lines and arguments, and a test may print what it reads."""
    if report.longrepr or report.sections:
        data = config.hook.pytest_report_to_serializable(config=config, report=report)
        data |= masked({name: data[name] for name in ("longrepr", "sections")})
        clean = config.hook.pytest_report_from_serializable(config=config, data=data)
        report.longrepr = tuple(clean.longrepr) if isinstance(clean.longrepr, list) else clean.longrepr
        report.sections = [(name, text) for name, text in clean.sections]
    return report
