"""Windows as plain data: making one from a seed, and making one smaller."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

Json = dict[str, Any]

# No word here is a command, so the gate has nothing to ask.
ADJECTIVES = """Amber Brave Calm Dusty Eager Fuzzy Green Happy Jolly Keen Lucky Merry Noble Proud Quiet Rapid Sunny
    Tame Urban Vivid Warm Young""".split()
ANIMALS = """otter panda raven tiger zebra camel gecko heron koala lemur moose newt shark swan trout whale yak bison
    cobra dingo eagle ferret""".split()
FIELDS = ("entry", "combo", "spin", "slider")
LISTS = ("list", "ticks")


@dataclass(frozen=True)
class Part:
    kind: str
    name: str = ""
    children: tuple["Part", ...] = ()
    # How many rows or options it has.
    count: int = 0
    flags: frozenset[str] = field(default_factory=frozenset)

    @property
    def items(self) -> list[str]:
        stem = " ".join(reversed(self.name.lower().split())).capitalize()
        numbers = list(range(1, self.count + 1))
        if "shuffled" in self.flags:
            random.Random(self.count).shuffle(numbers)
        return [f"{stem} {number}" for number in numbers]

    def walk(self, above: tuple["Part", ...] = ()) -> Iterator[tuple["Part", tuple["Part", ...]]]:
        """Each part, with those around it, outermost first."""
        yield self, above
        for child in self.children:
            yield from child.walk((*above, self))

    def stored(self) -> Json:
        whole = {**vars(self), "children": [it.stored() for it in self.children], "flags": sorted(self.flags)}
        return {key: value for key, value in whole.items() if value}

    @classmethod
    def load(cls, stored: Json) -> "Part":
        children = tuple(cls.load(child) for child in stored.get("children", []))
        return cls(**{**stored, "children": children, "flags": frozenset(stored.get("flags", []))})

    def for_builder(self) -> Json:
        children = [child.for_builder() for child in self.children]
        return {**vars(self), "children": children, "flags": sorted(self.flags), "items": self.items}

    def smaller(self) -> Iterator["Part"]:
        """Each way to leave something out, the boldest first."""
        for index, child in enumerate(self.children):
            before, after = self.children[:index], self.children[index + 1 :]
            if len(self.children) > 1 and self.kind not in ("cover", "split"):
                yield replace(self, children=before + after)
            if child.kind in ("column", "row", "frame", "scroll", "site", "split", "disabled", "expander"):
                yield from (replace(self, children=(*before, inner, *after)) for inner in child.children)
        for index, child in enumerate(self.children):
            for less in child.smaller():
                yield replace(self, children=(*self.children[:index], less, *self.children[index + 1 :]))


class Generator:
    def __init__(self, seed: int, lacks: frozenset[str]) -> None:
        """`lacks` has the kinds that the toolkit cannot make. Without "scroll", all has to fit on the screen."""
        self.dice, self.lacks, self.may_overflow = random.Random(seed), lacks, "scroll" not in lacks
        self.names = [f"{adjective} {animal}" for adjective in ADJECTIVES for animal in ANIMALS]
        self.dice.shuffle(self.names)

    def window(self) -> Part:
        menus = [Part("menubar", children=self.several(1, 3, "menu", 0))] if self.dice.random() < 0.6 else []
        tools = [self.make("toolbar", 0)] if self.dice.random() < 0.4 and "toolbar" not in self.lacks else []
        body = Part("column", children=self.several(2, 3 + self.may_overflow, None, 0))
        return Part("window", children=(*menus, *tools, body))

    def several(self, least: int, most: int, kind: str | None, depth: int) -> tuple[Part, ...]:
        return tuple(self.make(kind, depth) for _ in range(self.dice.randint(least, most)))

    def some(self, **chances: float) -> frozenset[str]:
        return frozenset(flag for flag, chance in chances.items() if self.dice.random() < chance)

    def any_kind(self, depth: int) -> str:
        weights = {"button": 4, "check": 2, "radios": 1, "form": 4, "list": 3, "ticks": 1, "tree": 1, "cover": 2}
        if depth < (3 if self.may_overflow else 1) and len(self.names) > 250:
            weights |= {"column": 2, "row": 3, "frame": 1, "tabs": 3, "scroll": 3, "expander": 2, "split": 1}
            weights |= {"disabled": 1, "site": 2}
        kinds = [kind for kind in weights if kind not in self.lacks]
        return self.dice.choices(kinds, [weights[kind] for kind in kinds])[0]

    def make(self, kind: str | None, depth: int) -> Part:
        dice, kind, deeper = self.dice, kind or self.any_kind(depth), depth + 1
        part = Part(kind, self.names.pop())
        match kind:
            case "column" | "row":
                return replace(part, children=self.several(2, 4 if self.may_overflow else 2, None, deeper))
            case "scroll":
                return replace(part, children=(self.make(dice.choice(["column", "row"]), deeper),))
            case "frame" | "page" | "disabled" | "site" | "expander":
                flags = self.some(open=0.5, folding=0.5 * (kind == "expander"))
                return replace(part, children=(self.make(None, deeper),), flags=flags)
            case "split":
                return replace(part, children=self.several(2, 2, None, deeper))
            case "tabs":
                extra = (
                    Part("page", self.names.pop(), (self.make("button", 3),))
                    for _ in range(dice.choice([0, 0, 8]) * self.may_overflow)
                )
                return replace(
                    part, children=(*self.several(2, 3, "page", deeper), *extra), flags=self.some(closable=0.4)
                )
            case "cover":
                pair = (self.make(dice.choice(["button", "check"]), 3), self.make(dice.choice(["button", "panel"]), 3))
                return replace(part, children=pair, flags=self.some(whole=0.5, clear=0.4))
            case "form":
                kinds = [it for it in ("entry", *FIELDS) if it not in self.lacks]
                fields = tuple(self.make(dice.choice(kinds), 3) for _ in range(dice.randint(1, 5)))
                return replace(
                    part, children=fields, flags=self.some(tied=0.4, fields_first=0.4, above=0.25, mistied=0.1)
                )
            case "combo":
                return replace(part, count=dice.choice([3, 8, 60]), flags=self.some(own=0.4))
            case "radios":
                return replace(part, children=self.several(2, 4, "radio", 3))
            case "list":
                count = dice.choices([5, 40, 120, 600, 3000], [5, 5, 5, 4, 1])[0] if self.may_overflow else 5
                return replace(part, count=count, flags=self.some(barless=0.2, lazy=0.5, shuffled=0.3 * (count < 200)))
            case "ticks":
                return replace(part, count=dice.choice([4, 40]))
            case "tree":
                return replace(part, children=self.several(1, 3, "branch", 0))
            case "branch":
                return replace(part, children=self.several(0, 3 - depth, "branch", deeper) if depth < 2 else ())
            case "toolbar":
                return replace(part, children=self.several(2, dice.choice([4, 14]), "tool", 3))
            case "menu":
                kinds = dice.choices(["item", "menu"], [4, depth < 2], k=dice.randint(2, 5))
                extra = (
                    self.make("item", 3)
                    for _ in range(45 if depth == 0 and dice.random() < 0.15 * self.may_overflow else 0)
                )
                return replace(part, children=(*(self.make(it, deeper) for it in kinds), *extra))
            case "check":
                return replace(part, flags=self.some(own=0.4, group=0.3 * (depth < 3)))
            case "button":
                return replace(part, flags=self.some(card=0.3 * (depth < 3)))
        return part
