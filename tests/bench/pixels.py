"""Reading labels from pixels, in real apps whose trees say what is right."""

import json
import os
import re
import subprocess
from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

from client import Client
from contenders import PROGRAM
from timing import Stopwatch

# Each with a menu or a dialog to open, for more labels than its first window has.
APPS = {
    "mousepad": "Edit > Preferences",
    "thunar /usr": None,
    "nautilus /usr": None,
    "xfce4-terminal --preferences": None,
    "gnome-calculator --mode=financial": None,
    "gtk3-widget-factory": None,
    "featherpad": "Options > Preferences",
    "sqlitebrowser": None,
    "keepassxc": "Tools > Password Generator",
    "lowriter --nologo": "Format > Paragraph",
}
DARK = ["GTK_THEME=Adwaita:dark", "ADW_DEBUG_COLOR_SCHEME=prefer-dark", "QT_STYLE_OVERRIDE=adwaita-dark"]
LABELLED = {"label", "text", "menuitem", "tab", "columnheader", "cell", "checkbox", "radio", "button", "treeitem"}
LEAST_LETTER_WIDTH = 6
# Names that these apps give to things that show other words, or none.
UNDRAWN = {"NautilusGridCell", "Memory", "Mode selection", "Numbers", "xy"}
Element = dict[str, Any]


def data(client: Client, tool: str, **arguments: object) -> Any:
    answer = client.request("tools/call", {"name": f"agent_{tool}", "arguments": arguments})
    return json.loads(answer["content"][0]["text"]).get("data")


def below(element: Element, skipped: str = "") -> Iterator[Element]:
    for child in element.get("children") or []:
        if child["role"] != skipped:
            yield from (child, *below(child, skipped))


def elements(client: Client, source: str, skipped: str = "") -> list[Element]:
    page = data(client, "snapshot", source=source, timeout_ms=50_000)
    found = list(below(page["tree"], skipped))
    while page["cursor"]:
        page = data(client, "snapshot", source=source, cursor=page["cursor"])
        found += below(page["tree"], skipped)
    return list({it["ref"]: it for it in found}.values())


def loose(name: str) -> str:
    return " ".join(name.lower().split()).rstrip(".…: ")


def is_drawn(element: Element, scale: int) -> bool:
    """A tree also names icons. A name counts as drawn where there is room for it, outside toolbars."""
    name, bounds = element["name"], element["bounds"]
    if (
        element["role"] not in LABELLED
        or not bounds
        or "offscreen" in element["states"]
        or not re.fullmatch(r"[ -~…]{1,40}", name)
    ):
        return False
    if name in UNDRAWN:
        return False
    has_room = bounds["width"] >= (LEAST_LETTER_WIDTH * len(name) + (20 if element["role"] == "button" else 0)) * scale
    return has_room and bounds["height"] >= 10 * scale and any(letter.isalnum() for letter in name)


def is_within(words: Element, element: Element) -> bool:
    inner, outer = words["bounds"], element["bounds"]
    sides = [("x", "width"), ("y", "height")]
    return bool(outer) and all(0 <= inner[at] + inner[side] // 2 - outer[at] < outer[side] for at, side in sides)


def score(watch: Stopwatch, client: Client, scale: int) -> list[str]:
    """Returns the names that were missed."""
    described, read = elements(client, "tree"), elements(client, "pixels")
    drawn = {it["ref"] for it in elements(client, "tree", "toolbar") if is_drawn(it, scale)}
    missed = []
    for label in (it for it in described if it["ref"] in drawn):
        name = loose(label["name"])
        matches = [words for words in read if loose(words["name"]) == name]
        is_found = any(is_within(words, label) for words in matches)
        namesakes = [it for it in described if name in (loose(it["name"]), loose(it["value"] or ""))]
        # Several matches are refused as ambiguous, and lead nowhere.
        is_wrong = len(matches) == 1 and not any(is_within(matches[0], it) for it in namesakes)
        watch.samples["found"].append(is_found)
        watch.samples["wrong"].append(is_wrong)
        missed += [] if is_found else [f"{label['role']} {label['name']!r}{' WRONG' * is_wrong}"]
    return missed


def start(env: dict[str, str], scale: int = 1) -> Client:
    client = Client([PROGRAM, "mcp", "--headless", "--offline", "--ceiling", "L4", "--output", "json"], env)
    data(client, "session_start", width=1280 * scale, height=800 * scale, scale=scale, profile=os.urandom(4).hex())
    return client


def time_looks(watch: Stopwatch, client: Client, env: dict[str, str]) -> None:
    shot = data(client, "screenshot", name="plain")["path"]
    run = partial(subprocess.run, ["tesseract", shot, "-", "--psm", "11"], env=env, capture_output=True, check=True)
    watch.time("One plain tesseract run", run)
    watch.time("First look", partial(data, client, "snapshot", source="pixels"))


def time_a_terminal(watch: Stopwatch, env: dict[str, str]) -> None:
    client, text = start(env), Stopwatch()
    data(client, "open_app", command=["foot", "--maximized", "sh", "-c", "ls -l /usr/bin | head -40; cat"])
    data(client, "wait", idle=True)
    time_looks(text, client, env)
    for work, times in text.samples.items():
        watch.samples[f"A full terminal: {work.lower()}"] = times
    for line in range(7):
        data(client, "type", text=f"this is line {line} of the seven new ones")
        read = watch.time("A look after one line has changed", partial(data, client, "read"))
        assert f"line {line} of" in read["text"], read["text"]
        data(client, "key", keys="ctrl+u")
    client.close()


def measure(env: dict[str, str]) -> Stopwatch:
    watch = Stopwatch()
    for (command, menu), theme, scale in product(APPS.items(), [[], DARK], [1, 2]):
        client = start(env, scale)
        data(client, "open_app", command=command.split(), env=theme, timeout_ms=50_000)
        if menu:
            data(client, "menu", path=menu)
        data(client, "wait", idle=True, timeout_ms=1500)
        if scale == 1:
            time_looks(watch, client, env)
        if missed := score(watch, client, scale):
            print(f"{command}, {'dark' if theme else 'light'}, scale {scale}, missed: {', '.join(missed)}")
        client.close()
    found, wrong = watch.samples.pop("found"), watch.samples.pop("wrong")
    watch.samples["Labels"].append(len(found))
    watch.samples["Found, with the point in the right element, %"].append(100 * sum(found) / len(found))
    watch.samples["Names that lead to the wrong element"].append(sum(wrong))
    time_a_terminal(watch, env)
    return watch
