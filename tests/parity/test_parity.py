"""The cases, in Playwright's Python package and in ours.

PAGE is the page's address, and BROWSER a command that shows it alone.
"""

import json
import os
import re
import shutil
from pathlib import Path

import playwright.sync_api as theirs

import aquarium_desktop as ours

HERE = Path(__file__).parent
PATIENT, BRIEF = 20_000, 300


def as_python(case):
    """Only what is outside strings and patterns is spelled differently."""

    def spelled(piece):
        piece = re.sub(r"[A-Z]", lambda it: "_" + it[0].lower(), piece).replace(".not.", ".not_")
        piece = re.sub(r"\.(first|last)\(\)", r".\1", re.sub(r"\.(or|and)\(", r".\1_(", piece))
        piece = re.sub(r"(\w+): ", r"\1=", piece).replace("={ ", "=dict(").replace("} }", ")")
        return re.sub(r"{ | }", "", piece).replace("true", "True").replace("false", "False")

    def kept(literal):
        if not literal.startswith("/"):
            return literal
        source, flags = literal[1:].rsplit("/", 1)
        return f"re.compile(r'{source}', {'re.I' if flags else 0})"

    pieces = re.split(r"""("[^"]*"|'[^']*'|/[^/]+/i?)""", case)
    return "".join(kept(piece) if index % 2 else spelled(piece) for index, piece in enumerate(pieces))


def outcome(case, page, owner, expect, timeout):
    owner.set_default_timeout(timeout)
    expect.set_options(timeout=timeout)
    try:
        value = eval(as_python(case), {"page": page, "expect": expect, "re": re})
    except (AssertionError, theirs.Error, ours.AquariumError) as error:
        return "fails", str(error)
    return "gives", None if "selectOption" in case else value


def test_both_agree_or_ours_raises(desktop):
    lines = [it for it in (HERE / "cases.txt").read_text().splitlines() if it and not it.startswith("#")]
    docs, wrong = (HERE.parents[1] / "docs/playwright.md").read_text(), []
    with theirs.sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(os.environ["PAGE"])
        app = desktop.open(*json.loads(os.environ["BROWSER"]))
        app.get_by_text("The end").wait_for()
        for line in lines:
            mark, case = re.fullmatch(r"(?:(fails|raises): )?(.*)", line).groups()
            reference = outcome(case, page, page, theirs.expect, BRIEF if mark == "fails" else PATIENT)
            actual = outcome(case, app, desktop, ours.expect, BRIEF if mark else PATIENT)
            kinds = {None: ("gives", "gives"), "fails": ("fails", "fails"), "raises": ("gives", "fails")}[mark]
            if (reference[0], actual[0]) != kinds or (not mark and actual != reference):
                wrong.append(f"{line}\n  Playwright: {reference}\n  Aquarium: {actual}")
            if mark == "raises" and case.replace("page.", "") not in docs:
                wrong.append(f"{line}\n  is not in the docs")
    assert not wrong, "\n".join(wrong)
    assert len(lines) > 100
