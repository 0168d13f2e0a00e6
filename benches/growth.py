"""Time and memory at ten times the size, for each shape of document.

Every call gets a new server with its limits raised. Except for `open`, its inputs are opened first and off the clock,
or loading them would hide how the call itself grows. The memory is the server's peak, loading included. The two sizes
take turns, and each figure is a median. Nothing is written: diff gives its first page, and apply keeps its product in
memory.
"""

import math
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from bench import Bench
from client import Answer, Server, hdf, request
from inputs import shapes
from inputs.shapes import LATER, SCAN, WAIVERS
from table import duration, figure, line, megabytes, verdict

FACTOR = 10
LIMIT = 13
FAILED = {"source": SCAN, "status": ["failed"]}


@dataclass(frozen=True)
class Shape:
    write: Callable[[Path, int], None]
    amount: int
    triage_by: str


SHAPES = {
    "bytes": Shape(shapes.write_bytes, 45_000_000, "vulnerability"),
    "requirements": Shape(shapes.write_requirements, 100_000, "vulnerability"),
    "repeats": Shape(shapes.write_repeats, 1000, "package"),
}


@dataclass(frozen=True)
class Work:
    opened: list[str]
    call: bytes
    # How many things the reply says were dealt with, which has to grow with the input.
    done: Callable[[Answer], int]


def start(bench: Bench, folder: Path) -> Server:
    return hdf(bench.binary, folder, HDF_MCP_MAX_SIZE="2000MB", HDF_MCP_CACHE_BYTES="8000MB")


def last_page(bench: Bench, folder: Path) -> int:
    """Asking for a page past the end is the one way to have them counted exactly."""
    with start(bench, folder) as server:
        notice = server.ask("hdf_query", page=10**9, **FAILED).get("notice", "")
    if not (pages := re.search(r"has ([\d,]+) page", notice)):
        sys.exit(f"no count of pages in: {notice}")
    return int(pages[1].replace(",", "")) - 1


def total_if_last(page: Answer) -> int:
    return page["total"] if page["returned"] and "nextPage" not in page else 0


def works(shape: Shape, page: int) -> dict[str, Work]:
    apply = request("hdf_apply_amendment", results=SCAN, amendments=WAIVERS)
    return {
        "open": Work([], request("hdf_open", source=SCAN), lambda found: found["summary"]["requirementCount"]),
        "query": Work([SCAN], request("hdf_query", **FAILED), lambda found: found["total"]),
        "last page": Work([SCAN], request("hdf_query", page=page, **FAILED), total_if_last),
        "diff": Work(
            [SCAN, LATER],
            request("hdf_diff", **{"from": SCAN, "to": LATER}),
            lambda found: found["summary"]["matchedCount"],
        ),
        "apply": Work([SCAN, WAIVERS], apply, lambda found: found["appliedOverrides"]),
        "triage": Work([SCAN], request("hdf_triage", sources=[SCAN], by=shape.triage_by), lambda found: found["open"]),
    }


def run(bench: Bench, folder: Path, work: Work) -> tuple[float, int, int]:
    """The seconds, the peak bytes, and the things dealt with."""
    with start(bench, folder) as server:
        for name in work.opened:
            server.ask("hdf_open", source=name)
        seconds, found = server.timed(work.call)
        return seconds, server.peak_bytes(), work.done(found)


def compare(bench: Bench, name: str, sizes: list[tuple[Path, Work]]) -> list[str]:
    """The cells for one call at both sizes."""
    rounds = [[run(bench, folder, work) for folder, work in sizes] for _ in range(bench.rounds)]
    (time, peak, done), (long_time, high_peak, more_done) = (
        [median(values) for values in zip(*runs, strict=True)] for runs in zip(*rounds, strict=True)
    )
    size, large_size = ((folder / SCAN).stat().st_size for folder, _ in sizes)
    if not done or not math.isclose(more_done / done, large_size / size, rel_tol=0.3):
        sys.exit(f"{name} dealt with {done} things and then {more_done}, out of step with its input")
    slower, larger = long_time / time, high_peak / peak
    times = [duration(time), duration(long_time), f"{figure(slower)}×"]
    peaks = [megabytes(peak), megabytes(high_peak), f"{figure(larger)}×"]
    return [name, *times, *peaks, verdict(max(slower, larger) <= LIMIT)]


def report(bench: Bench, names: list[str]) -> None:
    sizes_and_ratio = [f"at {FACTOR}×", "Ratio"]
    print(line("Shape", "Call", "Time", *sizes_and_ratio, "Peak memory", *sizes_and_ratio, f"≤ {LIMIT}×"))
    print("|---|---|--:|--:|--:|--:|--:|--:|---|", flush=True)
    for name in names:
        shape = SHAPES[name]
        folders = [bench.input(f"growth-{name}-{{}}", shape.write, shape.amount * times) for times in (1, FACTOR)]
        plans = {folder: works(shape, last_page(bench, folder)) for folder in folders}
        for call in plans[folders[0]]:
            cells = compare(bench, call, [(folder, plan[call]) for folder, plan in plans.items()])
            print(line(f"{bench.scaled(shape.amount):,} {name}", *cells), flush=True)
