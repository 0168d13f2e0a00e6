"""The cost of being a server, beside one with a single tool on the official TypeScript SDK."""

import json
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from bench import Bench, agree
from client import PING, Server, answer, hdf, request
from inputs import fleet, store
from programs import PEERS, install_packages, node
from table import Row, megabytes

PEER = "TypeScript SDK server"
SPAWNS_PER_ROUND = 3
IDLE_SECONDS = 0.5
CONTROLS = 12
WARM_UP_CALLS = 5000
CALLS_PER_ROUND = 1000


def starters(bench: Bench) -> dict[str, Callable[[], Server]]:
    install_packages()
    command: list[str | Path] = [node(), PEERS / "server.mjs"]
    return {"hdf": lambda: hdf(bench.binary, bench.folder), PEER: lambda: Server(command)}


def drop_from_page_cache(program: str | Path) -> None:
    """A program that was just written is mapped in larger pieces than one read from disk, and so looks larger."""
    with open(program, "rb") as file:
        os.fsync(file)
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def start(bench: Bench) -> Iterator[Row]:
    """From spawn to the reply to `initialize`; then the resident memory of a server that has been left alone."""
    servers = starters(bench)
    for program in (bench.binary, node()):
        drop_from_page_cache(program)
    times: dict[str, list[float]] = {name: [] for name in servers}
    idle: dict[str, list[int]] = {name: [] for name in servers}
    for _ in range(bench.rounds()):
        for name, spawn in servers.items():
            with spawn() as server:
                time.sleep(IDLE_SECONDS)
                idle[name].append(server.resident_bytes())
        for name, spawn in [*servers.items()] * SPAWNS_PER_ROUND:
            with spawn() as server:
                times[name].append(server.start_seconds)
    yield Row("Spawn to `initialize` reply", median(times["hdf"]), PEER, median(times[PEER]), 80)
    yield Row("Idle memory", median(idle["hdf"]), PEER, median(idle[PEER]), 8, megabytes)


def round_trip(bench: Bench) -> Iterator[Row]:
    """One request, the same bytes for both, for the failed rows of a small document, once Node's JIT is warm.

    Waking a process is most of the time, so there is no target. A `ping` shows that floor.
    """
    path = store.fetch(bench.folder / "small.json", fleet.write_host, CONTROLS)
    call, spawn = request("hdf_query", source=str(path), status=["failed"]), starters(bench)
    with spawn["hdf"]() as ours, spawn[PEER]() as theirs:
        servers = {"hdf": ours, PEER: theirs}
        times: dict[str, list[float]] = {name: [] for name in servers}
        times["ping"] = []
        for calls in [WARM_UP_CALLS] + [CALLS_PER_ROUND] * bench.rounds():
            found: dict[str, object] = {}
            for name, server in servers.items():
                seconds, replies = zip(*[server.exchange(call) for _ in range(calls)], strict=True)
                times[name] += seconds
                found[name] = [[row["id"] for row in answer(reply)["requirements"]] for reply in set(replies)]
            agree("the round trip", found)
            seconds, replies = zip(*[ours.exchange(PING) for _ in range(calls)], strict=True)
            times["ping"] += seconds
            agree("the ping", {"hdf": json.loads(replies[-1]).get("result"), "the protocol": {}})
    warm = {name: median(seconds[WARM_UP_CALLS:]) for name, seconds in times.items()}
    yield Row("Round trip of a small cached call", warm["hdf"], PEER, warm[PEER])
    yield Row("The same, in pings", warm["hdf"], "A `ping` of hdf", warm["ping"], ceiling=True)
