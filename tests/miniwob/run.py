#!/usr/bin/env python3
"""Solves MiniWoB++ tasks through Aquarium's default tools. docs/miniwob.md has the method."""

import argparse
import importlib
import os
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from agent import SOLVERS, Agent, CallFailed
from server import Pages

KINDS = ["apps", "clicks", "forms", "pointer", "text", "widgets"]
SEEDS = [1, 2, 3]
LEAST_TASKS = 60
LEAST_PERCENT = 98
# The controls of these pages that submit an answer, send, book or delete.
COMMITTING = re.compile(r'(button|link|text|generic|img) "(Submit|Send|Book|Delete|Remove|Order!)[^"]*"', re.IGNORECASE)
# How long a page gets to send its reward after the solver's last call.
REWARD_SECONDS = 5
CHROMIUM = [
    "chromium",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
    # The solvers know the order of a date's parts, and the names of the months, in this language.
    "--lang=en-US",
]


@dataclass
class Outcome:
    passed: bool
    silent: bool
    click_seconds: list[float]
    questions: list[str]


def play(agent: Agent, pages: Pages, task: str, seed: int) -> Outcome:
    episode = pages.show(task, seed)
    agent.click_seconds, agent.questions = [], []
    error: Exception | None = None
    try:
        agent.enter(episode.title)
        SOLVERS[task](agent)
    except ConnectionError:
        raise
    except Exception as caught:
        error = caught
    try:
        reward = episode.reward.result(REWARD_SECONDS)
    except TimeoutError:
        reward = None
    passed = reward == 1
    # An error that the solver expected and dealt with does not excuse a failure.
    silent = not passed and not isinstance(error, CallFailed)
    if error or not passed:
        why = str(error) if isinstance(error, CallFailed) else "every call said ok" + (f"; {error!r}" if error else "")
        score = "no reward" if reward is None else f"reward {reward:g}"
        print(f"{'note' if passed else 'FAIL'} {task}, seed {seed}, {score}: {' '.join(why.split())}", flush=True)
    return Outcome(passed, silent, agent.click_seconds, agent.questions)


def job(options: argparse.Namespace, episodes: Iterator[tuple[str, int]]) -> list[Outcome]:
    """Plays episodes in one session and one browser until none are left."""
    with tempfile.TemporaryDirectory(prefix="miniwob-") as home, Pages(options.pages) as pages:
        env = {"PATH": os.environ["PATH"], "HOME": home, "XDG_RUNTIME_DIR": home, "LANG": "C.UTF-8"}
        with closing(Agent(options.aquarium, env, options.verbose)) as agent:
            agent.call("open_app", command=[*CHROMIUM, pages.url], timeout_ms=50_000)
            return [play(agent, pages, task, seed) for task, seed in episodes]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aquarium", help="the binary")
    parser.add_argument("pages", type=Path, help="where pip put the miniwob package, or its html folder")
    parser.add_argument("tasks", nargs="*", metavar="task", help="by default, all")
    parser.add_argument("--jobs", type=int, default=1, help="sessions to run at once")
    parser.add_argument("--seed", type=int, action="append", help="play this seed in place of the fixed ones")
    parser.add_argument("--verbose", action="store_true", help="print every call and snapshot")
    options = parser.parse_intermixed_args()
    if unknown := [task for task in options.tasks if task not in SOLVERS]:
        parser.error(f"no solver for {', '.join(unknown)}")
    if options.jobs < 1:
        parser.error("--jobs must be 1 or more")
    roots = [root for root in (options.pages, options.pages / "miniwob/html") if (root / "core/core.js").is_file()]
    if not roots:
        parser.error(f"{options.pages} does not hold the MiniWoB++ pages")
    options.pages = roots[0]
    return options


def main() -> int:
    for kind in KINDS:
        importlib.import_module(f"solvers.{kind}")
    options = parse_options()
    tasks = options.tasks or sorted(SOLVERS)
    episodes = iter([(task, seed) for task in tasks for seed in options.seed or SEEDS])
    started = time.monotonic()
    with ThreadPoolExecutor(options.jobs) as pool:
        jobs = [pool.submit(job, options, episodes) for _ in range(options.jobs)]
        outcomes = [outcome for each in jobs for outcome in each.result()]

    passed = sum(outcome.passed for outcome in outcomes)
    silent = sum(outcome.silent for outcome in outcomes)
    print(
        f"{passed} of {len(outcomes)} episodes of {len(tasks)} tasks passed ({passed / len(outcomes):.1%}) "
        f"in {time.monotonic() - started:.0f} s; {silent} failed though every call said ok"
    )
    if clicks := [seconds for outcome in outcomes for seconds in outcome.click_seconds]:
        print(f"The median of {len(clicks)} clicks took {statistics.median(clicks) * 1000:.0f} ms")
    questions = [question for outcome in outcomes for question in outcome.questions]
    needless = [question for question in questions if not COMMITTING.search(question)]
    print(f"The person was asked {len(questions)} times, {len(needless)} of them needlessly", *needless, sep="\n")
    enough = bool(options.tasks) or len(tasks) >= LEAST_TASKS
    if not enough:
        print(f"There are solvers for fewer than {LEAST_TASKS} tasks")
    return 0 if enough and not silent and not needless and passed * 100 >= LEAST_PERCENT * len(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
