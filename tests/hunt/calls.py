"""Calls at random, and the judging of their answers by what the app itself has logged."""

import random
from dataclasses import dataclass
from enum import Enum
from typing import Any

from windows import FIELDS, LISTS, Json, Part

# What happened, the name of what it happened to, and the value that this now has.
Event = tuple[str, str, Any]
ABSENT = "Purple unicorn"
# For a call that no person could carry out either, and that would wait out its timeout.
SHORT_MS = 250


class Verdict(Enum):
    RIGHT = "right"
    # A person could have done it. The call failed, and said so.
    MISSED = "missed"
    FALSE = "false"


@dataclass(frozen=True)
class Call:
    verb: str
    name: str
    value: str = ""


def any_call(dice: random.Random, window: Part, has_tree: bool) -> Call:
    """`has_tree` is false where only words can be read, so that no state can be set or waited for."""
    kinds = ("button", "tool", "check", "radio", "page", "branch", "item", *FIELDS, *LISTS)
    parts = [part for part, _ in window.walk() if part.kind in kinds]
    # Each kind comes up as often as the others, however many items a menu has.
    kind = dice.choice(sorted({part.kind for part in parts}))
    part = dice.choice([part for part in parts if part.kind == kind])
    name, luck = dice.choice(part.items) if kind in LISTS else part.name, dice.random()
    if luck < 0.02:
        return Call(dice.choice(["click", "wait", "gone"]), ABSENT)
    if luck < 0.05 and has_tree:
        return Call("scroll", ABSENT, dice.choice(["down", "down", "up"]))
    if luck < 0.14 and has_tree and kind not in ("item", "tool"):
        return Call("read" if kind == "entry" else "gone", name)
    match kind:
        case "entry":
            return Call("set", name, f"text {dice.randrange(1000)}")
        case "spin" | "slider":
            return Call("set", name, str(dice.randint(0, 20)))
        case "combo":
            return Call("set", name, dice.choice(part.items))
        case "check" | "ticks" if has_tree and (kind == "ticks" or luck < 0.6):
            return Call("set", name, dice.choice(["true", "true", "false"]))
        case "item":
            return Call("menu", name)
    return Call("click", name)


class Model:
    """A window, in the state that its log tells."""

    def __init__(self, window: Part) -> None:
        self.places = {name: (part, above) for part, above in window.walk() for name in self.names_of(part)}
        self.values: dict[str, Any] = {}
        # The page, row or radio button that each holder has selected.
        self.selected: dict[str, str] = {}
        for part, _ in window.walk():
            if part.kind in ("tabs", "radios"):
                self.selected[part.name] = part.children[0].name
            elif part.kind == "combo":
                self.values[part.name] = part.items[0]
            elif part.kind == "expander":
                self.values[part.name] = "open" in part.flags

    @staticmethod
    def names_of(part: Part) -> list[str]:
        return part.items if part.kind in LISTS else [part.name]

    def holder_of(self, name: str) -> str:
        part, above = self.places[name]
        return next(it.name for it in (part, *reversed(above)) if it.kind in ("tabs", "radios", "tree", *LISTS))

    def note(self, events: list[Event]) -> list[Event]:
        """Returns the events that changed or pressed something."""
        news = []
        for what, name, value in events:
            if what == "select" and self.selected.get(self.holder_of(name)) != name:
                self.selected[self.holder_of(name)] = name
            elif what == "value" and self.shown(name) != as_text(value):
                self.values[name] = value
            elif what != "press":
                continue
            news.append((what, name, value))
        return news

    def shown(self, name: str) -> str:
        kind = self.places[name][0].kind
        return as_text(self.values.get(name, {"entry": "", "spin": 0, "slider": 0}.get(kind, False)))

    def closed_around(self, name: str) -> list[str]:
        """The tabs and expanders that have to be clicked before an element shows, outermost first."""
        above = self.places[name][1] if name in self.places else ()
        return [
            it.name
            for it in above
            if (it.kind == "page" and self.selected[self.holder_of(it.name)] != it.name)
            or (it.kind == "expander" and not self.values[it.name])
        ]

    def is_disabled(self, name: str) -> bool:
        return any(it.kind == "disabled" for it in self.places[name][1])

    def can_reach(self, name: str) -> bool:
        if name not in self.places or self.closed_around(name) or self.is_disabled(name):
            return False
        part, above = self.places[name]
        return not (above[-1].kind == "cover" and "whole" in above[-1].flags and above[-1].children[0] is part)

    def can_do(self, call: Call) -> bool:
        is_needless = call.verb in ("gone", "wait") or (call.value == "false" and self.is_done(call, []))
        return self.can_reach(call.name) and not is_needless

    def request(self, call: Call, has_tree: bool = True) -> tuple[str, Json]:
        # Going through a bar's tabs changes the page, so that is done only for a target that says it is a tab.
        role = "tab " * (has_tree and call.name in self.places and self.places[call.name][0].kind == "page")
        arguments: Json = {"target": f'{role}"{call.name}"'} | ({} if self.can_do(call) else {"timeout_ms": SHORT_MS})
        match call.verb:
            case "menu":
                path = [it.name for it in self.places[call.name][1] if it.kind == "menu"]
                return "menu", {"path": " > ".join([*path, call.name])}
            case "scroll":
                return "scroll", {"direction": call.value}
            case "set":
                return "set_value", arguments | {"value": call.value}
            case "gone":
                return "wait", arguments | {"state": "gone"}
        return call.verb, arguments

    def is_done(self, call: Call, news: list[Event]) -> bool:
        """Whether the app has got what a call was to give it."""
        if call.name not in self.places:
            return False
        if call.verb == "set":
            return self.shown(call.name) == call.value
        if self.places[call.name][0].kind in ("page", "radio", "branch", "list"):
            return self.selected.get(self.holder_of(call.name)) == call.name
        return [name for _, name, _ in news].count(call.name) == 1

    def strays(self, call: Call, news: list[Event]) -> list[Event]:
        """What a call has done besides. A bar's arrows go through its tabs, and GTK focuses the new page."""
        own = self.places.get(call.name)

        def is_on_the_way(what: str, name: str) -> bool:
            if what != "select" or own is None or own[0].kind != "page":
                return False
            return own[1][-1] in self.places[name][1] or any(it.kind == "tabs" for it in self.places[name][1])

        return [it for it in news if it[1] != call.name and not is_on_the_way(*it[:2])]

    def judge(self, call: Call, could: bool, answer: Json, news: list[Event]) -> tuple[Verdict, str]:
        """`could` says whether a person could have done it, as things stood before."""
        if strays := self.strays(call, news):
            return Verdict.FALSE, f"it also did {strays}"
        if not answer["ok"]:
            if news and answer["error"]["disposition"]["delivery"] == "not_delivered":
                return Verdict.FALSE, f"not delivered, and yet {news}"
            return (Verdict.MISSED if could else Verdict.RIGHT), ""
        match call.verb:
            case "gone":
                is_true = call.name not in self.places or bool(self.closed_around(call.name))
            case "scroll":
                is_true = True
            case "wait":
                is_true = call.name in self.places
            case "read" if answer["data"]["element"]["role"] in ("label", "text"):
                return (Verdict.MISSED if could else Verdict.RIGHT), "it read the label"
            case "read":
                is_true = answer["data"]["text"] == self.shown(call.name) or not answer["data"]["complete"]
            case _:
                is_true = self.is_done(call, news) and not (self.is_disabled(call.name) and not news)
        return (Verdict.RIGHT, "") if is_true else (Verdict.FALSE, f"ok, and the app logged {news}")


def as_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:g}" if isinstance(value, float) else str(value)
