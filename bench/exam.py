"""What it costs when a whole class starts `developer-exam` at once, and ends it at once."""

from __future__ import annotations

import asyncio
import json
import time
from contextlib import AsyncExitStack

from clients import Failure, serve
from measure import Bench, megabytes

EXAM, SEATS = "developer-exam", 20


async def sitting(bench: Bench, size: int) -> tuple[float, float, float]:
    """Gives the seconds until all have begun, the memory of each, and the seconds from the end until all are marked."""
    with serve(bench, f"exam-{size}", enrolled=size, assignment=f"lab: {EXAM}, mode: exam") as server:
        instructor, cookies = server.enter(server.instructors_link), [server.enter(link) for link in server.links]
        async with AsyncExitStack() as stack:
            started = time.monotonic()
            pages = [await stack.enter_async_context(server.page(cookie, EXAM)) for cookie in cookies]
            await asyncio.gather(*(page.open() for page in pages))
            begun, memory = time.monotonic() - started, megabytes([pid for seat in server.seats() for pid in seat]) / size
            # A write at the very end, with nearly all undone, makes the checks wait longest.
            await asyncio.gather(*(page.run("kubectl create configmap last") for page in pages))
            ended = time.monotonic()
            for cookie in cookies:
                server.post(f"/api/exam/{EXAM}/finish", {}, cookie)
        async with server.socket("/api/class/live", instructor) as live:
            async for state in live:
                marks = [learner["seats"][EXAM]["mark"] for learner in json.loads(state)["learners"]]
                if all(marks):
                    break
        if any(mark["score"] != 0 for mark in marks):
            raise Failure(f"undone work was not marked 0: {marks}")
        return begun, memory, time.monotonic() - ended


def whole_class(bench: Bench) -> None:
    (start_of_one, _, end_of_one), (start, memory, end) = (asyncio.run(sitting(bench, size)) for size in (1, SEATS))
    bench.row(f"{SEATS} start {EXAM} at once, until the last has a prompt", f"{start:.0f} s, {start / start_of_one:.1f}x one alone")
    bench.row("Memory of each seat", f"{memory:.0f} MB")
    bench.row("They end at once, until the last is marked", f"{end:.0f} s, {end / end_of_one:.1f}x one alone")
