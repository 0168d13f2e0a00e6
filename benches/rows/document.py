"""Questions about one 45 MB document in the page cache, beside scripts that parse it for each question.

A script is timed from its spawn to its line of output, so not its exit. It neither hashes nor validates.
The peer of a row is the script with the lower median.
"""

import json
import random
import shutil
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from bench import Bench, agree
from child import Child
from client import Answer, hdf, request
from inputs import fleet
from inputs.text import WORDS
from programs import PEERS, node
from table import Row, duration, megabytes

FIRST_ANSWER_ROUNDS = 15
REPEATS = 100
SEARCHES = 20
FILTER = {"status": ["failed"], "severity": ["critical", "high"]}


class Scripts:
    """The peers' runs on one file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.peaks: dict[str, list[int]] = defaultdict(list)

    def run(self, name: str, command: list[str | Path], *ours: object) -> None:
        with Child(command) as child:
            reply = child.receive()
            self.seconds[name].append(child.age())
            self.peaks[name].append(child.peak_bytes())
        for answer in ours:
            agree(self.path.name, {"hdf": answer, name: json.loads(reply)})

    def ask(self, question: list[str], ours: object) -> None:
        self.run("Python `json`", [sys.executable, PEERS / "ask.py", self.path, *question], ours)
        self.run("Node `JSON.parse`", [node(), PEERS / "ask.mjs", self.path, *question], ours)

    def fastest_first(self) -> list[tuple[str, float]]:
        return sorted(((name, median(times)) for name, times in self.seconds.items()), key=lambda pair: pair[1])


def document(bench: Bench) -> Path:
    if "document" in bench.own_files:
        return bench.own_files["document"][-1]
    return bench.input("fleet-{}.json", fleet.write, 45_000_000)


def first_answer(bench: Bench) -> Iterator[Row]:
    """From spawn, through the handshake, to the first page of failed high and critical requirements."""
    path = document(bench)
    call, scripts, times, peaks = request("hdf_query", source=path.name, **FILTER), Scripts(path), [], []
    for _ in range(bench.rounds(FIRST_ANSWER_ROUNDS)):
        with hdf(bench.binary, path.parent) as server:
            seconds, found = server.since_spawn(call)
            times.append(seconds)
            peaks.append(server.peak_bytes())
        scripts.ask(["count"], found["total"])
        if jq := shutil.which("jq"):
            # The second input keeps it alive until its peak has been read.
            scripts.run("jq", [jq, "--unbuffered", "-f", PEERS / "count.jq", path, "/dev/stdin"], found["total"])
    size = path.stat().st_size
    fastest, *_ = peers = scripts.fastest_first()
    note = "; ".join(f"{name} {duration(time)}, {megabytes(median(scripts.peaks[name]))}" for name, time in peers)
    yield Row(f"First answer, {megabytes(size)} of HDF", median(times), *fastest, target=5, note=note)
    yield Row("Its peak memory", median(peaks), "The file", size, 2, megabytes, ceiling=True)


def total(found: Answer) -> object:
    return found["total"]


def score(found: Answer) -> object:
    totals = {status: group["total"] for status, group in found["counts"].items()}
    return {"passed": totals["passed"], "of": sum(totals.values()) - totals["no_impact"]}


def cached(
    bench: Bench, work: str, target: int, calls: list[tuple[bytes, list[str]]], gist: Callable[[Answer], object]
) -> Row:
    """Round trips of `calls` on a server that has the document open. Each round, the scripts answer one of them."""
    path = document(bench)
    scripts, times = Scripts(path), []
    for number in range(bench.rounds()):
        with hdf(bench.binary, path.parent) as server:
            server.ask("hdf_open", source=path.name)
            replies = [server.timed(call) for call, _ in calls]
        times += [seconds for seconds, _ in replies]
        checked = -1 - number % len(calls)
        scripts.ask(calls[checked][1], gist(replies[checked][1]))
    return Row(work, median(times), *scripts.fastest_first()[0], target=target)


def query(bench: Bench) -> Iterator[Row]:
    call = request("hdf_query", source=document(bench).name, **FILTER)
    yield cached(bench, "Repeat filtered query", 1000, [(call, ["count"])] * REPEATS, total)


def compliance(bench: Bench) -> Iterator[Row]:
    call = request("hdf_compliance", source=document(bench).name)
    yield cached(bench, "Repeat compliance", 1000, [(call, ["compliance"])] * REPEATS, score)


def search(bench: Bench) -> Iterator[Row]:
    """Rare phrases, so that nearly all text is read, and each once, so that no remembered answer helps."""
    rng, name = random.Random(1), document(bench).name
    phrases = [" ".join(rng.sample(WORDS, 3)) for _ in range(SEARCHES)]
    calls = [(request("hdf_query", source=name, search=phrase), ["search", phrase]) for phrase in phrases]
    yield cached(bench, "Free-text search, cached", 50, calls, total)
