"""Time and memory at ten times the size. The two sizes take turns, and each figure is a median."""

import math
import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import calls
from bench import FEW_ROUNDS, Bench
from inputs import pairs, shapes, trivy
from table import duration, figure, line, megabytes, verdict

FACTOR = 10
LIMIT = 13


@dataclass(frozen=True)
class Shape:
    folder: str
    write: Callable[[Path, int], None]
    amount: int
    calls: dict[str, calls.Call]


SHAPES = {
    "bytes": Shape("growth-bytes-{}", shapes.write_bytes, 15_000_000, calls.on_documents("vulnerability")),
    "requirements": Shape("growth-small-{}", shapes.write_requirements, 30_000, calls.on_documents("vulnerability")),
    "repeats": Shape("growth-repeats-{}", shapes.write_repeats, 1000, calls.on_documents("package")),
    "findings": Shape("changed-{}", pairs.write_changed, 10_000, calls.ON_FINDINGS),
    # A SARIF run ends at the 25,000 results that GitHub takes.
    "alerts": Shape("changed-{}", pairs.write_changed, 2400, calls.ON_ALERTS),
    "reports": Shape("trivy-fleet-{}", trivy.write_fleet, 100, calls.ON_FLEETS),
}
NAMES = [f"{name}.{call}" for name, shape in SHAPES.items() for call in shape.calls]


@dataclass(frozen=True)
class Growth:
    """One call at the larger size, and its ratios to the smaller."""

    call: str
    seconds: float
    slower: float
    peak: float
    larger: float

    @property
    def is_met(self) -> bool:
        return max(self.slower, self.larger) <= LIMIT


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.iterdir())


def measure(bench: Bench, shape: Shape, call: str) -> Growth:
    folders = [bench.input(shape.folder, shape.write, shape.amount * times) for times in (1, FACTOR)]
    rounds = [[shape.calls[call](bench.binary, folder) for folder in folders] for _ in range(bench.rounds(FEW_ROUNDS))]
    (time, peak, done), (long_time, high_peak, more_done) = (
        [median(values) for values in zip(*runs, strict=True)] for runs in zip(*rounds, strict=True)
    )
    size, large_size = map(size_of, folders)
    if not done or not math.isclose(more_done / done, large_size / size, rel_tol=0.3):
        sys.exit(f"{call} dealt with {done} things and then {more_done}, out of step with its input")
    return Growth(call, long_time, long_time / time, high_peak, high_peak / peak)


def summarize(measured: dict[str, list[Growth]]) -> None:
    """The short table, for the manual."""
    print(line("Input", "Calls", "Time, at worst", "Memory, at worst", f"≤ {LIMIT}×"))
    print("|---|---|--:|--:|---|")
    for title, group in measured.items():
        slowest = max(group, key=lambda growth: growth.slower)
        ratios = f"{figure(slowest.slower)}× ({slowest.call})", f"{figure(max(each.larger for each in group))}×"
        print(line(title, ", ".join(each.call for each in group), *ratios, verdict(all(each.is_met for each in group))))


def report(bench: Bench, names: list[str]) -> None:
    print(line("Input", "Call", f"Time at {FACTOR}×", "Ratio", f"Peak memory at {FACTOR}×", "Ratio", f"≤ {LIMIT}×"))
    print("|---|---|--:|--:|--:|--:|---|", flush=True)
    measured: dict[str, list[Growth]] = defaultdict(list)
    for name, _, call in (name.partition(".") for name in names):
        title, growth = f"{bench.scaled(SHAPES[name].amount):,} {name}", measure(bench, SHAPES[name], call)
        measured[title].append(growth)
        time = duration(growth.seconds), f"{figure(growth.slower)}×"
        memory = megabytes(growth.peak), f"{figure(growth.larger)}×"
        print(line(title, call, *time, *memory, verdict(growth.is_met)), flush=True)
    print()
    summarize(measured)
