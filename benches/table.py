"""The comparisons, and their Markdown table."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def duration(seconds: float) -> str:
    unit, size = ("s", 1) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
    return f"{figure(seconds / size)} {unit}"


def megabytes(size: float) -> str:
    return f"{figure(size / 1e6)} MB"


def verdict(is_met: bool) -> str:
    return "met" if is_met else "**missed**"


@dataclass(frozen=True)
class Row:
    """Our figure beside a peer's. The ratio is theirs over ours, or for a `ceiling` ours over theirs."""

    work: str
    ours: float
    peer: str
    theirs: float
    target: float | None = None
    unit: Callable[[float], str] = duration
    ceiling: bool = False
    note: str = ""

    @property
    def ratio(self) -> float:
        return self.ours / self.theirs if self.ceiling else self.theirs / self.ours

    @property
    def is_met(self) -> bool:
        return self.target is not None and (self.ratio <= self.target if self.ceiling else self.ratio >= self.target)

    @property
    def goal(self) -> str:
        return "" if self.target is None else f"{'≤' if self.ceiling else '≥'} {self.target:,g}×"


def memory_limit(work: str, peak: float, limit: int) -> Row:
    return Row(work, peak, "The limit", limit, 1, megabytes, ceiling=True)


def line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def show(rows: Iterable[Row]) -> list[Row]:
    """Print each row as soon as it is measured, and then the notes."""
    print(line("Work", "hdf", "Peer", "Its figure", "Ratio", "Target", ""))
    print("|---|--:|---|--:|--:|--:|---|", flush=True)
    shown = []
    for row in rows:
        figures = row.unit(row.ours), row.peer, row.unit(row.theirs), f"{figure(row.ratio)}×"
        print(line(row.work, *figures, row.goal, verdict(row.is_met) if row.target else ""), flush=True)
        shown.append(row)
    print("".join(f"\n- {row.work}: {row.note}" for row in shown if row.note))
    return shown
