"""What Playwright's names mean outside a page: in GTK, Qt and Tk, and for windows and profiles."""

import re
from pathlib import Path

import pytest

from aquarium_desktop import Desktop, errors, expect

APPS = Path(__file__).parents[1] / "apps"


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
    assert form.pixels.get_by_text("Nowhere").is_hidden()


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
