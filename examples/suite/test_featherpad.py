"""FeatherPad, a Qt text editor."""

import re
from pathlib import Path

import pytest

from aquarium_desktop import App, Desktop, expect


@pytest.fixture
def note(tmp_path: Path) -> Path:
    (tmp_path / "note.txt").write_text("red green blue")
    return tmp_path / "note.txt"


@pytest.fixture
def editor(desktop: Desktop, note: Path) -> App:
    editor = desktop.open("featherpad", note)
    expect(editor).to_have_title(re.compile("note.txt"))
    return editor


def test_saves_a_change(editor: App, note: Path) -> None:
    save = editor.get_by_role("toolbar").get_by_role("button", name="Save", exact=True)
    expect(save).to_be_disabled()
    editor.get_by_role("textbox").first.fill("cyan")
    save.click()
    expect(save).not_to_be_enabled()
    assert note.read_text().strip() == "cyan"


def test_copies_a_word(desktop: Desktop, editor: App) -> None:
    editor.get_by_role("textbox").first.select_text("green")
    editor.press("ctrl+c")
    assert desktop.tools.clipboard()["text"] == "green"


def test_closes_a_tab(editor: App) -> None:
    editor.menu("File > New")
    expect(editor.get_by_role("tab")).to_have_count(2)
    editor.menu("File > Close")
    expect(editor.get_by_role("tab", name=re.compile("untitled", re.IGNORECASE))).to_be_hidden()


def test_has_an_about_box(editor: App) -> None:
    editor.menu("Help > About")
    about = editor.get_by_role("dialog")
    expect(about).to_contain_text(re.compile(r"FeatherPad \d+\.\d+"))
    editor.press("Escape")
    expect(about).not_to_be_visible()
