"""Make 10,000 calls on documents that total four times the cache's budget, and watch the server's memory.

As an agent would, each visit asks several things of one document, which is picked at random. The allowance is the
budget plus the peak of a new server that is asked everything about the largest document. A document has to give the
same answer to a call whether or not it has been evicted in between.
"""

import random
from pathlib import Path

from bench import Bench, agree
from client import hdf, request
from inputs import shapes
from table import duration, line, megabytes, verdict

CALLS = 10_000
CALLS_PER_VISIT = 4
BUDGET = 64_000_000
OVERLOAD = 4


def calls(path: Path) -> list[bytes]:
    return [
        request("hdf_open", source=path.name),
        request("hdf_inspect", source=path.name),
        request("hdf_query", source=path.name, status=["failed"], verbosity="full"),
        request("hdf_query", source=path.name, search="kernel module policy"),
        request("hdf_compliance", source=path.name, groupBy="nistFamily"),
        request("hdf_finding", source=path.name, id="V-230007"),
        request("hdf_triage", sources=[path.name]),
    ]


def report(bench: Bench) -> None:
    folder, budget = bench.input("soak-{}", shapes.write_mixture, OVERLOAD * BUDGET), bench.scaled(BUDGET)
    sizes = {path: path.stat().st_size for path in sorted(folder.iterdir())}
    with hdf(bench.binary, folder, HDF_MCP_CACHE_BYTES=str(budget)) as server:
        for call in calls(max(sizes, key=sizes.__getitem__)):
            server.timed(call)
        one_peak = server.peak_bytes()

    rng, visits = random.Random(1), bench.scaled(CALLS // CALLS_PER_VISIT)
    first_answers: dict[bytes, object] = {}
    with hdf(bench.binary, folder, HDF_MCP_CACHE_BYTES=str(budget)) as server:
        for path in rng.choices(list(sizes), k=visits):
            for call in rng.sample(calls(path), CALLS_PER_VISIT):
                found = server.timed(call)[1]
                agree(call.decode(), {"at first": first_answers.setdefault(call, found), "later": found})
        seconds, peak, last = server.age(), server.peak_bytes(), server.resident_bytes()

    print(line("Soak", "Budget", "One document's peak", "Allowed", "Peak memory", "At the end", ""))
    print("|---|--:|--:|--:|--:|--:|---|")
    work = f"{visits * CALLS_PER_VISIT:,} calls in {duration(seconds)}"
    documents = f"{len(sizes)} documents, {megabytes(sum(sizes.values()))}"
    memory = map(megabytes, [budget, one_peak, budget + one_peak, peak, last])
    print(line(f"{work} on {documents}", *memory, verdict(peak <= budget + one_peak)))
