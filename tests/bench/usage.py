"""Memory and processor time of a contender's processes."""

import os
import time
from pathlib import Path

MARKER = "BENCH_MARK"


def read(pid: int, name: str) -> str:
    try:
        return Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    except OSError:
        return ""


def processes(mark: str) -> list[int]:
    """Those that were given the mark, and their descendants: both contenders detach their sessions."""
    pids = [int(name) for name in os.listdir("/proc") if name.isdigit()]
    found = [pid for pid in pids if f"{MARKER}={mark}\0" in read(pid, "environ")]
    parents = {pid: read(pid, "stat").rpartition(") ")[2].split(" ")[1:2] for pid in pids}
    for parent in found:
        found.extend(pid for pid in pids if parents[pid] == [str(parent)] and pid not in found)
    return found


def megabytes(pids: list[int]) -> float:
    lines = (line for pid in pids for line in read(pid, "smaps_rollup").splitlines())
    return sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")) / 1024


def processor_seconds(pids: list[int]) -> float:
    threads = (thread for pid in pids for thread in Path(f"/proc/{pid}/task").glob("*/schedstat"))
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def percent_of_a_core(pids: list[int], seconds: float) -> float:
    before = processor_seconds(pids)
    # The passing of time is what is measured.
    time.sleep(seconds)
    return (processor_seconds(pids) - before) / seconds * 100
