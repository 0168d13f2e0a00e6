"""The work whose growth is measured. Each is given an input, and makes one run of it in a new process.

A tool's inputs are opened first and off the clock, or loading them would hide how the call itself grows; its memory is
the server's peak, loading included. A command, and a call on a fleet, is timed with its reading.
"""

import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import command
from client import Answer, Server, hdf, request
from inputs.shapes import LATER, SCAN, WAIVERS
from rows.gate import STATES

FAILED = {"source": SCAN, "status": ["failed"]}


class Figures(NamedTuple):
    seconds: float
    peak: int
    # How many things the reply says were dealt with, which has to grow with the input.
    done: int


# From the binary and the input.
Call = Callable[[Path, Path], Figures]


def start(binary: Path, folder: Path) -> Server:
    return hdf(binary, folder, HDF_MCP_MAX_SIZE="2000MB", HDF_MCP_CACHE_BYTES="8000MB")


def tool(opened: list[str], call: bytes, done: Callable[[Answer], int]) -> Call:
    def run(binary: Path, folder: Path) -> Figures:
        with start(binary, folder) as server:
            for name in opened:
                server.ask("hdf_open", source=name)
            seconds, found = server.timed(call)
            return Figures(seconds, server.peak_bytes(), done(found))

    return run


def shell(words: str, done: str, code: int = 0) -> Call:
    """The command `words`, in which `{}` is the input. The pattern `done` finds the count in what it prints."""

    def run(binary: Path, path: Path) -> Figures:
        ran = command.run(binary, *(word.format(path) for word in words.split()), code=code)
        return Figures(ran.seconds, ran.peak, sum(ran.numbers(done)))

    return run


@cache
def count_pages(binary: Path, folder: Path) -> int:
    """Asking for a page past the end is the one way to have them counted exactly."""
    with start(binary, folder) as server:
        notice = server.ask("hdf_query", page=10**9, **FAILED).get("notice", "")
    if not (pages := re.search(r"has ([\d,]+) page", notice)):
        sys.exit(f"no count of pages in: {notice}")
    return int(pages[1].replace(",", ""))


def total_if_last(page: Answer) -> int:
    return page["total"] if page["returned"] and "nextPage" not in page else 0


def last_page(binary: Path, folder: Path) -> Figures:
    call = request("hdf_query", page=count_pages(binary, folder) - 1, **FAILED)
    return tool([SCAN], call, total_if_last)(binary, folder)


def on_documents(triage_by: str) -> dict[str, Call]:
    """Nothing is written: diff gives its first page, and apply keeps its product in memory."""
    diff = request("hdf_diff", **{"from": SCAN, "to": LATER})
    apply = request("hdf_apply_amendment", results=SCAN, amendments=WAIVERS)
    return {
        "open": tool([], request("hdf_open", source=SCAN), lambda found: found["summary"]["requirementCount"]),
        "query": tool([SCAN], request("hdf_query", **FAILED), lambda found: found["total"]),
        "last-page": last_page,
        "diff": tool([SCAN, LATER], diff, lambda found: found["summary"]["matchedCount"]),
        "apply": tool([SCAN, WAIVERS], apply, lambda found: found["appliedOverrides"]),
        "triage": tool([SCAN], request("hdf_triage", sources=[SCAN], by=triage_by), lambda found: found["open"]),
    }


def export(file: str, to: str) -> Call:
    return shell(f"export {{}}/{file} --to {to}", r"✓ ([\d,]+) ")


ON_FINDINGS = {
    "search": tool([SCAN], request("hdf_search", sources=[SCAN]), lambda found: found["total"]),
    "gate": shell(f"gate {{}}/{LATER} --base {{}}/{SCAN}", STATES, code=1),
    **{to: export(SCAN, to) for to in ("csv", "html", "ckl")},
    "openvex": export(WAIVERS, "openvex"),
}
ON_ALERTS = {"sarif": export(SCAN, "sarif")}
ON_FLEETS = {
    "count": tool([], request("hdf_aggregate", sources=["."]), lambda found: found["aggregate"]["total"]),
    "search": tool([], request("hdf_search", sources=["."]), lambda found: found["total"]),
}
