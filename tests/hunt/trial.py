"""One trial: a window, the calls that are made in it, and the smallest one that still fails."""

import json
import random
import shutil
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from calls import Call, Model, Verdict, any_call
from kits import KITS, Built, Setting
from windows import Generator, Json, Part

CALLS = 40
# A page may log a moment after the call has returned. A native window has no such excuse.
PAGE_LOG_SECONDS = 2
MAX_SHRINKING_TRIES = 60


@dataclass(frozen=True)
class Outcome:
    call: Call
    # A person could have done it.
    could: bool
    verdict: Verdict
    why: str
    seconds: float


@dataclass(frozen=True)
class Trial:
    setting: Setting
    window: Part
    calls: tuple[Call, ...]

    @classmethod
    def of(cls, name: str, seed: int, count: int = CALLS) -> "Trial":
        dice, kit = random.Random(f"{name} {seed}"), KITS[name]
        is_on_x11 = dice.random() < 0.2 and not kit.is_browser
        # An X11 app is not told the scale.
        scale = 1 if is_on_x11 or not kit.has_tree else dice.choice([1, 1, 1, 1.5, 2])
        window = Generator(dice.getrandbits(32), kit.lacks).window()
        calls = tuple(any_call(dice, window, kit.has_tree) for _ in range(count))
        return cls(Setting(name, scale, dice.random() < 0.25 and kit.has_tree, is_on_x11), window, calls)

    def stored(self) -> str:
        calls = [[*filter(None, asdict(call).values())] for call in self.calls]
        return json.dumps({**asdict(self.setting), "calls": calls, "window": self.window.stored()})

    @classmethod
    def load(cls, stored: Json) -> "Trial":
        window, calls = Part.load(stored.pop("window")), tuple(Call(*call) for call in stored.pop("calls"))
        return cls(Setting(**stored), window, calls)

    def run(self, aquarium: str, pictures: Path | None = None) -> Iterator[Outcome]:
        """It ends at a false answer. With `pictures`, the screen and the raw trees of a failure are kept there."""
        model, dice = Model(self.window), random.Random(0)
        with closing(Built(aquarium, self.setting, self.window, keeps_trees=bool(pictures))) as built:
            built.open()
            for call in self.calls:
                # Mostly the way to an element is opened first, as an agent would.
                way = model.closed_around(call.name) if dice.random() < 0.9 else []
                for step in [*(Call("click", name) for name in way), call]:
                    outcome = self.make(step, model, built)
                    if pictures and outcome.verdict != Verdict.RIGHT:
                        stem = f"{self.setting.kit} {step.name}".replace(" ", "-")
                        pictures.mkdir(parents=True, exist_ok=True)
                        (pictures / f"{stem}.png").write_bytes(built.session.screenshot())
                        for tree in built.session.home.glob("[A-Z]*.json"):
                            shutil.copy(tree, pictures / f"{stem}.{tree.name}")
                    yield outcome
                    if outcome.verdict == Verdict.FALSE:
                        return

    def make(self, call: Call, model: Model, built: Built) -> Outcome:
        could, (tool, arguments), began = (
            model.can_do(call),
            model.request(call, KITS[self.setting.kit].has_tree),
            time.monotonic(),
        )
        answer = built.session.call(tool, **arguments)
        seconds, news = time.monotonic() - began, model.note(built.events())
        is_awaited = KITS[self.setting.kit].is_browser and answer["ok"] and tool not in ("wait", "read", "scroll")
        while is_awaited and not model.is_done(call, news) and (late := built.events(PAGE_LOG_SECONDS)):
            news += model.note(late)
        verdict, why = model.judge(call, could, answer, news)
        if not answer["ok"] and any(window["popups"] for window in built.session.ok("list_windows")["windows"]):
            verdict, why = Verdict.FALSE, "it left a popup open"
        if not answer["ok"] and "Escape" in answer["error"]["suggestion"]:
            built.session.call("key", keys="Escape")
        said = "" if answer["ok"] else f"{answer['error']['code']}: {answer['error']['message'].splitlines()[0]}"
        return Outcome(call, could, verdict, " ".join(filter(None, [why, said])), seconds)

    def smaller(self) -> Iterator["Trial"]:
        """The last call is the one that fails."""
        for keep in (1, 2, len(self.calls) // 2):
            if 0 < keep < len(self.calls):
                yield replace(self, calls=self.calls[-keep:])
        if self.setting != Setting(self.setting.kit):
            yield replace(self, setting=Setting(self.setting.kit))
        for window in self.window.smaller():
            names = Model(window).places
            if self.calls[-1].name in names:
                yield replace(self, window=window, calls=tuple(call for call in self.calls if call.name in names))

    def shrunk(self, aquarium: str, failure: Outcome) -> "Trial":
        def fails_alike(trial: Trial) -> bool:
            return any((it.call, it.verdict) == (failure.call, failure.verdict) for it in trial.run(aquarium))

        before = self.calls[: self.calls.index(failure.call)] if failure.call in self.calls else ()
        least, tries = replace(self, calls=(*before, failure.call)), iter(range(MAX_SHRINKING_TRIES))
        while less := next((it for it, _ in zip(least.smaller(), tries, strict=False) if fails_alike(it)), None):
            least = less
        return least
