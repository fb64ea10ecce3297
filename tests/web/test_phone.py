"""The web viewer on a phone's screen, with fingers and a soft keyboard's events."""

import pytest
from playwright.sync_api import expect

INTENT = "Check that the greeting names the person who has signed in, and then go on to the next page"


@pytest.fixture
def page(site, new_page):
    site.open_form()
    site.view(page := new_page(viewport={"width": 375, "height": 700}, is_mobile=True, has_touch=True))
    return page


def button(page, name):
    return page.get_by_role("button", name=name)


def touch(page, *moments):
    devtools = page.context.new_cdp_session(page)
    for kind, fingers in zip(
        ["touchStart", *["touchMove"] * (len(moments) - 1), "touchEnd"], [*moments, []], strict=True
    ):
        points = [{"x": x, "y": y, "id": number} for number, (x, y) in enumerate(fingers)]
        devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})


def test_buttons_are_large_stay_put_and_explain_themselves(site, page):
    places = lambda: [page.locator(f"#{name}").bounding_box() for name in ["pause", "control", "stop"]]  # noqa: E731
    before = places()
    site.ok("hover", "Greet", "--intent", INTENT)
    expect(page.locator("#intent")).to_have_text(INTENT)
    assert page.locator("#intent").evaluate(
        "it => it.scrollWidth <= it.clientWidth && it.scrollHeight <= it.clientHeight"
    )
    button(page, "Ceiling").tap()
    button(page, "L2 The agent may click, type").tap()
    expect(button(page, "Ceiling")).to_have_text("Ceiling L2")
    for name, state in [("Pause", "paused"), ("Take over", "you have control")]:
        button(page, name).tap()
        expect(page.locator("#state")).to_contain_text(state)
        assert places() == before
    button(page, "Keyboard").tap()
    button(page, "Stop").tap()
    for box in [it.bounding_box() for it in page.get_by_role("button").all()]:
        assert min(box["width"], box["height"]) >= 44 and box["x"] + box["width"] <= 375
    button(page, "Cancel").tap()
    assert site.ok("status")["running"]


def test_pinch_tap_and_type(site, page):
    button(page, "Take over").tap()
    expect(page.locator("#state")).to_have_text("you have control")
    x, y = site.place_of(page, "Notes")
    touch(page, *[[(x - apart, y), (x + apart, y)] for apart in range(20, 70, 10)])
    assert page.locator("#frame").bounding_box()["width"] > 1000
    assert site.place_of(page, "Notes")[0] == pytest.approx(x, abs=10)
    touch(page, *[[(100 + moved, y), (200 + moved, y)] for moved in range(0, 50, 10)])
    assert site.place_of(page, "Notes")[0] > x + 15 and site.got("click") == []
    page.touchscreen.tap(*site.place_of(page, "Notes"))
    site.ok("wait", "Notes", "--state", "focused")
    button(page, "Keyboard").tap()
    expect(page.locator("#keys")).to_be_focused()
    assert page.locator("#keys").get_attribute("inputmode") == "text"

    # As Android's keyboards do it: no key has a code, a word is composed, and a correction rewrites it.
    devtools = page.context.new_cdp_session(page)
    for word in ["c", "ca", "cafe"]:
        devtools.send(
            "Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Unidentified", "windowsVirtualKeyCode": 229}
        )
        devtools.send("Input.imeSetComposition", {"text": word, "selectionStart": len(word), "selectionEnd": len(word)})
    devtools.send("Input.insertText", {"text": "cafe"})
    site.notes_are("cafe")
    page.locator("#keys").evaluate("it => it.setSelectionRange(it.value.length - 4, it.value.length)")
    devtools.send("Input.insertText", {"text": "café 👍"})
    site.notes_are("café 👍")
    button(page, "←").tap()
    for _ in range(3):
        page.evaluate("document.execCommand('delete')")
    site.notes_are("ca👍")
    button(page, "Ctrl").tap()
    for text in "ax":
        devtools.send("Input.insertText", {"text": text})
    site.notes_are("x")


def test_a_word_and_a_space_at_once_reach_an_x11_app_exactly(site, page, tmp_path):
    site.ok("open", "--", "xterm", "-e", "sh", "-c", f"head -n 1 >{tmp_path}/typed")
    button(page, "Take over").tap()
    expect(page.locator("#keys")).to_be_focused()
    words = ["café", " ", "naïve", " ", "Zoë", "'"] * 3
    page.evaluate("words => words.forEach(word => document.execCommand('insertText', false, word))", words)
    page.keyboard.press("Enter")
    site.ok("wait", "--window", "xterm", "--state", "gone")
    assert (tmp_path / "typed").read_text(encoding="utf-8") == "".join(words) + "\n"


def shows(page, x, y):
    return page.evaluate("([x, y]) => !!document.elementFromPoint(x, y)?.closest('#frame')", [x, y])


@pytest.mark.parametrize("width, height", [(375, 330), (700, 150)])
def test_the_field_shows_in_a_hand_off_with_the_keyboard_up(site, page, width, height):
    call = site.begin("ask", "--kind", "handoff", "Please sign in, and write a note when you have")
    expect(button(page, "Done")).to_be_enabled()
    for _ in range(2):
        button(page, "Zoom in").tap()
    page.evaluate("([x, y]) => stage.scrollBy(x - 180, y - 350)", site.place_of(page, "Notes"))
    page.touchscreen.tap(*site.place_of(page, "Notes"))
    site.ok("wait", "Notes", "--state", "focused")
    button(page, "Keyboard").tap()
    page.set_viewport_size({"width": width, "height": height})
    page.evaluate("new Promise(drawn => requestAnimationFrame(() => requestAnimationFrame(drawn)))")
    assert page.locator("#stage").bounding_box()["height"] >= 0.3 * height
    assert shows(page, *site.place_of(page, "Notes"))
    expect(button(page, "Done")).to_be_in_viewport()
    button(page, "Done").tap()
    assert site.end(call)["data"]["answer"] == "done"


def test_the_target_shows_beside_a_question_in_landscape(site, page):
    page.set_viewport_size({"width": 700, "height": 320})
    call = site.begin("click", "Delete", "--intent", INTENT)
    expect(button(page, "Allow once")).to_be_enabled()
    assert page.locator("#stage").bounding_box()["height"] >= 128 and shows(page, *site.place_of(page, "Delete"))
    for name in ["Allow once", "Always refuse", "Stop"]:
        expect(button(page, name)).to_be_in_viewport(ratio=1)
    button(page, "Allow once").tap()
    assert site.end(call)["ok"]
