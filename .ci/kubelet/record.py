"""Gives the cases to the cluster that kubectl reaches, and writes what its Pods showed. usage: record.py SECONDS FILE"""

import json
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cases
from cases import Object

LOGGED = ["exit-3-never", "exit-3-always", "vol-no-driver", "image-upper", "image-never", "init-for-ever", "placed-cpu"]


def kubectl(*words: str, given: str | None = None) -> str:
    return subprocess.run(["kubectl", *words], input=given, text=True, check=True, stdout=subprocess.PIPE).stdout


def listed(kind: str) -> Any:
    return json.loads(kubectl("get", kind, "-o", "json"))["items"]


def create(objects: list[Object]) -> None:
    kubectl("create", "-f", "-", given=json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}))


def logs(name: str, *flags: str) -> str:
    done = subprocess.run(["kubectl", "logs", name, "-c", "app", *flags], text=True, check=False, capture_output=True)
    return done.stdout + done.stderr


@contextmanager
def following(*words: str) -> Iterator[list[str]]:
    """The lines that a watch has printed so far."""
    lines: list[str] = []
    with subprocess.Popen(["kubectl", "get", *words], text=True, stdout=subprocess.PIPE) as watch:
        threading.Thread(target=lines.extend, args=(watch.stdout,), daemon=True).start()
        try:
            yield lines
        finally:
            watch.terminate()


def snapshot(changes: list[str], rows: list[str]) -> Object:
    """How things stand now, and every version of every Pod so far."""
    return {
        "pods": listed("pods"),
        "jobs": listed("jobs"),
        "events": listed("events"),
        "logs": {name: [logs(name), logs(name, "--previous")] for name in LOGGED},
        "versions": [json.loads(change)["object"] for change in changes],
        "rows": list(rows),
    }


def main(seconds: int, file: Path) -> None:
    node = listed("nodes")[0]["metadata"]["name"]
    kubectl("wait", "--for=create", "serviceaccount/default", "--timeout=120s")
    with (
        following("--raw", "/api/v1/namespaces/default/pods?watch=1") as changes,
        following("pods", "--watch", "--no-headers") as rows,
    ):
        create(cases.referred_to())
        create(cases.workloads(node))
        time.sleep(seconds)
        broken = snapshot(changes, rows)
        create(cases.added_later())
        for change in cases.CHANGES:
            kubectl(*change)
        time.sleep(seconds)
        file.write_text(json.dumps({"broken": broken, "mended": snapshot(changes, rows)}))


if __name__ == "__main__":
    main(int(sys.argv[1]), Path(sys.argv[2]))
