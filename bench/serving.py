"""What a seat of `labrun serve` costs, alone and in a crowd."""

from __future__ import annotations

import asyncio
import json
import random
import re
import statistics
import time
from contextlib import AsyncExitStack
from dataclasses import dataclass

from clients import LAB, PATIENCE, Failure, Page, Server, Shell, lab_shell, serve
from learning import cluster_folder
from measure import Bench, family, megabytes, output, stat

TIMES = 5
ROUNDS, CALLS = 7, 10
ENROLLED, AWAKE = 200, 40
# In seconds. SETTLE is enough for the next warm seat to start, and AGE is a cluster's when its memory is measured.
SETTLE, AGE, SLEEP_AFTER = 15, 60, 15
TYPING, COMMAND_EVERY = 60, 30

COMMAND = "kubectl get namespaces"
WORDS = ["scale", "the", "shard", "relay", "to", "four", "replicas", "and", "apply", "it"]


async def joining(bench: Bench) -> None:
    starts, joins = [], []
    for number in range(TIMES):
        started = time.monotonic()
        with bench.attempt(LAB, f"seat-started-{number}"):
            starts.append(time.monotonic() - started)
    with serve(bench, "joining") as server:
        instructor = server.enter(server.instructors_link)
        for number in range(TIMES):
            await asyncio.sleep(SETTLE)
            started = time.monotonic()
            async with server.page(server.enter(server.links[0], f"Learner {number}")) as page:
                await page.open()
                joins.append(time.monotonic() - started)
                if {"queued", "starting"} & set(page.states):
                    raise Failure(f"no seat was warm after {SETTLE} s")
            async with server.socket("/api/class/live", instructor) as live:
                for learner in json.loads(await live.recv())["learners"]:
                    server.post("/api/class/orders", {"order": "remove", "learner": learner["id"]}, instructor)
    taken, base = statistics.median(joins), statistics.median(starts)
    result = f"{taken:.2f} s against {base:.2f} s, {taken / base:.2f}x"
    bench.row(f"From joining to a prompt, against `labrun start {LAB}`", result, "at most 0.5x", taken <= base / 2)


async def command_seconds(shell: Shell) -> float:
    """By the shell's own clock, so that the way to the shell is not counted."""
    loop = f"for ((n = 0; n < {CALLS}; n++)); do {COMMAND} >/dev/null || break; done"
    printed = await shell.run(f"t=${{EPOCHREALTIME/[.,]}}; {loop}; echo $n took $((${{EPOCHREALTIME/[.,]}} - t))")
    if not (found := re.search(rf"\b{CALLS} took (\d+)", printed)):
        raise Failure(f"`{COMMAND}` failed: {printed}")
    return int(found[1]) / 1e6 / CALLS


async def kubectl(bench: Bench) -> None:
    with serve(bench, "kubectl", "--max-awake", "1") as server, bench.attempt(LAB, "seat-kubectl") as workspace:
        async with server.page(server.enter(server.links[0], "Learner")) as page, lab_shell(bench, workspace) as terminal:
            await page.open()
            await asyncio.sleep(SETTLE)
            # The first round fills kubectl's caches.
            rounds = [(await command_seconds(page), await command_seconds(terminal)) for _ in range(ROUNDS + 1)][1:]
    taken, base = (statistics.median(times) for times in zip(*rounds, strict=True))
    result = f"{taken * 1000:.0f} ms against {base * 1000:.0f} ms, {taken / base:.2f}x"
    bench.row(f"`{COMMAND}` in a seat, against a terminal attempt", result, "at most 1.3x", taken <= base * 1.3)


async def grow_old(shell: Shell, born: float) -> None:
    await shell.run(COMMAND)
    await asyncio.sleep(born + AGE - time.monotonic())


async def memory(bench: Bench) -> None:
    """One after the other, since two clusters would share the pages of their programs."""
    born = time.monotonic()
    with bench.attempt(LAB, "seat-memory") as workspace:
        async with lab_shell(bench, workspace) as terminal:
            await grow_old(terminal, born)
            base = megabytes(family(int((cluster_folder() / "supervisor.pid").read_text())) + family(terminal.pid))
    with serve(bench, "memory", "--max-awake", "1") as server:
        born = time.monotonic()
        async with server.page(server.enter(server.links[0], "Learner")) as page:
            await page.open()
            await grow_old(page, born)
            (processes,) = server.seats()
            used, servers = megabytes(processes), megabytes([server.pid])
    result = f"{used:.0f} MB against {base:.0f} MB, {used / base:.2f}x; the server has {servers:.0f} MB more"
    bench.row(f"Memory of an awake seat, against a terminal attempt, both {AGE} s old", result, "at most 1.2x", used <= base * 1.2)


async def fall_asleep(server: Server, page: Page) -> int:
    """How many processes are left, counting any that the seat had and that is no longer below the server."""
    had = {pid for processes in server.seats() for pid in processes}
    await page.until("sleep", lambda: page.is_in("asleep"))
    # The seat is marked before it ends, and gives its disk back afterwards.
    deadline = time.monotonic() + PATIENCE
    while server.seats() and time.monotonic() < deadline:
        await asyncio.sleep(0.2)
    await asyncio.sleep(3)
    return sum(bool(stat(pid)) for pid in had.union(*server.seats()))


async def sleeping(bench: Bench) -> None:
    # Once everyone on a roster has a seat, none is kept warm.
    with serve(bench, "sleeping", "--sleep-after", f"{SLEEP_AFTER}s", enrolled=1) as server:
        cookie = server.enter(server.links[0])
        async with server.page(cookie) as page:
            await page.open()
            for step in page.lab["steps"]:
                await page.run(f"labrun solve {step['number']}")
            await page.until("every step to pass", lambda: all(step["passed"] for step in page.lab["steps"]))
            left = await fall_asleep(server, page)
        (folder,) = (server.data / "seats").glob("[0-9]*")
        disk = int(output(["du", "--summarize", "--block-size=1", folder]).split()[0]) / 1e6
        bench.row(f"Processes of a seat that has done all of {LAB} and sleeps", str(left), "none", left == 0)
        bench.row("Its disk", f"{disk:.1f} MB", "under 5 MB", disk < 5)

        wakes = []
        for number in range(TIMES):
            started = time.monotonic()
            async with server.page(cookie) as page:
                await page.open()
                wakes.append(time.monotonic() - started)
                if number < TIMES - 1:
                    await fall_asleep(server, page)
        bench.row("From waking it to a prompt", f"{statistics.median(wakes):.2f} s")


def seat(bench: Bench) -> None:
    for part in (joining, kubectl, memory, sleeping):
        asyncio.run(part(bench))


@dataclass
class Lesson:
    prompts: list[float]
    queued: int
    failures: list[str]
    echoes: list[float]
    seats: int
    seats_megabytes: float
    servers_megabytes: float

    def echo(self, percentile: int) -> float:
        """In milliseconds."""
        return statistics.quantiles(self.echoes, n=100, method="inclusive")[percentile - 1] * 1000

    def echo_result(self) -> str:
        return f"{self.echo(50):.1f}, {self.echo(95):.1f} and {self.echo(99):.1f} ms, of {len(self.echoes):,} keys"


async def work(page: Page, chance: random.Random) -> None:
    """Types comments at about four keys a second, and now and then the command."""
    end, due = time.monotonic() + TYPING, time.monotonic() + chance.uniform(0, COMMAND_EVERY)
    while time.monotonic() < end:
        line = COMMAND if time.monotonic() >= due else "# " + " ".join(chance.choices(WORDS, k=2))
        for key in line:
            await asyncio.sleep(0.05 + chance.expovariate(5))
            await page.press(key)
        printed = await page.run()
        if line == COMMAND:
            due += COMMAND_EVERY * chance.uniform(0.7, 1.3)
            if "kube-system" not in printed:
                raise Failure(f"`{COMMAND}` failed: {printed}")


async def lesson(server: Server, count: int) -> Lesson:
    """So many learners open the lab at once, and those who get a seat work in it when no more can."""
    cookies = [server.enter(link) for link in server.links[:count]]
    pages: dict[int, Page] = {}
    prompts: dict[int, float] = {}
    failures: dict[int, str] = {}
    begun = asyncio.Event()

    async def learner(number: int, stack: AsyncExitStack) -> None:
        from websockets.exceptions import WebSocketException

        try:
            page = pages[number] = await stack.enter_async_context(server.page(cookies[number]))
            await page.open()
            prompts[number] = time.monotonic() - started
            # An idle seat would be put to sleep for those who queue.
            while not (await asyncio.wait([beginning], timeout=COMMAND_EVERY))[0]:
                await page.run()
            await work(page, random.Random(number))
        except (Failure, OSError, WebSocketException) as failure:
            failures[number] = str(failure)

    async with AsyncExitStack() as stack:
        live = await stack.enter_async_context(server.socket("/api/class/live", server.enter(server.instructors_link)))
        if len(json.loads(await live.recv())["learners"]) != ENROLLED:
            raise Failure("the instructor's view does not have the whole roster")

        async def watch() -> None:
            async for _ in live:
                pass

        watching, beginning = asyncio.create_task(watch()), asyncio.create_task(begun.wait())
        await asyncio.sleep(SETTLE)
        started = moved = time.monotonic()
        learners = [asyncio.create_task(learner(number, stack)) for number in range(count)]
        while time.monotonic() - moved < SETTLE:
            await asyncio.sleep(0.2)
            waiting = set(range(count)) - set(prompts) - set(failures)
            if not all(number in pages and pages[number].is_in("queued") for number in waiting):
                moved = time.monotonic()
        for number in waiting:
            learners[number].cancel()
        begun.set()
        await asyncio.gather(*(task for number, task in enumerate(learners) if number not in waiting))
        if watching.done():
            raise Failure("the instructor's view was cut off")
        watching.cancel()
        echoes, seats = [echo for page in pages.values() for echo in page.echoes], server.seats()
        if not echoes:
            raise Failure(f"nobody could type: {list(failures.values())}")
        used = sum(map(megabytes, seats))
        return Lesson(list(prompts.values()), len(waiting), list(failures.values()), echoes, len(seats), used, megabytes([server.pid]))


def crowd(bench: Bench) -> None:
    with serve(bench, "alone", enrolled=ENROLLED) as server:
        alone = asyncio.run(lesson(server, 1))
    if alone.failures:
        raise Failure(alone.failures[0])
    with serve(bench, "crowd", enrolled=ENROLLED) as server:
        many = asyncio.run(lesson(server, AWAKE))
    woke = f"{len(many.prompts)} awake" + (f" (the memory held no more, and {many.queued} still queued)" if many.queued else "")
    result = f"{min(many.prompts):.2f} s and {max(many.prompts):.1f} s, with {woke}; {alone.prompts[0]:.2f} s alone"
    bench.row(f"The first and last prompt when {AWAKE} of {ENROLLED} enrolled open {LAB} at once", result)
    result = f"{len(many.failures)}, as in {many.failures[0]!r}" if many.failures else "0"
    bench.row(f"Those for whom something failed, then or in {TYPING} s of work", result, "none", not many.failures)
    bench.row("A keystroke's echo at the 50th, 95th and 99th percentile, for one learner alone", alone.echo_result())
    bench.row(f"The same with {woke}", many.echo_result(), "95th within 50 ms", many.echo(95) <= 50)
    result = f"{many.seats_megabytes / many.seats:.0f} MB; the server has {many.servers_megabytes:.0f} MB in all"
    bench.row(f"Memory for each of the {many.seats} seats, counting any warm one", result)
