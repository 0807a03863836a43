"""How quickly Chromium opens and filters the HTML report of a large class."""

from __future__ import annotations

import copy
import http.client
import json
import os
import random
import re
import shutil
import statistics
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from grading import MISTAKES
from measure import Bench, output

Json = Any
Post = Callable[[str, Json], Json]
SMALL, LARGE, TIMES = 50, 5000, 5

# Each time runs until the frame that shows the result has been drawn.
DRAWN = "const drawn = () => new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))));"
OPEN = DRAWN + "return drawn();"
USE = DRAWN + """
const set = (id, value) => () => {
  const control = document.getElementById(id);
  control.value = value;
  control.dispatchEvent(new Event(id === "find" ? "input" : "change"));
};
const options = id => [...document.getElementById(id).options].reverse().map(option => set(id, option.value));
const click = selector => () => document.querySelector(selector).click();
const actions = [
  ...["l", "learner-1", "learner-12", "nobody", ""].map(text => set("find", text)),
  ...options("show"), ...options("order"), ...[".common button", ".common button", "summary"].map(click),
];
return (async () => {
  const taken = [];
  for (const action of actions) {
    const started = await drawn();
    action();
    taken.push(await drawn() - started);
  }
  return taken;
})();
"""


def real_report(bench: Bench) -> Json:
    """op-scale graded for right work, for each usual mistake, and for nothing at all."""
    with bench.attempt("op-scale", "page-right") as workspace:
        bench.solve(workspace, 8)
    folders = [workspace, bench.scratch / "page-empty"]
    folders[1].mkdir()
    for step, name, old, new in MISTAKES:
        folders.append(Path(shutil.copytree(workspace, bench.scratch / f"page-wrong-{step}")))
        (folders[-1] / name).write_text((workspace / name).read_text().replace(old, new))
    return json.loads(output([bench.binary, "grade", "op-scale", *folders, "--reveal", "--format", "json"], codes=(1,)))


def learner(real: list[Json], number: int, chance: random.Random) -> Json:
    """Steps drawn from the real submissions, with text of the learner's own wherever a check quotes some."""
    best = max(real, key=lambda one: one["score"])
    skill = chance.random() ** 0.5
    sources = [best if chance.random() < skill else chance.choice(real) for _ in best["steps"]]
    steps = [copy.deepcopy(source["steps"][index]) for index, source in enumerate(sources)]
    for step in steps:
        for check in step["checks"]:
            if check["status"] == "failed":
                check["found"] = f"{check.get('found', '')} {chance.getrandbits(64):x}"
        if chance.random() < 0.02:
            step.update(solved=True, score=0)
    by_files = chance.random() < 0.1
    if by_files and steps[-1]["status"] == "failed":
        steps[-1]["needs_hand_in"] = True
    score = sum(step["score"] for step in steps)
    time = f"2026-06-{chance.randint(1, 28):02}T{{:02}}:{chance.randrange(60):02}:00Z"
    attempt = {"id": f"a{number}", "started": time.format(9), "submitted": time.format(chance.randint(10, 23))}
    return {
        "name": f"learner-{chance.getrandbits(24)}-{number}",
        "lms_id": str(100_000 + number),
        "late": chance.random() < 0.1,
        "judged": "files" if by_files else "hand-in",
        "attempt": None if by_files else {**attempt, "hints": chance.randrange(9), "resets": chance.randrange(3)},
        "seed": "shared" if chance.random() < 0.03 else f"{chance.getrandbits(64):x}",
        "status": "passed" if score == best["max_score"] and all(step["status"] == "passed" for step in steps) else "failed",
        "score": score,
        "max_score": best["max_score"],
        "steps": steps,
    }


def make_page(bench: Bench, report: Json, size: int) -> Path:
    chance = random.Random(1)
    saved, page = (bench.scratch / f"page-{size}.{ending}" for ending in ("json", "html"))
    saved.write_text(json.dumps({**report, "submissions": [learner(report["submissions"], n, chance) for n in range(size)]}))
    bench.labrun("report", saved, "--output", page, "--exit-zero")
    return page


@contextmanager
def chromium() -> Iterator[Post]:
    """Gives a function that sends one WebDriver command."""
    with subprocess.Popen(["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True) as driver:
        try:
            port = next(int(found[1]) for line in driver.stdout or [] if (found := re.search(r"successfully on port (\d+)", line)))

            def send(method: str, path: str, body: Json) -> Json:
                connection = http.client.HTTPConnection("127.0.0.1", port, timeout=600)
                connection.request(method, path, json.dumps(body))
                response = connection.getresponse()
                value = json.load(response)["value"]
                if response.status != 200:
                    raise RuntimeError(f"chromedriver refused {path}: {value['message']}")
                return value

            args = ["--headless", "--disable-gpu", "--disable-dev-shm-usage", "--disable-component-update", "--window-size=1400,1000"]
            # Chromium's sandbox refuses to run as root.
            args += ["--no-sandbox"] if os.geteuid() == 0 else []
            wanted = {"goog:chromeOptions": {"args": args}, "timeouts": {"script": 600_000}}
            session = "/session/" + send("POST", "/session", {"capabilities": {"alwaysMatch": wanted}})["sessionId"]
            try:
                yield lambda path, body: send("POST", session + path, body)
            finally:
                send("DELETE", session, {})
        finally:
            driver.kill()


def milliseconds(post: Post, page: Path) -> tuple[float, float]:
    """The median time to open the page, and that of the slowest way to filter, order or open a row of it."""
    opening, using = [], []
    for _ in range(TIMES):
        post("/url", {"url": "about:blank"})
        post("/url", {"url": page.as_uri()})
        opening.append(post("/execute/sync", {"script": OPEN, "args": []}))
        using.append(post("/execute/sync", {"script": USE, "args": []}))
    return statistics.median(opening), max(statistics.median(times) for times in zip(*using, strict=True))


def large_class(bench: Bench) -> None:
    report = real_report(bench)
    pages = [make_page(bench, report, size) for size in (SMALL, LARGE)]
    with chromium() as post:
        small, large = (milliseconds(post, page) for page in pages)
    for index, (measure, limit) in enumerate([(f"Opening the page of {LARGE:,}", 1000), ("Its slowest filter", 100)]):
        result = f"{large[index]:.0f} ms, {large[index] / small[index]:.1f}x the {small[index]:.0f} ms of a class of {SMALL}"
        bench.row(measure, result, f"under {limit} ms", large[index] < limit)
    bench.row("Its size", f"{pages[1].stat().st_size / 1e6:.1f} MB")
