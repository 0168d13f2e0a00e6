"""Count 500 scans by status and severity, beside a Python loop.

Both are timed from spawn to answer. Cold means a new process; the files are in the page cache.
"""

import json
import sys
from collections.abc import Iterator
from statistics import median

from bench import Bench, agree
from child import Child
from client import Answer, hdf, request
from inputs import fleet
from programs import PEERS
from table import Row, megabytes

STATUSES = {"skipped": "notReviewed", "no_impact": "notApplicable"}


def counts(found: Answer) -> dict[str, dict[str, int]]:
    """Our counts, as the script gives them."""
    return {
        STATUSES.get(status, status): {severity: count for severity, count in group.items() if severity != "total"}
        for status, group in found["aggregate"]["counts"].items()
        if group["total"]
    }


def rows(bench: Bench) -> Iterator[Row]:
    folder = bench.input("scans-{}", fleet.write_scans, 500)
    paths = sorted(folder.iterdir())
    call, ours, theirs, cores = request("hdf_aggregate", sources=[path.name for path in paths]), [], [], []
    for _ in range(bench.rounds()):
        with hdf(bench.binary, folder) as server:
            seconds, found = server.since_spawn(call)
            ours.append(seconds)
            cores.append(server.cpu_seconds() / seconds)
        with Child([sys.executable, PEERS / "aggregate.py", *paths]) as script:
            reply = script.receive()
            theirs.append(script.age())
        agree("the aggregate", {"hdf": counts(found), "Python": json.loads(reply)})
    note = f"{megabytes(sum(path.stat().st_size for path in paths))} in all; hdf kept {median(cores):.1f} cores busy"
    yield Row(f"Aggregate {len(paths)} scans, cold", median(ours), "Python loop", median(theirs), 4, note=note)
