"""What a learner waits for."""

from __future__ import annotations

import json
import os
import resource
import shlex
import statistics
import time
from functools import partial
from pathlib import Path

from measure import Bench, cpu_seconds, family, output, program, seconds

IDLE = 30
GROWTHS = (10, 100)


def cluster_folder() -> Path:
    """That of the only attempt."""
    (folder,) = Path(os.environ["XDG_STATE_HOME"]).glob("labrun/attempts/*/cluster")
    return folder


def learners_env(bench: Bench, workspace: Path) -> dict[str, str]:
    exports = (shlex.split(line)[1].split("=", 1) for line in bench.labrun("env", "--dir", workspace).splitlines())
    return {name: value for name, value in exports}


def check_and_idle(bench: Bench) -> None:
    with bench.attempt("op-scale", "checked") as workspace:
        bench.solve(workspace, 8)
        env = learners_env(bench, workspace)
        cluster = cluster_folder()
        history = cluster / "audit/audit.log"

        def compare(when: str) -> None:
            get = seconds(lambda: output([program("kubectl"), "get", "shard", "a"], env=env), times=15)
            worst = max(seconds(partial(bench.labrun, "check", str(step), "--dir", workspace), times=7) for step in range(1, 8))
            result = f"{worst * 1000:.0f} ms against {get * 1000:.0f} ms"
            bench.row(f"Checking the slowest of steps 1 to 7, {when}", result, "one `kubectl get`", worst <= get)

        compare("at the lab's end")
        time.sleep(5)
        processes = family(int((cluster / "supervisor.pid").read_text()))
        size, used = history.stat().st_size, cpu_seconds(processes)
        time.sleep(IDLE)
        share, growth = (cpu_seconds(processes) - used) / IDLE, history.stat().st_size - size
        bench.row(f"An idle attempt, over {IDLE} s", f"{share:.1%} of a core", "under 10%", share < 0.1)
        bench.row("Growth of its history", f"{growth} bytes", "none", growth == 0)

        with history.open("ab") as log:
            log.write(history.read_bytes() * 9)
        compare("with that history ten times over")


def cpu_of_check(bench: Bench, workspace: Path) -> float:
    """The median CPU time of checking every step, of which some must fail."""
    taken = []
    for _ in range(3):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        output([bench.binary, "check", "--dir", workspace], codes=[1])
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        taken.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return statistics.median(taken)


def is_learners(line: bytes) -> bool:
    return bool(line.strip() and json.loads(line)["user"]["username"] == "labrun:learner")


def long_history(bench: Bench) -> None:
    """A learner who is stuck at the last step, with two earlier answers wrong, and who makes every request again and again."""
    with bench.attempt("op-scale", "retried") as workspace:
        bench.solve(workspace, 7)
        env = learners_env(bench, workspace)
        for replicas in (3, 4, 2, 4, 5, 4):
            for target in ("shard/a", "relay/r"):
                output([program("kubectl"), "scale", target, f"--replicas={replicas}"], env=env)
                output([program("kubectl"), "get", target, "--subresource=scale"], codes=[0, 1], env=env)
        # No search of the history ends early for a Scale that was never served, or a file that was never applied.
        saved, manifest = workspace / "scale-initial.yaml", workspace / "relay-r.yaml"
        saved.write_text(saved.read_text().replace("uid: ", "uid: x"))
        manifest.write_text(manifest.read_text().replace("replicas: 2", "replicas: 77"))

        history = cluster_folder() / "audit/audit.log"
        retries = list(filter(is_learners, history.read_bytes().splitlines(keepends=True)))
        usual = cpu_of_check(bench, workspace)
        bench.row(f"CPU of `labrun check` after the learner's usual {len(retries)} requests", f"{usual * 1000:.0f} ms")
        copies = 1
        for growth in GROWTHS:
            with history.open("ab") as log:
                log.write(b"".join(retries) * (growth - copies))
            copies = growth
            taken = cpu_of_check(bench, workspace)
            result = f"{taken * 1000:.0f} ms, {taken / usual:.1f}x"
            bench.row(f"The same after {growth} times as many", result, f"at most {growth}x", taken <= usual * growth)


def start(bench: Bench) -> None:
    bench.labrun("setup", "--backend", "kind")
    kind = [str(program("kind")), "--name", f"labrun-bench-{os.getpid()}", "--kubeconfig", str(bench.scratch / "kind.kubeconfig")]
    image = ["--image", os.environ["LABRUN_KIND_IMAGE"]] if "LABRUN_KIND_IMAGE" in os.environ else []
    bases, times, boots = [], [], []
    # They take turns, so that a change in the machine's speed meets both.
    for number in range(9):
        if number % 3 == 0:
            try:
                bases.append(seconds(lambda: output([kind[0], "create", "cluster", *kind[1:], *image])))
            finally:
                output([kind[0], "delete", "cluster", *kind[1:]])
        started = time.monotonic()
        with bench.attempt("op-scale", f"started-{number}"):
            times.append(time.monotonic() - started)
            # labrun writes one just before it runs the API server, and the other once that is ready.
            launched, ready = ((cluster_folder() / name).stat().st_mtime for name in ("endpoint.json", "bootstrapped"))
            boots.append(ready - launched)
    base, taken, boot = (statistics.median(figures) for figures in (bases, times, boots))
    bench.row("`labrun start op-scale` against `kind create cluster`", f"{taken:.2f} s against {base:.1f} s, {base / taken:.1f}x", "20x", base / taken >= 20)
    bench.row("Of that, the API server's own boot", f"{boot:.2f} s, {boot / taken:.0%}, which allows at most {base / boot:.1f}x")
