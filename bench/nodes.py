"""What simulated nodes add to the CPU that an attempt takes."""

from __future__ import annotations

import os
import resource
import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from measure import Bench, cpu_seconds, family

PLAIN = "op-scale"
WITH_NODES = "hpa-math"
# It begins with no Pod, so it shows what the nodes themselves cost.
EMPTY_NODES = "workloads"
STARTS = 5
# `labrun start` returns before the controllers of a lab without workloads have started.
SETTLE = 2
# Long enough to hold the collection of garbage that an idle Go program makes every two minutes.
IDLE = 120
TARGET = 1.5


def supervisors() -> set[int]:
    return {int(path.read_text()) for path in Path(os.environ["XDG_STATE_HOME"]).glob("labrun/attempts/*/cluster/supervisor.pid")}


def cpu_of_commands() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@contextmanager
def started(bench: Bench, lab: str, name: str) -> Iterator[tuple[list[int], float]]:
    """The processes of a new attempt, and the CPU time that they, `labrun start` and the lab's set-up have taken."""
    others = supervisors()
    before = cpu_of_commands()
    with bench.attempt(lab, f"{lab}-{name}"):
        time.sleep(SETTLE)
        (supervisor,) = supervisors() - others
        processes = family(supervisor)
        yield processes, cpu_of_commands() - before + cpu_seconds(processes)


def compare(bench: Bench, measure: str, with_nodes: float, plain: float, unit: str) -> None:
    result = f"{with_nodes:.1f}{unit} against {plain:.1f}{unit}, {with_nodes / plain:.2f}x"
    bench.row(f"{measure}, against {PLAIN}", result, f"at most {TARGET}x", with_nodes <= plain * TARGET)


def cost(bench: Bench) -> None:
    starts: dict[str, list[float]] = {WITH_NODES: [], EMPTY_NODES: [], PLAIN: []}
    for number in range(STARTS):
        for lab, times in starts.items():
            with started(bench, lab, str(number)) as (_, taken):
                times.append(taken)
    for lab in (WITH_NODES, EMPTY_NODES):
        compare(bench, f"CPU time to start {lab}", statistics.median(starts[lab]), statistics.median(starts[PLAIN]), " s")

    # Side by side, so that whatever else the machine does weighs on both.
    with started(bench, PLAIN, "idle") as (plain, _), started(bench, WITH_NODES, "idle") as (with_nodes, _):
        time.sleep(5)
        before = [cpu_seconds(with_nodes), cpu_seconds(plain)]
        time.sleep(IDLE)
        shares = [(cpu_seconds(processes) - used) * 100 / IDLE for processes, used in zip([with_nodes, plain], before, strict=True)]
    compare(bench, f"Share of a core for an idle {WITH_NODES}", shares[0], shares[1], "%")
