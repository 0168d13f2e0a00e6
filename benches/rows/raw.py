"""From spawn to the first answer about 45 MB of a scanner's own output, beside a script that parses it and counts.

All are asked for what is high or critical. The target is for `hdf_query`, and a note has the same for `hdf_search`.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from bench import Bench
from client import hdf, request
from inputs import grype, nessus, sarif, trivy
from programs import PEERS
from rows.document import FILTER, Scripts
from table import Row, duration, megabytes

TIMES_THE_FILE = 3


@dataclass(frozen=True)
class Format:
    title: str
    target: int
    file: str
    write: Callable[[Path, int], None]
    amount: int
    peer: str = "Python `json`"


FORMATS = {
    "trivy": Format("Trivy", 2, "trivy-{}.json", trivy.write, 45_000_000),
    "grype": Format("Grype", 4, "grype-{}.json", grype.write, 11_000),
    "sarif": Format("SARIF", 2, "sarif-{}.json", sarif.write, 22_000),
    "nessus": Format("Nessus", 2, "nessus-{}.nessus", nessus.write, 45_000_000, "Python `ElementTree`"),
}


def rows(name: str, bench: Bench) -> Iterator[Row]:
    kind = FORMATS[name]
    path = bench.input(kind.file, kind.write, kind.amount)
    # A query's `total` counts requirements, of which SARIF has one for each rule.
    calls = {
        "resultCount": request("hdf_query", source=path.name, **FILTER),
        "total": request("hdf_search", sources=[path.name], **FILTER),
    }
    scripts, runs = Scripts(path), []
    for _ in range(bench.rounds()):
        figures: list[float] = []
        counts = []
        for member, call in calls.items():
            with hdf(bench.binary, path.parent) as server:
                seconds, found = server.since_spawn(call)
                figures += [seconds, server.peak_bytes()]
            counts.append(found[member])
        runs.append(figures)
        scripts.run(kind.peer, [sys.executable, PEERS / "count.py", name, path], *counts)
    time, peak, search_time, search_peak = map(median, zip(*runs, strict=True))
    size, note = path.stat().st_size, f"`hdf_search` {duration(search_time)}, {megabytes(search_peak)}"
    work = f"First answer, {megabytes(size)} of {kind.title}"
    yield Row(work, time, *scripts.fastest_first()[0], target=kind.target, note=note)
    yield Row("Its peak memory", peak, "The file", size, TIMES_THE_FILE, megabytes, ceiling=True)
