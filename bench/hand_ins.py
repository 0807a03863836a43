"""What a hand-in weighs, and what grading one costs."""

from __future__ import annotations

import re
from functools import partial
from pathlib import Path

from grading import MISTAKES, baseline, failed_steps
from measure import PROJECT, Bench, Command, has_replay, seconds, watched

MEGABYTE = 1e6


def each_lab(bench: Bench) -> None:
    for file in sorted(PROJECT.glob("labs/*/lab.yaml")):
        lab, text = file.parent.name, file.read_text()
        hand_in = bench.scratch / f"{lab}.zip"
        with bench.attempt(lab, f"handed-in-{lab}") as workspace:
            bench.solve(workspace, bench.steps(lab))
            bench.labrun("submit", "--dir", workspace, "--git", "--output", hand_in)
        # Without the record, the same folder is replayed. Any verdict but full marks makes `grade` fail the run.
        record = (workspace / "hand-in.labrun").rename(bench.scratch / f"{lab}.labrun")
        zipped, plain = hand_in.stat().st_size, record.stat().st_size
        sizes = f"{zipped / 1e3:.0f} kB, or {plain / 1e3:.0f} kB to commit"
        bench.row(f"A hand-in of {lab}", sizes, "under 1 MB", max(zipped, plain) < MEGABYTE)
        taken = seconds(partial(bench.labrun, "grade", lab, hand_in, "--credit-solved"), times=3)
        if not has_replay(file.parent):
            bench.row("Grading it", f"{taken:.2f} s")
            continue
        replay = seconds(partial(bench.labrun, "grade", lab, workspace))
        result = f"{taken:.2f} s against {replay:.1f} s, {replay / taken:.1f}x"
        if re.search(r"^needs:", text, re.MULTILINE):
            bench.row("Grading it, against its replay", result, "10x", replay / taken >= 10)
        else:
            bench.row("Grading it, against its replay", result)


def whole_class(bench: Bench) -> None:
    """The hand-ins come from one attempt, with a file or two changed for each. No verdict is reused between them."""
    base = baseline(bench.scratch)[0]
    hand_ins: list[Path] = []
    fails: list[list[int]] = []
    with bench.attempt("op-scale", "class-of-hand-ins") as workspace:
        bench.solve(workspace, 8)
        right = {file: file.read_text() for file in workspace.iterdir() if file.is_file()}
        for number in range(100):
            for file, text in right.items():
                file.write_text(text + f"# learner {number}\n" * (file.suffix == ".sh"))
            fails.append([])
            if number % 5 == 4:
                step, name, old, new = MISTAKES[number // 5 % len(MISTAKES)]
                (workspace / name).write_text((workspace / name).read_text().replace(old, new))
                fails[-1].append(step)
            hand_ins.append(bench.scratch / f"learner-{number:03}.zip")
            bench.labrun("submit", "--dir", workspace, "--output", hand_ins[-1])
    command: Command = [bench.binary, "grade", "op-scale", *hand_ins, "--credit-solved", "--output", bench.scratch / "class.json"]
    taken, samples = watched(command, 1)
    if failed_steps(bench) != fails:
        raise RuntimeError("the class of hand-ins was graded wrongly")
    each = taken / len(hand_ins)
    bench.row("A class of 100 hand-ins, for each", f"{each:.2f} s, {base / each:.1f}x", "30x", base / each >= 30)
    bench.row("Its peak memory", f"{max(samples):.0f} MB")
