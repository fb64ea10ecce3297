"""The Python package and its plugin, against forms that log what they get."""

import json
import os
import re
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from aquarium_desktop import Desktop, errors, expect

pytest_plugins = ["pytester"]
APPS = Path(__file__).parents[1] / "apps"
OPEN_FORM = f"desktop.open('/usr/bin/python3', '{APPS}/gtk3_form.py', env={{'FORM_LOG': '/dev/stdout'}})"


def open_form(desktop, name="gtk3_form.py", **env):
    return desktop.open("/usr/bin/python3", APPS / name, env={"FORM_LOG": "/dev/stdout", **env})


def run_test(pytester, body, *flags):
    source = "import os\nfrom aquarium_desktop import expect\ndef test_it(desktop):\n"
    pytester.makepyfile(test_inner=source + "".join(f"    {line}\n" for line in [f"form = {OPEN_FORM}", *body]))
    return pytester.runpytest_subprocess("-p", "aquarium_desktop.plugin", *flags)


def test_locators_are_lazy_strict_and_within_their_app(desktop):
    absent = desktop.get_by_role("button", name="Nowhere")
    first, second = open_form(desktop, FORM_TITLE="First"), open_form(desktop, "qt_form.py")
    first.get_by_label("Name").fill('say "8"')
    first.get_by_role("checkbox").check()
    assert '["name", "say \\"8\\""]' in first.output and "subscribe" not in second.output
    expect(second.get_by_role("checkbox")).not_to_be_checked()
    expect(first.get_by_label("Name")).to_contain_text('y "8')
    expect(desktop).to_have_output('["subscribe", true]')
    assert first.get_by_role("button", name=re.compile(r"^row \d+$", re.IGNORECASE)).count() == 60
    with pytest.raises(errors.AmbiguousTargetError):
        first.get_by_text("Row 1").click()
    with pytest.raises(errors.ElementNotFoundError) as refused:
        absent.click(timeout=100)
    assert refused.value.delivery == "not_delivered"
    with pytest.raises(AssertionError, match=r'to_have_value\("8".* it is "say \\"8\\""'):
        expect(first.get_by_label("Name")).to_have_value("8", timeout=100)
    with pytest.raises(AssertionError, match="nothing matches"):
        expect(absent).not_to_have_text("8", timeout=100)
    first.close(force=True)


def test_an_app_is_looked_at_in_all_its_windows_and_only_while_it_runs(desktop):
    first = desktop.open("/usr/bin/python3", APPS / "gtk3_scenes.py", "two_windows")
    second = open_form(desktop, "qt_form.py")
    for locator in [first.get_by_text("Disk full"), first.get_by_label("Sum")]:
        expect(locator).to_be_visible()
        with pytest.raises(AssertionError, match="it is visible"):
            expect(locator).not_to_be_visible(timeout=100)
    assert sorted(label.inner_text() for label in first.get_by_role("label").all()) == ["Disk full", "Other", "Scene"]
    expect(second.get_by_text("Disk full")).not_to_be_visible()
    first.close(force=True)
    with pytest.raises(AssertionError, match="has no window"):
        expect(first.get_by_text("Disk full")).to_be_hidden(timeout=100)


def test_the_wrong_kind_of_element_is_refused(desktop):
    form = open_form(desktop)
    name, box, colour = (form.get_by_label(label) for label in ["Name", "Subscribe", "Colour"])
    for wrong in [name.check, lambda: name.select_option("Red"), lambda: box.fill("true"), lambda: colour.fill("Blue")]:
        with pytest.raises(errors.ActionNotSupportedError):
            wrong()
    for senseless in [name.is_checked, expect(name).not_to_be_checked]:
        with pytest.raises(errors.InvalidArgsError):
            senseless()
    with pytest.raises(errors.ActionNotSupportedError, match="password"):
        form.get_by_label("Password").input_value()
    assert not re.search('"(name|subscribe|colour)"', form.output) and not box.is_checked()
    colour.select_option("Blue")
    name.fill("a\N{NO-BREAK SPACE}b")
    assert '["colour", "Blue"]' in form.output and name.is_enabled()
    with pytest.raises(AssertionError):
        expect(name).not_to_contain_text("a b", timeout=100)


def test_a_failure_shows_the_tree_and_the_output_and_keeps_a_report(pytester):
    body = ["form.get_by_label('Greet').click()", "expect(form.get_by_label('Name')).to_have_value('x', timeout=9)"]
    result = run_test(pytester, body)
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*Output of*", '*"click", "Greet"*', "*Tree of*", '*- checkbox "Subscribe"'])
    report = (pytester.path / "aquarium-traces/test_inner.py-test_it/report.html").read_text()
    data = json.loads(re.search(r'type="application/json">(.*)</script>', report)[1])
    assert data["name"] == "test_inner.py::test_it"
    assert [row["place"] for row in data["rows"] if row.get("outcome") == "TIMEOUT"] == ["test_inner.py:6"]


def test_a_crash_fails_a_test_that_would_have_passed(pytester):
    result = run_test(pytester, ["os.kill(form.pid, 11)", "desktop.call('wait', window='Form', state='gone')"])
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*crash: python3 was ended by signal 11"])


def test_a_fault_in_any_process_fails_a_test_unless_it_is_expected(pytester):
    start = json.loads(os.environ["NPM_START"])
    faults = ["Segfault", "Renderer", "Exception", "Status"]
    pytester.makepyfile(f"""
        import pytest

        @pytest.mark.parametrize("fault", {faults})
        def test_electron(desktop, fault):
            desktop.open(*{start})
            try:
                desktop.tools.menu(path="Faults > " + fault)
            except Exception:
                assert fault == "Segfault"

        @pytest.mark.parametrize("is_expected", [False, True])
        def test_gtk(desktop, is_expected):
            desktop.open("/usr/bin/python3", "{APPS}/gtk3_planted.py").get_by_text("Throw").click()
            if is_expected:
                assert [it["problem"] for it in desktop.problems()] == ["exception"]
    """)
    result = pytester.runpytest_subprocess("-p", "aquarium_desktop.plugin")
    result.assert_outcomes(failed=5, passed=1)
    result.stdout.fnmatch_lines(
        ["*crash: *", "*crash: *", "*exception: *planted*", "*failure: *status 1", "*KeyError*"]
    )


def test_baselines_are_made_only_when_asked_for_and_then_compared(pytester):
    body = ["expect(form).to_match_aria_snapshot(name='form.txt', timeout=1)"]
    body += ["expect(form.get_by_label('Greet')).to_have_screenshot('greet.png', timeout=1)"]
    run_test(pytester, body).stdout.fnmatch_lines(["*no baseline*form.txt", "*-update-snapshots*"])
    run_test(pytester, body, "--update-snapshots").assert_outcomes(passed=1)
    run_test(pytester, body).assert_outcomes(passed=1)
    assert not any((pytester.path / "aquarium-traces").iterdir())
    changed = run_test(pytester, ["form.get_by_label('Name').fill('Ada')", *body])
    changed.stdout.fnmatch_lines(['*+*- textbox "Name" = "Ada"'])
    run_test(pytester, ["form.get_by_label('Greet').hover()", *body]).stdout.fnmatch_lines(["*pixels differ*"])


def test_an_exported_trace_runs_as_a_test(pytester):
    with Desktop(trace=pytester.path / "traces", width=1000) as desktop:
        open_form(desktop).get_by_label("Password").fill("hunter2")
        expect(desktop).to_have_output("password")
    export = ["trace", "export", "traces", "--format", "pytest", "-o", "test_task.py"]
    subprocess.run([os.environ["AQUARIUM_PROGRAM"], *export], check=True)
    exported = (pytester.path / "test_task.py").read_text()
    assert "hunter2" not in exported and "width=1000" in exported
    (pytester.path / "test_task.py").write_text(exported + "    desktop.tools.wait(output='other')\n")
    pytester._monkeypatch.setenv("AQUARIUM_SECRET_1", "other")
    pytester.runpytest_subprocess("-p", "aquarium_desktop.plugin").assert_outcomes(passed=1)


def test_a_killed_test_leaves_no_app_and_no_home():
    code = f"""from aquarium_desktop import Desktop
desktop = Desktop()
print({OPEN_FORM}.pid, desktop._connection._process.pid, desktop.home, flush=True)
desktop.call('wait', text='never', timeout_ms=50000)"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True) as test:
        *pids, home = test.stdout.readline().split()
        handles = [os.pidfd_open(int(pid)) for pid in pids]
        test.send_signal(signal.SIGKILL)
    assert all(select.select([handle], [], [], 20)[0] for handle in handles)
    assert not Path(home).exists()


def test_a_secret_is_in_no_report(pytester):
    body = [
        "form.get_by_label('Name').fill('hunter2-Zq81', secret=True)",
        "print('typed hunter2-Zq81')",
        "assert 'hunter2-Zq81' == form.output",
    ]
    printed = run_test(pytester, body, "--junitxml=junit.xml", "--showlocals").stdout.str()
    kept = [pytester.path / "junit.xml", *pytester.path.glob("aquarium-traces/*/*.*")]
    assert "1 failed" in printed and "typed ‹secret›" in printed and '["name", "‹secret›"]' in printed
    assert len(kept) > 2 and not any("hunt" in text for text in [printed, *(it.read_text() for it in kept)])


def test_a_relative_path_is_that_of_the_moment(desktop, tmp_path, monkeypatch):
    (tmp_path / "notes.txt").write_text("the right one")
    monkeypatch.chdir(tmp_path)
    expect(desktop.open("mousepad", "notes.txt").get_by_role("textbox")).to_have_value("the right one")


def test_a_traceback_starts_and_ends_in_the_test(pytester):
    printed = run_test(pytester, ["form.get_by_text('Nowhere').click(timeout=1)"]).stdout.str()
    assert 'nothing matches get_by_text("Nowhere")' in printed and "test_inner.py:5" in printed
    assert not re.search(r"aquarium_desktop/\w+\.py", printed)


@pytest.mark.parametrize("is_old", [False, True])
def test_a_run_that_does_not_use_it_is_left_alone(pytester, monkeypatch, is_old):
    if is_old:
        monkeypatch.setenv("PYTHONPATH", f"{APPS.parents[1]}/target/old-pytest:{os.environ['PYTHONPATH']}")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    pytester.makepyfile(other="def pytest_addoption(parser): parser.addoption('--update-snapshots', default='no')")
    pytester.makeconftest("def pytest_addoption(parser): parser.addoption('--watch', action='store_true')")
    pytester.makepyfile(f"""
        import pytest

        def test_theirs(pytestconfig):
            assert pytest.__version__.startswith("7.2") == {is_old}
            assert pytestconfig.option.update_snapshots == "all" and pytestconfig.option.watch
            assert not pytestconfig.option.aquarium_update_snapshots and not pytestconfig.option.aquarium_watch

        def test_ours(desktop):
            assert desktop.windows()
    """)
    flags = ["--update-snapshots=all", "--watch", "--traces=kept"]
    pytester.runpytest_subprocess("-p", "aquarium_desktop.plugin", "-p", "other", *flags).assert_outcomes(1, failed=1)
    assert len([*pytester.path.glob("kept/*/report.html")]) == 1
