#!/usr/bin/env python3
"""Points at everything in the menus and dialogs of real apps, and checks each aim. docs/hunt.md has the method."""

import argparse
import csv
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from difflib import SequenceMatcher

from session import Session
from windows import Json

APPS = {
    "calc": ["localc"],
    "writer": ["lowriter"],
    "mousepad": ["mousepad"],
    "featherpad": ["featherpad"],
    "thunar": ["thunar"],
    "sqlitebrowser": ["sqlitebrowser"],
    "keepassxc": ["keepassxc"],
    "kcalc": ["kcalc"],
    "terminal": ["xfce4-terminal"],
}
# A command is run only if it ends in an ellipsis, and so asks first. These are left alone even then.
HARMFUL = re.compile(r"print|send|mail|delete|trash|update|online|web|extension|macro|quit|close|wizard", re.IGNORECASE)
LABELLED = ("button", "checkbox", "radio", "tab")
# tesseract wants letters larger than a screen's.
ENLARGED = 3
LEAST_LIKENESS = 0.85
SHORTEST_NAME = 3


@dataclass(frozen=True)
class Words:
    text: str
    left: float
    top: float
    right: float
    bottom: float

    def is_level_with(self, point: Json) -> bool:
        slack = (self.bottom - self.top) / 2
        return bool(self.top - slack <= point["y"] <= self.bottom + slack)

    def distance(self, point: Json) -> float:
        return float(max(self.left - point["x"], point["x"] - self.right, 0))


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def read(picture: bytes, origin: Json) -> list[Words]:
    """Each run of words on a line. It is tesseract's own reading, with none of Aquarium's preparation."""
    enlarge = ["convert", "-", "-colorspace", "gray", "-resize", f"{ENLARGED}00%", "pgm:-"]
    larger = subprocess.run(enlarge, input=picture, capture_output=True, check=True).stdout
    command = ["env", "OMP_THREAD_LIMIT=1", "tesseract", "-", "-", "--psm", "11", "tsv"]
    table = subprocess.run(command, input=larger, capture_output=True, check=True).stdout.decode().splitlines()
    words, runs = [it for it in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE) if it["text"]], []
    for start, first in enumerate(words):
        # A name may follow an icon, and starts no later than that.
        if int(first["word_num"]) > 2:
            continue
        line = [
            it
            for it in words[start : start + 10]
            if (it["block_num"], it["line_num"]) == (first["block_num"], first["line_num"])
        ]
        left = origin["x"] + int(first["left"]) / ENLARGED
        for end, last in enumerate(line, 1):
            right = origin["x"] + (int(last["left"]) + int(last["width"])) / ENLARGED
            top = origin["y"] + int(last["top"]) / ENLARGED
            text = letters("".join(it["text"] for it in line[:end]))
            runs.append(Words(text, left, top, right, top + int(last["height"]) / ENLARGED))
    return runs


def name_of(run: Words, names: list[str]) -> str:
    """The name that a run of words is a reading of, if any."""
    near = [name for name in names if len(name) >= SHORTEST_NAME and abs(len(run.text) - len(name)) <= 2]
    likeness, name = max(((SequenceMatcher(None, name, run.text).ratio(), name) for name in near), default=(0.0, ""))
    return name if likeness >= LEAST_LIKENESS else ""


def judge(own: str, point: Json, drawn: list[tuple[str, Words]]) -> tuple[str, str]:
    """An aim is right if the nearest name on its line is its element's, and false if that is drawn elsewhere."""
    if all(name != own for name, _ in drawn):
        return "unread", ""
    level = [(run.distance(point), -len(name), name) for name, run in drawn if run.is_level_with(point)]
    nearest = min(level, default=(0, 0, ""))[2]
    if nearest and (own in nearest or nearest in own):
        return "right", ""
    return ("false", f"{point} is on {nearest}") if nearest else ("unread", "")


def elements(tree: Json) -> Iterator[Json]:
    for child in tree.get("children", []):
        yield child
        yield from elements(child)


def is_item(element: Json) -> bool:
    return bool(element["role"].startswith("menuitem") and element["name"] and element["bounds"])


class Walk:
    def __init__(self, name: str, session: Session) -> None:
        self.name, self.session = name, session
        self.counts: Counter[str] = Counter()
        self.window = session.ok("open_app", command=APPS[name], timeout_ms=50_000)["window"]["id"]
        session.call("wait", idle=True)
        # An app may greet a new user with a dialog.
        self.window = min((it for it in self.windows() if not it["parent"]), key=lambda it: int(it["id"][1:]))["id"]
        self.close_all()

    def windows(self) -> list[Json]:
        return list(self.session.ok("list_windows")["windows"])

    def shown(self, window: str) -> list[Json]:
        answer = self.session.call("snapshot", window=window, max_nodes=2000)
        return list(elements(answer["data"]["tree"] or {})) if answer["ok"] else []

    def close_all(self) -> None:
        for _ in range(8):
            windows = self.windows()
            if any(it["popups"] for it in windows):
                self.session.call("key", keys="Escape")
            elif others := [it for it in windows if it["id"] != self.window]:
                self.session.call("window", window=others[0]["id"], action="close")
            else:
                return

    def check(self, place: str, targets: list[Json], area: Json) -> None:
        runs = read(self.session.screenshot(region=[area[key] for key in ("x", "y", "width", "height")]), area)
        names = [letters(it["name"]) for it in targets]
        drawn = [(name, run) for run in runs if (name := name_of(run, names))]
        for target, own in zip(targets, names, strict=True):
            answer = self.session.call("hover", target=target["ref"], timeout_ms=1500)
            if not answer["ok"]:
                verdict, why = "missed", answer["error"]["message"]
            elif answer["data"]["element"]["bounds"] != target["bounds"] or names.count(own) > 1:
                # It has been scrolled to, or its words may be its twin's.
                verdict, why = "unread", ""
            else:
                verdict, why = judge(own, answer["data"]["point"], drawn)
            self.counts[verdict] += 1
            if why:
                print(f"{verdict} {self.name}: {place} > {target['name']}: {why}", flush=True)

    def menu(self, path: list[str]) -> list[list[str]]:
        """Checks a menu and its submenus, and returns the paths of the commands that open dialogs."""
        self.close_all()
        if not self.session.call("menu", path=" > ".join(path), window=self.window)["ok"]:
            return []
        self.session.call("wait", idle=True, timeout_ms=1000)
        popups = next(it for it in self.windows() if it["id"] == self.window)["popups"]
        opener = {"children": self.shown(self.window)}
        for name in path:
            opener = next((it for it in elements(opener) if is_item(it) and it["name"] == name), {})
        inside = [it for it in elements(opener) if is_item(it)]
        if len(popups) != len(path) or not inside:
            return []
        self.check(" > ".join(path), inside, popups[-1]["bounds"])
        enabled = [it["name"] for it in inside if "disabled" not in it["states"] and ">" not in it["name"]]
        dialogs = [[*path, name] for name in enabled if name.endswith(("…", "...")) and not HARMFUL.search(name)]
        for name in enabled:
            dialogs += self.menu([*path, name]) if (*path, name) in self.submenus else []
        return dialogs

    def dialog(self, path: list[str]) -> None:
        self.close_all()
        answer = self.session.call("menu", path=" > ".join(path), window=self.window)
        for window in answer["data"]["changes"]["opened"][:1] if answer["ok"] else []:
            self.session.call("wait", idle=True, timeout_ms=1000)
            controls = [it for it in self.shown(window["id"]) if it["role"] in LABELLED and it["name"] and it["bounds"]]
            if now := next((it for it in self.windows() if it["id"] == window["id"]), None):
                self.counts["dialogs"] += 1
                self.check(" > ".join(path), controls, now["bounds"])

    def run(self) -> Counter[str]:
        paths = [tuple(path.split(" > ")) for path in self.session.ok("menu", window=self.window)["commands"]]
        self.submenus = {path[:end] for path in paths for end in range(1, len(path))}
        for path in [path for top in dict.fromkeys(it[0] for it in paths) for path in self.menu([top])]:
            self.dialog(path)
        return self.counts


def walk(aquarium: str, name: str) -> Counter[str]:
    with closing(Session(aquarium, answer="refuse", flags=("--offline",))) as session:
        return Walk(name, session).run()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aquarium", help="the program")
    parser.add_argument("apps", nargs="*", default=[*APPS], metavar="app", help=f"by default all: {', '.join(APPS)}")
    parser.add_argument("--jobs", type=int, default=1, help="how many apps to run at once")
    options = parser.parse_intermixed_args()
    if unknown := [name for name in options.apps if name not in APPS]:
        parser.error(f"there is no walk for {', '.join(unknown)}")
    with ThreadPoolExecutor(options.jobs) as pool:
        results = list(pool.map(lambda name: walk(options.aquarium, name), options.apps))
    print("| App | Dialogs | Aims that are right | False | Refused | Not checked |\n|---|---|---|---|---|---|")
    for name, it in zip(options.apps, results, strict=True):
        print(f"| {name} | {it['dialogs']} | {it['right']} | {it['false']} | {it['missed']} | {it['unread']} |")
    return int(any(it["false"] or not it["right"] for it in results))


if __name__ == "__main__":
    sys.exit(main())
