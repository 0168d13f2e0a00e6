"""The memory of `hdf diff --json`, on scans whose comparison is many times their size."""

from collections.abc import Iterator
from statistics import median

import command
from bench import FEW_ROUNDS, Bench, agree
from inputs import pairs, trivy
from inputs.shapes import LATER, SCAN
from table import Row, megabytes, memory_limit

SIZE = 13_000_000
LIMIT = 300_000_000


def rows(bench: Bench) -> Iterator[Row]:
    folder = bench.input("upgraded-{}", pairs.write_upgraded, SIZE)
    scan, later = folder / SCAN, folder / LATER
    runs = [command.run(bench.binary, "diff", "--json", scan, later) for _ in range(bench.rounds(FEW_ROUNDS))]
    for run in runs:
        agree("the diff", {"hdf": run.numbers(r'"matchedCount": ?(\d+)'), "the scans": [trivy.findings_in(scan)]})
    work = f"Peak memory of `diff --json`, two scans of {megabytes(scan.stat().st_size)}"
    yield memory_limit(work, median(run.peak for run in runs), LIMIT)
