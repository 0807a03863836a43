"""What `labrun grade` costs."""

from __future__ import annotations

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import uuid
from functools import cache, partial
from pathlib import Path

import stock
from measure import PROJECT, Bench, Command, has_replay, output, seconds, watched

# The step that each mistake fails, the file, and the change.
MISTAKES = [
    (1, "shard-crd.yaml", "Namespaced", "Cluster"),
    (8, "scale-audit.sh", '[ "$mismatches" -eq 0 ]', "true"),
    (3, "after-scale.txt", "status.replicas=0", "status.replicas=5"),
    (5, "shard-hpa.yaml", "maxReplicas: 10", "maxReplicas: 100"),
    (6, "noselector.txt", "InvalidSelector", "FailedGetResourceMetric"),
]


@cache
def baseline(scratch: Path) -> tuple[float, Path]:
    taken, workspace = stock.do_op_scale(scratch / "stock")
    print(f"| Baseline: a stock control plane, and op-scale with plain kubectl | {taken:.1f} s | | |", flush=True)
    return taken, workspace


def make_class(bench: Bench, size: int, wrong_every: int) -> tuple[Command, list[list[int]]]:
    """The command that grades distinct submissions into class.json, and the steps that each must fail."""
    folders: list[Path] = []
    fails: list[list[int]] = []
    for number in range(size):
        folder = Path(shutil.copytree(baseline(bench.scratch)[1], bench.scratch / f"class-{size}/learner-{number:03}"))
        uid = uuid.uuid4()
        for file in [*folder.glob("*.yaml"), folder / "scale-audit.sh"]:
            file.write_text(re.sub(r"uid: \S+", f"uid: {uid}", file.read_text()) + f"# learner {number}\n")
        fails.append([])
        if number % wrong_every == wrong_every - 1:
            step, name, old, new = MISTAKES[number // wrong_every % len(MISTAKES)]
            (folder / name).write_text((folder / name).read_text().replace(old, new))
            fails[-1].append(step)
        folders.append(folder)
    return [bench.binary, "grade", "op-scale", *folders, "--format", "json", "--output", bench.scratch / "class.json"], fails


def failed_steps(bench: Bench) -> list[list[int]]:
    """Reads class.json, and removes it so that no later run can be judged by it."""
    report = json.loads((bench.scratch / "class.json").read_text())
    (bench.scratch / "class.json").unlink()
    return [[step["number"] for step in one["steps"] if step["status"] != "passed"] for one in report["submissions"]]


def one(bench: Bench) -> None:
    base, workspace = baseline(bench.scratch)
    command: Command = [bench.binary, "grade", "op-scale", workspace]
    taken = seconds(lambda: output(command), times=7)
    bench.row("One submission, start to report", f"{taken:.2f} s, {base / taken:.1f}x", "20x", base / taken >= 20)
    peak = max(watched(command, 0.1)[1])
    bench.row("Its peak memory, all processes", f"{peak:.0f} MB", "under 600 MB", peak < 600)
    (bench.scratch / "empty").mkdir()
    empty = seconds(lambda: output([bench.binary, "grade", "op-scale", bench.scratch / "empty"], codes=(1,)), times=3)
    bench.row("An empty submission", f"{empty:.1f} s", "no slower", empty <= taken)


def whole_class(bench: Bench) -> None:
    base, memory = baseline(bench.scratch)[0], {}
    for size in (10, 100):
        command, fails = make_class(bench, size, wrong_every=5)
        taken, samples = watched(command, 1)
        if failed_steps(bench) != fails:
            raise RuntimeError(f"the class of {size} was graded wrongly")
        # A longer run has more chances of a high sample, so the peaks alone would not compare.
        memory[size] = statistics.quantiles(samples, n=10)[-1], max(samples)
    each = taken / 100
    bench.row("A class of 100, for each submission", f"{each:.2f} s, {base / each:.1f}x", "15x", base / each >= 15)
    sizes = " and ".join(f"{usual:.0f} MB (peak {peak:.0f})" for usual, peak in memory.values())
    bench.row("Memory for classes of 10 and 100, 90th percentile", sizes, "flat: within 10%", memory[100][0] <= memory[10][0] * 1.1)


def steady(bench: Bench) -> None:
    command, fails = make_class(bench, 6, wrong_every=2)
    hogs = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(os.cpu_count() or 2)]
    try:
        right = 0
        for _ in range(5):
            output(command, codes=(1, 3))
            right += failed_steps(bench) == fails
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()
    bench.row("A class of 6, five times with every core busy", f"the right verdicts {right} times", "5 times", right == 5)


def labs(bench: Bench) -> None:
    for file in sorted(PROJECT.glob("labs/*/lab.yaml")):
        lab, text = file.parent.name, file.read_text()
        with bench.attempt(lab, f"solved-{lab}") as workspace:
            steps = bench.solve(workspace, bench.steps(lab))
        slowest = max(steps)
        bench.row(f"The slowest step of {lab}", f"{slowest:.1f} s, step {steps.index(slowest) + 1}", "15 s", slowest <= 15)
        if not has_replay(file.parent):
            continue
        limit = 120 if re.search(r"^needs:.*\bargocd\b", text, re.MULTILINE) else 90
        taken = seconds(partial(bench.labrun, "grade", lab, workspace))
        bench.row(f"Grading {lab}", f"{taken:.1f} s", f"under {limit} s", taken < limit)
