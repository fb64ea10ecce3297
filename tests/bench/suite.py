"""What the pytest plugin adds to a test."""

import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

from contenders import PROGRAM, REPO
from timing import Stopwatch

TESTS = """
import time, pytest
from aquarium_desktop import Desktop, expect

def work(desktop):
    editor = desktop.open("APP")
    editor.get_by_role("textbox").first.fill("Hello")
    expect(editor.get_by_role("textbox").first).to_have_value("Hello")

@pytest.fixture
def untraced():
    with Desktop() as desktop:
        yield desktop

@pytest.mark.parametrize("turn", range(ROUNDS))
def test_whole(desktop, turn):
    work(desktop)

@pytest.mark.parametrize("turn", range(ROUNDS))
def test_bare(untraced, turn, record_property):
    began = time.perf_counter()
    work(untraced)
    record_property("seconds", time.perf_counter() - began)
"""


def measure(env: dict[str, str], app: str, rounds: int) -> Stopwatch:
    watch, home = Stopwatch(), Path(env["HOME"])
    (home / "test_cost.py").write_text(TESTS.replace("ROUNDS", str(rounds)).replace("APP", app))
    command = [sys.executable, "-m", "pytest", "-p", "aquarium_desktop.plugin", "--junit-xml=times.xml"]
    package = {"AQUARIUM_PROGRAM": PROGRAM, "PYTHONPATH": str(REPO / "protocols/python")}
    subprocess.check_output(command, cwd=home, env=env | package)
    for test in ElementTree.parse(home / "times.xml").iter("testcase"):
        if (bare := test.find("properties/property")) is None:
            watch.samples["A test, with its session and its trace, ms"].append(float(test.attrib["time"]) * 1000)
        else:
            watch.samples["Its app's start and its steps alone, ms"].append(float(bare.attrib["value"]) * 1000)
    return watch
