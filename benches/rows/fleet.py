"""Count and search a folder of Trivy reports, beside a Python loop that parses each and counts.

All are asked for what is high or critical, and timed from spawn. Each call has a new server with the default cache.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median

from bench import FEW_ROUNDS, Bench, agree
from client import hdf, request
from inputs import trivy
from programs import PEERS
from rows.document import FILTER, Scripts
from table import Row, memory_limit


@dataclass(frozen=True)
class Targets:
    memory: int
    speed: int | None = None
    next_page: int | None = None


FLEETS = {1000: Targets(250_000_000, next_page=50), 10_000: Targets(500_000_000, speed=4)}


def rows(count: int, bench: Bench) -> Iterator[Row]:
    folder, targets = bench.input("trivy-fleet-{}", trivy.write_fleet, count), FLEETS[count]
    question = {"sources": [folder.name], **FILTER}
    scripts, runs = Scripts(folder), []
    for _ in range(bench.rounds(FEW_ROUNDS)):
        with hdf(bench.binary, folder.parent) as server:
            count_time, counted = server.since_spawn(request("hdf_aggregate", **question))
            count_peak = server.peak_bytes()
        with hdf(bench.binary, folder.parent) as server:
            search_time, first = server.since_spawn(request("hdf_search", **question))
            page_time, second = server.timed(request("hdf_search", page=1, **question))
            runs.append((count_time, count_peak, search_time, server.peak_bytes(), page_time))
        totals = counted["aggregate"]["total"], first["total"], second["total"]
        scripts.run("Python loop", [sys.executable, PEERS / "count.py", "trivy", folder], *totals)
        repeated = [row for row in second["findings"] if row in first["findings"]]
        agree("the rows that both pages have", {"hdf": repeated, "expected": []})
    counting, counting_peak, searching, searching_peak, paging = map(median, zip(*runs, strict=True))
    for verb, time, peak in (("Count", counting, counting_peak), ("Search", searching, searching_peak)):
        yield Row(f"{verb} {bench.scaled(count):,} Trivy reports", time, *scripts.fastest_first()[0], targets.speed)
        yield memory_limit("Its peak memory", peak, targets.memory)
    if targets.next_page:
        yield Row("The next page of that search", paging, "The first page", searching, targets.next_page)
