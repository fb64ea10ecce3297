#!/usr/bin/env python3
"""Hunts for false answers in generated windows. docs/hunt.md has the method."""

import argparse
import json
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from calls import Model, Verdict
from kits import KITS
from trial import CALLS, Outcome, Trial

LEAST_REACH = 0.99
# Of fewer calls, one miss would decide the share.
ENOUGH_TO_JUDGE = 1000
# One window in this many runs beside busy loops.
LOADED_EVERY = 5
BUSY_LOOPS = 2


@contextmanager
def load(loops: int) -> Iterator[None]:
    # The kernel shares the cores out by session, so each loop has its own.
    busy = [subprocess.Popen(["sh", "-c", "while :; do :; done"], start_new_session=True) for _ in range(loops)]
    try:
        yield
    finally:
        for loop in busy:
            loop.kill()
            loop.wait()


def hunt(options: argparse.Namespace, label: str, trial: Trial, is_loaded: bool) -> Counter[str]:
    outcomes: list[Outcome] = []
    with load(BUSY_LOOPS * is_loaded):
        try:
            for outcome in trial.run(options.aquarium, options.pictures):
                outcomes.append(outcome)
                if outcome.verdict != Verdict.RIGHT or options.verbose:
                    report(label, trial, outcome)
        except RuntimeError as error:
            print(f"broken {label}: {error}", flush=True)
            return Counter(broken=1)
        failures = [it for it in outcomes if it.verdict == Verdict.FALSE or options.shrink == it.verdict.value]
        if failures and options.shrink != "none":
            print(f"shrunk {label}: {trial.shrunk(options.aquarium, failures[-1]).stored()}", flush=True)
    counts = Counter(outcome.verdict.value for outcome in outcomes)
    return counts + Counter(
        calls=len(outcomes), loaded=len(outcomes) * is_loaded, could=sum(it.could for it in outcomes)
    )


def report(label: str, trial: Trial, outcome: Outcome) -> None:
    call, setting = outcome.call, trial.setting
    part, above = Model(trial.window).places.get(call.name, (trial.window, ()))
    place = ">".join("+".join([it.kind, *sorted(it.flags - {"open"})]) for it in (*above[2:], part))
    how = f"x{setting.scale:g}{' rtl' * setting.is_right_to_left}{' x11' * setting.is_on_x11}"
    asked = f"{call.verb} {call.name!r} {call.value}".strip()
    size = f"({part.count})" if part.count else ""
    print(
        f"{outcome.verdict.value} {label} {how} {place}{size}: {asked}, {outcome.seconds:.1f} s: {outcome.why}",
        flush=True,
    )


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aquarium", help="the program")
    parser.add_argument("kits", nargs="+", choices=KITS, metavar="kit", help=", ".join(KITS))
    parser.add_argument("--seed", type=int, default=1, help="the first seed")
    parser.add_argument("--windows", type=int, default=1, help="how many seeds to try in each toolkit")
    parser.add_argument("--calls", type=int, default=CALLS, help="how many calls to make in each window")
    parser.add_argument("--cases", type=Path, nargs="+", default=[], help="files of windows in which a miss fails too")
    parser.add_argument("--jobs", type=int, default=1, help="how many windows to run at once")
    parser.add_argument("--calm", action="store_true", help="start no busy loops")
    parser.add_argument("--shrink", choices=["none", "false", "missed"], default="false", help="what to shrink")
    parser.add_argument("--pictures", type=Path, help="a folder for the screen and the raw trees after a failure")
    parser.add_argument("--verbose", action="store_true", help="print every call")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    seeds = range(options.seed, options.seed + options.windows)
    trials = [
        (f"{kit} {seed}", Trial.of(kit, seed, options.calls), seed % LOADED_EVERY == 0 and not options.calm)
        for seed in seeds
        for kit in options.kits
    ]
    for file in options.cases:
        for number, line in enumerate(file.read_text().splitlines(), 1):
            if (case := Trial.load(json.loads(line))).setting.kit in options.kits:
                trials.append((f"{case.setting.kit} {file.name}:{number}", case, False))
    with ThreadPoolExecutor(options.jobs) as pool:
        results = list(pool.map(lambda trial: hunt(options, *trial), trials))
    totals: dict[str, Counter[str]] = {kit: Counter() for kit in [*options.kits, "all"]}
    for (_, trial, _), counts in zip(trials, results, strict=True):
        totals[trial.setting.kit] += counts
        totals["all"] += counts
    print(
        "| Toolkit | Calls | Under load | False answers | A person could | Done of those |\n|---|---|---|---|---|---|"
    )
    for kit, it in totals.items():
        reach = 1 - it["missed"] / max(it["could"], 1)
        print(f"| {kit} | {it['calls']} | {it['loaded']} | {it['false']} | {it['could']} | {reach:.1%} |")
    total, (of_seeds, of_cases) = (
        totals["all"],
        (results[: len(seeds) * len(options.kits)], results[len(seeds) * len(options.kits) :]),
    )
    missed, could = (sum(it[key] for it in of_seeds) for key in ("missed", "could"))
    is_short = any(it["missed"] for it in of_cases) or (could >= ENOUGH_TO_JUDGE and missed > (1 - LEAST_REACH) * could)
    return int(bool(total["false"] or total["broken"] or is_short or not total["calls"]))


if __name__ == "__main__":
    sys.exit(main())
