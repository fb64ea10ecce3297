"""What Playwright's names mean outside a page: in GTK, Qt and Tk, and for windows and profiles."""

import re
import subprocess
from pathlib import Path

import pytest

from aquarium_desktop import Desktop, errors, expect

APPS = Path(__file__).parents[1] / "apps"
SHEET = """<?xml version="1.0"?>
<office:document xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"
  xmlns:table="urn:oasis:names:tc:opendocument:xmlns:table:1.0"
  xmlns:text="urn:oasis:names:tc:opendocument:xmlns:text:1.0"
  office:mimetype="application/vnd.oasis.opendocument.spreadsheet"><office:body><office:spreadsheet><table:table>
<table:table-row table:number-rows-repeated="500"><table:table-cell/></table:table-row>
<table:table-row><table:table-cell><text:p>Overdue invoice</text:p></table:table-cell></table:table-row>
</table:table></office:spreadsheet></office:body></office:document>"""
QUICK_TABS = """
from PyQt6 import QtGui, QtQml
app, engine = QtGui.QGuiApplication([]), QtQml.QQmlApplicationEngine()
engine.loadData(b'''import QtQuick.Controls; ApplicationWindow { visible: true; width: 300; height: 100
    title: bar.currentIndex
    header: TabBar { id: bar; TabButton { text: "One" } TabButton { text: "Two" } } }''')
app.exec()"""
GTK4_TOGGLE = """
import gi; gi.require_version("Gtk", "4.0")
from gi.repository import GLib, Gtk
window = Gtk.Window(title="False", child=Gtk.ToggleButton(label="Bold"))
window.get_child().connect("toggled", lambda it: window.set_title(str(it.get_active())))
window.present(); GLib.MainLoop().run()"""


def open_app(desktop, name, *arguments):
    return desktop.open("/usr/bin/python3", APPS / name, *arguments, env={"FORM_LOG": "/dev/stdout"})


@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4", "qt"])
def test_words_match_in_part_and_in_any_case(desktop, toolkit):
    form = open_app(desktop, f"{toolkit}_form.py")
    for locator in [form.get_by_text("subscr"), form.get_by_role("button", name="GREE"), form.get_by_label("colo")]:
        with pytest.raises(AssertionError, match="it is visible"):
            expect(locator).to_be_hidden(timeout=1)
    assert not form.get_by_text("greet", exact=True).is_visible()
    rows = form.get_by_role("button", name="Row 5")
    expect(rows).to_have_text(["Row 5", *(f"Row 5{digit}" for digit in range(10))])
    with pytest.raises(errors.AmbiguousTargetError, match="`exact`"):
        rows.click()
    assert rows.filter(has_not_text=re.compile("[0-46-9]")).all_inner_texts() == ["Row 5", "Row 55"]
    expect(rows.last).not_to_be_in_viewport()
    rows.last.click()
    expect(rows.nth(-1)).to_be_in_viewport()
    assert re.findall(r'"(Row \d+)"', form.output) == ["Row 59"]
    form.get_by_label("name").fill("typed words")
    expect(form.get_by_text("typed words")).to_be_hidden()
    with pytest.raises(errors.ActionNotSupportedError, match="levels"):
        form.get_by_role("heading", level=1).count()


def test_drawn_words_are_found_and_their_absence_is_not_known(desktop):
    form = open_app(desktop, "tk_form.py")
    form.get_by_text("DELETE").click()
    expect(desktop).to_have_output("deleted")
    with pytest.raises(AssertionError, match="no accessibility tree"):
        expect(form.get_by_text("Nowhere")).to_be_hidden(timeout=1)
    with pytest.raises(AssertionError, match="no accessibility tree"):
        expect(form.get_by_text("DELETE")).not_to_have_text("Deleted", timeout=1)
    assert form.pixels.get_by_text("Nowhere").is_hidden()


@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4", "qt"])
def test_an_index_in_a_long_list_is_right_or_refused(desktop, toolkit):
    app = open_app(desktop, f"{toolkit}_scenes.py", "far_list")
    rows = app.get_by_text("Row")
    rows.nth(2).click()
    expect(desktop).to_have_output('"Row 3"')
    with pytest.raises(errors.ElementNotFoundError, match="cannot be known"):
        rows.last.click(timeout=1)
    app.get_by_text("Row 9000").first.click()
    expect(app.get_by_text("Row 9000").first).to_be_in_viewport()
    for attempt in [rows.first.click, rows.first.inner_text, rows.last.inner_text]:
        with pytest.raises(errors.AquariumError, match="cannot be known"):
            attempt(timeout=1)
    assert re.findall(r'"(Row \d+)"', app.output) == ["Row 3", "Row 9000"]


def test_a_tab_has_its_label_and_is_selected(desktop):
    qt = open_app(desktop, "qt_scenes.py", "preferences")
    qt.get_by_text("Preferences").click()
    gtk = desktop.open("mousepad", "--preferences")
    for app, name, inside in [(gtk, "Editor", "Tab width"), (qt, "Account", "Email address")]:
        app.get_by_role("tab", name=name).click()
        expect(app.get_by_label(inside)).to_be_visible()
        expect(app.get_by_role("tab", selected=True)).to_have_text(name)


def test_a_state_holds_whatever_its_toolkit_calls_it(desktop):
    quick = desktop.open("/usr/bin/python3", "-c", QUICK_TABS, env={"PYTHONPATH": APPS / "../../target/pyqt"})
    quick.get_by_text("Two").click()
    expect(quick).to_have_title("1")
    expect(quick.get_by_role("tab", selected=True)).to_have_text("Two")
    gtk = desktop.open("/usr/bin/python3", "-c", GTK4_TOGGLE)
    gtk.get_by_role("button", name="Bold", pressed=False).click()
    expect(gtk).to_have_title("True")
    expect(gtk.get_by_role("button", pressed=True)).to_have_text("Bold")


def test_what_stays_open_or_holds_a_secret_is_not_called_gone(desktop):
    editor = desktop.open("mousepad")
    main = editor.first_window()
    editor.get_by_role("textbox").fill("hunter2-Zq81", secret=True)
    editor.type("\nPlain line")
    with pytest.raises(AssertionError, match="holds a secret"):
        expect(editor.get_by_text("Plain line")).to_be_hidden(timeout=1)
    for closing in [main, editor]:
        with pytest.raises(errors.ActionFailedError, match="still open"):
            closing.close()
        editor.get_by_role("button", name="Cancel").click()
    main.close(run_before_unload=True)
    expect(editor.get_by_role("button", name="Cancel")).to_be_visible()


def test_a_drag_goes_to_another_app(desktop):
    first, second = [open_app(desktop, "gtk3_scenes.py", "drop_zone") for _ in range(2)]
    for app, x in [(first, 20), (second, 640)]:
        desktop.tools.window(window=f"app:{app.pid}", action="move", x=x, y=50)
    second.get_by_text("Card").drag_to(first.get_by_text("Zone"))
    expect(desktop).to_have_output('"drop"')
    assert '"drop"' in first.output and '"drop"' not in second.output


def test_words_in_a_far_cell_are_not_taken_to_be_absent(desktop, tmp_path):
    (tmp_path / "far.fods").write_text(SHEET)
    calc = desktop.open("soffice", "--calc", "--norestore", tmp_path / "far.fods", timeout=60_000)
    expect(calc.get_by_role("cell", name="A1", exact=True)).to_be_visible(timeout=30_000)
    with pytest.raises(AssertionError, match="only the rows near"):
        expect(calc.get_by_text("overdue")).to_be_hidden(timeout=1)


def test_a_locator_keeps_to_its_app(desktop):
    gtk = open_app(desktop, "gtk3_form.py")
    # As Playwright's `_electron.launch` starts one.
    with subprocess.Popen(["/usr/bin/python3", APPS / "gtk3_splash.py"], env=desktop.env) as other:
        expect(desktop.get_by_text("Go on")).to_be_visible(timeout=30_000)
        assert gtk.get_by_text("Go on").count() == 0
        other.kill()
    qt = open_app(desktop, "qt_form.py")
    greet = desktop.get_by_role("button", name="Greet")
    assert [it.element()["window"]["pid"] for it in greet.all()] == [qt.pid, gtk.pid]
    with pytest.raises(errors.InvalidArgsError, match="different places"):
        gtk.get_by_text("Nowhere").or_(qt.get_by_text("Greet")).count()
    window = gtk.first_window()
    assert window.get_by_role("button").and_(gtk.get_by_text("Greet")).count() == 1


def test_no_error_repeats_a_secret_and_no_negation_holds_by_a_slip(desktop):
    field = open_app(desktop, "gtk3_form.py").get_by_label("Name")
    field.fill("hunter2-Zq81", secret=True)
    with pytest.raises(AssertionError) as unmet:
        expect(desktop.get_by_text("hunter2-Zq81")).to_be_visible(timeout=1)
    assert "‹secret›" in str(unmet.value) and "hunter2" not in str(unmet.value)
    for slip in [lambda it: it.not_to_have_count(None), lambda it: it.not_to_have_role("chekbox")]:
        with pytest.raises(errors.InvalidArgsError):
            slip(expect(field))


def test_a_title_is_that_of_the_window_after_a_splash_screen(desktop):
    app = open_app(desktop, "gtk3_splash.py")
    splash = app.first_window()
    splash.get_by_role("button", name="Go on").click()
    expect(app).to_have_title("Main window")
    expect(app).not_to_have_title("Splash")
    main = app.window("main")
    assert splash.is_closed() and [it.title() for it in app.windows()] == [app.title()] == ["Main window"]
    main.get_by_placeholder("type a").fill("word")
    expect(desktop).to_have_output("word")
    box, bounds = main.get_by_role("textbox").bounding_box(), main.get_by_role("textbox").element()
    assert box["x"] + bounds["window"]["bounds"]["x"] == bounds["bounds"]["x"] and box["width"] == 240
    with pytest.raises(errors.TimedOutError, match="Main window"):
        app.window("main", exact=True, timeout=1)
    main.close()
    assert main.is_closed()


def test_a_page_s_test_ids_are_its_ids_only_if_that_is_said():
    command = ["firefox-esr", "--offline", "--kiosk", APPS / "pages/locators.html"]
    with Desktop(test_id_attribute="id") as desktop:
        page = desktop.open(*command)
        expect(page.get_by_test_id("title")).to_have_text("Orders", timeout=30_000)
        assert page.get_by_role("listitem").all_inner_texts() == ["Apple", "Banana ripe", "Cherry"]
        assert page.get_by_placeholder("search orders").count() == page.get_by_label("Last name").count() == 1
        # Firefox does not tell the b around it.
        with pytest.raises(AssertionError, match="cannot be known"):
            expect(page.get_by_text("world", exact=True)).to_be_hidden(timeout=1)


def test_a_default_timeout_holds_until_a_call_has_its_own(desktop):
    absent = open_app(desktop, "gtk3_form.py").get_by_role("button", name="Nowhere")
    desktop.set_default_timeout(123)
    with pytest.raises(errors.ElementNotFoundError) as refused:
        absent.wait_for()
    assert "agent_" not in str(refused.value) and "aria_snapshot" in refused.value.suggestion
    with pytest.raises(errors.TimedOutError, match="after 123 ms"):
        desktop.get_by_text("Greet").wait_for(state="hidden")
    with pytest.raises(errors.TimedOutError, match="after 7 ms"):
        desktop.get_by_text("Greet").wait_for(state="hidden", timeout=7)
    with pytest.raises(errors.InvalidArgsError, match="0 for no limit"):
        absent.click(timeout=-1)
    with pytest.raises(errors.ActionNotSupportedError, match="DOM"):
        absent.evaluate("it => it.id")


def append_to_note(desktop, line):
    with pytest.raises(errors.ActionFailedError) as ended:
        desktop.open("sh", "-c", f"echo {line} >> ~/note; cat ~/note; exit 3")
    return ended.value.details["output"]


@pytest.fixture(scope="module")
def saved():
    with Desktop(profile="saved") as desktop:
        append_to_note(desktop, "saved")
        with pytest.raises(errors.AquariumError, match="saved"):
            Desktop(from_="saved")


@pytest.mark.desktop(from_="saved")
@pytest.mark.parametrize("line", ["one", "two"])
def test_each_test_starts_from_a_saved_profile(saved, desktop, line):
    assert append_to_note(desktop, line) == f"saved\n{line}\n"


def test_a_missing_profile_and_a_bad_flag_are_named():
    with pytest.raises(errors.AquariumError, match="there is no profile absent"):
        Desktop(flags=["--from", "absent"])
    with pytest.raises(errors.InvalidArgsError, match="--nonsense"):
        Desktop(flags=["--nonsense"])
