"""Timing commands, and reading the memory and CPU time of processes."""

from __future__ import annotations

import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
Command = Sequence[str | Path]


@dataclass
class Bench:
    binary: str
    scratch: Path
    missed: bool = False

    def labrun(self, *args: str | Path) -> str:
        return output([self.binary, *args])

    def row(self, measure: str, result: str, target: str = "", met: bool | None = None) -> None:
        self.missed |= met is False
        print(f"| {measure} | {result} | {target} | {'' if met is None else 'yes' if met else 'NO'} |", flush=True)

    @contextmanager
    def attempt(self, lab: str, name: str) -> Iterator[Path]:
        """A running attempt's workspace, which stays when the attempt is deleted."""
        workspace = self.scratch / name
        try:
            self.labrun("start", lab, "--dir", workspace, "--no-shell")
            yield workspace
        finally:
            self.labrun("stop", "--delete", "--dir", workspace)

    def steps(self, lab: str) -> int:
        """How many an attempt has."""
        return next(int(line.split()[1]) for line in self.labrun("list").splitlines() if line.split()[0] == lab)

    def solve(self, workspace: Path, steps: int) -> list[float]:
        """How long each step took, from its first command until its checks passed."""
        return [seconds(partial(self.labrun, "solve", str(step), "--dir", workspace)) for step in range(1, steps + 1)]


def program(name: str) -> Path:
    """One of the programs that labrun has fetched."""
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    return next(cache.glob(f"labrun/programs/*/bin/{name}"))


def output(command: Command, codes: Sequence[int] = (0,), env: dict[str, str] | None = None, cwd: Path | None = None) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False, env=env and {**os.environ, **env}, cwd=cwd)
    if done.returncode not in codes:
        raise RuntimeError(f"{command} exited with {done.returncode}:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return done.stdout


def seconds(work: Callable[[], object], times: int = 1) -> float:
    """The median time of `work`."""
    taken = []
    for _ in range(times):
        started = time.monotonic()
        work()
        taken.append(time.monotonic() - started)
    return statistics.median(taken)


def stat(pid: int) -> list[str]:
    """The fields of /proc/PID/stat from the state on, or nothing if the process has gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return []


def family(root: int) -> list[int]:
    """A process and all below it."""
    parents = {int(name): int(fields[1]) for name in os.listdir("/proc") if name.isdigit() and (fields := stat(int(name)))}
    found = [root]
    for member in found:
        found.extend(pid for pid, parent in parents.items() if parent == member)
    return found


def cpu_seconds(pids: list[int]) -> float:
    return sum(int(ticks) for pid in pids for ticks in stat(pid)[11:13]) / os.sysconf("SC_CLK_TCK")


def megabytes(pids: list[int]) -> float:
    """Proportional set size: all resident memory, with a page that processes share counted once."""
    total = 0
    for pid in pids:
        try:
            lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
        except OSError:
            continue
        total += sum(int(line.split()[1]) for line in lines if line.startswith("Pss:"))
    return total * 1024 / 1e6


def watched(command: Command, interval: float) -> tuple[float, list[float]]:
    """How long a command took, and samples of the memory of all its processes."""
    started = time.monotonic()
    samples: list[float] = []
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while True:
            try:
                process.wait(interval)
                return time.monotonic() - started, samples
            except subprocess.TimeoutExpired:
                samples.append(megabytes(family(process.pid)))


def has_replay(lab: Path) -> bool:
    """Whether files alone can earn anything in the lab with this folder."""
    return any(lab.glob("steps/*/replay.sh")) or any(lab.glob("steps/*/solution"))
