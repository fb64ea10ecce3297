"""The web viewer and the report, with a real keyboard and a mouse."""

import json
import subprocess

from conftest import PROGRAM
from playwright.sync_api import expect


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def take_over_in_the_notes(site, page):
    site.open_form()
    site.view(page)
    button(page, "Take over").click()
    expect(page.locator("#state")).to_have_text("you have control")
    page.mouse.click(*site.place_of(page, "Notes"))


def press(keys):
    subprocess.run(["xdotool", "key", *keys.split()], check=True)


def test_dead_keys_an_input_method_and_the_clipboard(site, new_page):
    subprocess.run(["setxkbmap", "de"], check=True)
    page = new_page(permissions=["clipboard-read", "clipboard-write"])
    take_over_in_the_notes(site, page)
    # By key code: 21 and 49 are the dead ´ and ^, and AltGr+Q is @.
    press("54 38 41 21 26 65 49 32 108+24 29")
    site.notes_are("café ô@z")
    devtools = page.context.new_cdp_session(page)
    devtools.send("Input.imeSetComposition", {"text": "nihao", "selectionStart": 5, "selectionEnd": 5})
    devtools.send("Input.insertText", {"text": "你好"})
    site.notes_are("café ô@z你好")
    assert not any("nihao" in text or "´" in text for text in site.got("notes"))

    page.evaluate("navigator.clipboard.writeText('\\nfrom here')")
    press("ctrl+alt+v")
    site.notes_are("café ô@z你好\nfrom here")
    press("ctrl+a ctrl+x x")
    site.notes_are("x")
    press("ctrl+alt+c")
    expect(page.locator("#notice")).to_have_text("Copied to your clipboard")
    assert page.evaluate("navigator.clipboard.readText()") == "café ô@z你好\nfrom here"
    press("a")
    site.notes_are("xa")


def test_where_the_browser_keeps_its_clipboard_pasting_is_by_hand_and_going_back_frees_the_list(site, new_page):
    page = new_page()
    page.add_init_script("Object.defineProperty(navigator, 'clipboard', {})")
    page.goto(f"http://127.0.0.1:{site.port}/#key=first")
    take_over_in_the_notes(site, page)
    site.ok("wait", "Notes", "--state", "focused")
    page.keyboard.type("twice")
    page.keyboard.press("Control+a")
    page.keyboard.press("Control+c")
    page.keyboard.type("x")
    site.notes_are("x")
    button(page, "Copy out").click()
    expect(page.locator("#notice")).to_have_text("Copied to your clipboard")
    button(page, "Paste in").click()
    expect(page.get_by_role("dialog")).to_be_visible()
    press("ctrl+v")
    site.notes_are("xtwice")
    button(page, "Paste in").click()
    expect(page.get_by_role("dialog")).to_be_visible()
    page.go_back()
    page.get_by_role("link", name="work").click()
    expect(page.locator("#state")).to_have_text("you have control")


def test_no_answer_is_given_by_accident(site, new_page):
    site.open_form()
    site.view(page := new_page())
    steps = [{"tool": "click", "args": {"target": "Delete"}}, {"tool": "menu", "args": {"path": "File > Erase All"}}]
    button(page, "L4").click()
    batch = site.begin("batch", json.dumps(steps), "--intent", "tidy up")
    expect(page.locator("#question")).to_contain_text('click button "Delete"')
    expect(page.locator("#question")).to_contain_text("tidy up")
    button(page, "Cancel").click()
    expect(button(page, "Allow once")).to_be_enabled()
    outline, (x, y) = page.locator("#asked-about").bounding_box(), site.place_of(page, "Delete")
    assert abs(outline["x"] + outline["width"] / 2 - x) < 2 and abs(outline["y"] + outline["height"] / 2 - y) < 2
    button(page, "Allow once").click()
    expect(page.locator("#question")).to_contain_text("Erase All")
    page.mouse.down()
    page.mouse.up()
    button(page, "Refuse").click()
    assert site.end(batch)["error"]["details"]["reason"] == "declined"
    assert (site.got("click"), site.got("menu"), site.ok("status")["ceiling"]) == (["Delete"], [], "L3")

    button(page, "Pause").dblclick()
    button(page, "Take over").click()
    button(page, "Hand back").click()
    expect(page.locator("#state")).to_have_text("paused")
    assert site.ok("status")["mode"] == "paused"


def test_the_list_says_who_waits_and_notifies(site, new_page):
    site.open_form()
    page = new_page(permissions=["notifications"])
    page.add_init_script(
        "Notification = class extends Notification { constructor(a, b) { super(a, b); window.told = this } }"
    )
    page.goto(f"http://127.0.0.1:{site.port}/#key=first")
    expect(card := page.get_by_role("link", name="work")).to_contain_text("working")
    call = site.begin("click", "Delete")
    expect(card).to_contain_text("waiting for you")
    assert page.evaluate("[told.title, told.body.includes('Delete')]") == ["work waits for you", True]
    card.click()
    button(page, "Allow once").click()
    assert site.end(call)["ok"] and site.got("click") == ["Delete"]


def test_it_says_who_has_control_and_where_a_pause_comes_from(site, new_page):
    take_over_in_the_notes(site, first := new_page())
    site.view(second := new_page())
    expect(second.locator("#state")).to_have_text("a browser has control")
    button(second, "Take over").click()
    expect(first.locator("#state")).to_have_text("a browser has control")
    button(second, "Hand back").click()
    site.ok("start", "--headless", session="other")
    site.view(second, session="other")
    button(first, "Pause").click()
    expect(second.locator("#state")).to_have_text("paused from the session work")
    expect(first.locator("#state")).to_have_text("paused")


def test_the_person_opens_only_allowed_apps(site, new_page):
    site.ok("start", "--headless", "--allow-app", "mousepad", session="narrow")
    site.view(page := new_page(), session="narrow")
    button(page, "Take over").click()
    button(page, "Open app").click()
    expect(page.locator("#app-list button").first).to_contain_text("Mousepad")
    assert all(
        "Mousepad" in name or "Text Editor" in name for name in page.locator("#app-list button").all_inner_texts()
    )
    button(page, "Mousepad").click()
    site.ok("wait", "--window", "Mousepad", "--timeout-ms", "20000", session="narrow")


def test_keys_reach_the_app_after_a_click_on_the_page(site, new_page):
    take_over_in_the_notes(site, page := new_page())
    site.ok("wait", "Notes", "--state", "focused")
    places = [button(page, "Zoom out"), button(page, "L2"), page.locator("#meaning"), page.locator("#name")]
    for number, place in enumerate(places):
        place.click()
        page.keyboard.type(f" {number}")
    site.notes_are(" 0 1 2 3")


def test_it_says_where_the_server_stops(site, new_page):
    site.stop_serving()
    site.serve("first", "--ceiling", "L2")
    site.view(page := new_page())
    expect(page.locator("#meaning")).to_contain_text("This server stops at L2")
    button(page, "L4").click()
    expect(page.locator("#notice")).to_contain_text("This server stops at L2")
    expect(page.locator("#confirmation")).to_be_hidden()
    assert site.ok("status")["ceiling"] == "L3"


def test_it_says_what_went_wrong(site, new_page, tmp_path, monkeypatch):
    (tmp_path / "applications").mkdir()
    entry = "[Desktop Entry]\nType=Application\nName=Broken\nExec=cat /no/such/file\n"
    (tmp_path / "applications/broken.desktop").write_text(entry)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    site.ok("start", "--headless", session="other")
    site.view(page := new_page(permissions=["clipboard-read", "clipboard-write"]), session="other")
    unanswered = site.begin("open", "--reversible=false", "mousepad", session="other")
    assert site.end(unanswered)["error"]["details"]["reason"] == "no_answer"
    expect(page.locator("#intent")).to_contain_text("Nobody answered")
    button(page, "Take over").click()
    button(page, "Open app").click()
    button(page, "Broken").click()
    expect(page.locator("#notice")).to_contain_text("cat exited with status 1: ")
    page.evaluate("navigator.clipboard.writeText('x'.repeat(9e6))")
    button(page, "Paste in").click()
    expect(page.locator("#notice")).to_contain_text("too much to paste")
    expect(page.locator("#state")).to_have_text("you have control")


def test_a_reload_leaves_control_where_it_was(site, new_page):
    take_over_in_the_notes(site, first := new_page())
    site.ok("wait", "Notes", "--state", "focused")
    site.view(second := new_page())
    for page in [first, second]:
        page.reload()
        expect(first.locator("#state")).to_have_text("you have control")
        expect(second.locator("#state")).to_have_text("a browser has control")
    second.keyboard.type("no")
    first.keyboard.type("yes")
    site.notes_are("yes")


def test_a_report_names_its_lines_and_its_keys_move_the_focus(new_page, tmp_path):
    (tmp_path / "task.aq").write_text("open mousepad\nwait textbox --equals x --timeout-ms 0\n\nkey Enter\n")
    subprocess.run([PROGRAM, "replay", "task.aq"], cwd=tmp_path, capture_output=True)
    page = new_page()
    page.goto(next(tmp_path.glob("aquarium-traces/*/report.html")).as_uri())
    expect(page.locator("h1")).to_have_text("task.aq")
    expect(page.locator("#place")).to_have_text("task.aq:2")
    page.keyboard.press("ArrowDown")
    expect(page.locator(":focus")).to_contain_text("never ran")
    expect(page.locator("#place")).to_have_text("task.aq:4")
    page.keyboard.press("End")
    expect(page.locator("#steps button").last).to_be_focused()
    page.keyboard.press("Home")
    expect(page.locator("#steps button").first).to_be_focused()
