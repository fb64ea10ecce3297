"""Mousepad, a GTK text editor. Run with `pytest -n 2 examples/suite`."""

import re
from pathlib import Path

from aquarium_desktop import Desktop, expect


def test_saves_a_note(desktop: Desktop, tmp_path: Path) -> None:
    editor = desktop.open("mousepad")
    editor.get_by_role("textbox").fill("Hello")
    expect(editor.get_by_role("textbox")).to_have_value("Hello")
    editor.menu("File > Save As")
    desktop.choose_file(tmp_path / "note.txt")
    expect(editor).to_have_title(re.compile("note.txt"))
    assert (tmp_path / "note.txt").read_text().strip() == "Hello"


def test_opens_a_file(desktop: Desktop, tmp_path: Path) -> None:
    (tmp_path / "list.txt").write_text("Äpfel\nBirnen")
    editor = desktop.open("mousepad", tmp_path / "list.txt")
    expect(editor.get_by_role("textbox")).to_have_value("Äpfel\nBirnen")


def test_undoes_typing(desktop: Desktop) -> None:
    editor = desktop.open("mousepad")
    text = editor.get_by_role("textbox")
    text.press_sequentially("draft")
    expect(editor).to_have_title(re.compile(r"^\*"))
    editor.menu("Edit > Undo")
    expect(text).to_have_value("")


def test_asks_before_it_drops_changes(desktop: Desktop) -> None:
    editor = desktop.open("mousepad")
    editor.get_by_role("textbox").fill("Unsaved")
    editor.press("ctrl+w")
    question = editor.get_by_role("dialog")
    expect(question).to_contain_text("save the changes")
    question.get_by_role("button", name="Cancel").click()
    expect(question).to_be_hidden()
    expect(editor.get_by_role("textbox")).to_have_value("Unsaved")


def test_opens_tabs(desktop: Desktop) -> None:
    editor = desktop.open("mousepad")
    editor.press("ctrl+n ctrl+n")
    expect(editor.get_by_role("tab")).to_have_count(3)
    expect(editor.get_by_role("tab", selected=True)).to_contain_text("Untitled 3")


def test_changes_the_case_of_a_word(desktop: Desktop) -> None:
    editor = desktop.open("mousepad")
    text = editor.get_by_role("textbox")
    text.fill("one two three")
    text.select_text("two")
    editor.menu("Edit > Convert > To Uppercase")
    expect(text).to_have_value("one TWO three")
