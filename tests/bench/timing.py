"""Taking times, and printing them."""

import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
# Fewer samples than this have no slowest twentieth.
LEAST_FOR_P95 = 20


class Stopwatch:
    def __init__(self) -> None:
        self.samples: dict[str, list[float]] = defaultdict(list)

    def time(self, work: str, action: Callable[..., T]) -> T:
        began = time.perf_counter()
        result = action()
        self.samples[f"{work}, ms"].append((time.perf_counter() - began) * 1000)
        return result


def figure(samples: list[float]) -> str:
    median, p95 = statistics.median(samples), sorted(samples)[round(0.95 * (len(samples) - 1))]
    shown = [
        f"{it:,.0f}" if it >= 100 or isinstance(it, int) else f"{it:.1f}" if it >= 1 else f"{it:.2f}"
        for it in (median, p95)
    ]
    return shown[0] if len(samples) < LEAST_FOR_P95 or shown[0] == shown[1] else f"{shown[0]} ({shown[1]})"


def print_table(columns: dict[str, Stopwatch]) -> None:
    print(f"\n| Median (p95) | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for work in next(iter(columns.values())).samples:
        cells = (figure(watch.samples[work]) if work in watch.samples else "" for watch in columns.values())
        print(f"| {work} | {' | '.join(cells)} |", flush=True)
