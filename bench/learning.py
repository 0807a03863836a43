"""What a learner waits for."""

from __future__ import annotations

import os
import shlex
import time
from pathlib import Path

from measure import Bench, cpu_seconds, family, output, program, seconds

IDLE = 30


def check_and_idle(bench: Bench) -> None:
    with bench.attempt("op-scale", "checked") as workspace:
        bench.solve(workspace, 8)
        exports = (shlex.split(line)[1].split("=", 1) for line in bench.labrun("env", "--dir", workspace).splitlines())
        env = {name: value for name, value in exports}
        cluster = Path(env["KUBECONFIG"]).parent
        history = cluster / "audit/audit.log"

        def compare(when: str) -> None:
            get = seconds(lambda: output([program("kubectl"), "get", "shard", "a"], env=env), times=15)
            worst = max(seconds(lambda: bench.labrun("check", str(step), "--dir", workspace), times=7) for step in range(1, 8))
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


def start(bench: Bench) -> None:
    bench.labrun("setup", "--backend", "kind")
    kind = [str(program("kind")), "--name", f"labrun-bench-{os.getpid()}", "--kubeconfig", str(bench.scratch / "kind.kubeconfig")]
    image = ["--image", os.environ["LABRUN_KIND_IMAGE"]] if "LABRUN_KIND_IMAGE" in os.environ else []
    try:
        base = seconds(lambda: output([kind[0], "create", "cluster", *kind[1:], *image]))
    finally:
        output([kind[0], "delete", "cluster", *kind[1:]])

    times = []
    for number in range(5):
        started = time.monotonic()
        with bench.attempt("op-scale", f"started-{number}"):
            times.append(time.monotonic() - started)
    taken = sorted(times)[2]
    bench.row("`labrun start op-scale` against `kind create cluster`", f"{taken:.2f} s against {base:.1f} s, {base / taken:.1f}x", "7x", base / taken >= 7)
