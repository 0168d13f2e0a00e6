"""Measure hdf beside its peers, and print a Markdown table. A missed target is no error; a wrong answer is."""

import argparse
import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import chart
import growth
import knowledge
import load
import programs
import soak
import table
from bench import FEW_ROUNDS, ROUNDS, Bench
from rows import aggregate, convert, diff, document, export, fleet, gate, raw, server

ROWS: dict[str, Callable[[Bench], Iterator[table.Row]]] = {
    "first": document.first_answer,
    **{f"first-{name}": partial(raw.rows, name) for name in raw.FORMATS},
    "query": document.query,
    "compliance": document.compliance,
    "search": document.search,
    "start": server.start,
    "round-trip": server.round_trip,
    **{name: partial(convert.rows, name) for name in convert.FORMATS},
    **{f"export-{name}": partial(export.rows, name) for name in export.FORMATS},
    "aggregate": aggregate.rows,
    **{f"fleet-{count}": partial(fleet.rows, count) for count in fleet.FLEETS},
    "gate-base": gate.base,
    "gate-ids": gate.accepted_ids,
    "gate-packages": gate.package_rules,
    "diff": diff.rows,
}
GROWTH = [*growth.NAMES, "soak"]
FILE_KINDS = ["document", *convert.FORMATS]


def own_file(argument: str) -> tuple[str, Path]:
    kind, _, name = argument.partition("=")
    if kind not in FILE_KINDS or not Path(name).is_file():
        raise argparse.ArgumentTypeError(f"give one of {', '.join(FILE_KINDS)}, then = and an existing file")
    return kind, Path(name).resolve()


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benches/run", description=__doc__)
    add, add_mode = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add("--binary", type=Path, help="measure this in place of a new release build")
    add(
        "--only",
        metavar="ROW,...",
        help=f"of {', '.join(ROWS)}; with --load, of {', '.join(load.LOADS)}; "
        f"with --growth, of {', '.join(GROWTH)}, or the part before a dot",
    )
    usual = f"{ROUNDS}, but {document.FIRST_ANSWER_ROUNDS} for first, and {FEW_ROUNDS} for long work and --growth"
    add("--rounds", type=int, help=f"default {usual}; --load runs once")
    add("--scale", type=float, default=1, help="multiply the sizes of the inputs, for a quick trial")
    add("--inputs", type=Path, default=programs.PROJECT / "target" / "bench-inputs", help="where inputs are kept")
    add(
        "--file",
        type=own_file,
        action="append",
        default=[],
        metavar="KIND=PATH",
        help=f"your own input, for {', '.join(FILE_KINDS)}; a document is HDF results without overrides or severities",
    )
    add_mode("--chart", type=Path, metavar="SVG", help="also draw the table")
    add_mode("--growth", action="store_true", help="instead, time and memory at ten times the size, and a soak")
    add_mode("--load", action="store_true", help="instead, many clients at once over HTTP")
    add_mode("--knowledge", nargs=2, metavar=("CVES_ZIP", "QUERIES"), help="instead, the index beside SQLite")
    given = parser.parse_args()

    known = GROWTH if given.growth else list(load.LOADS if given.load else ROWS)
    asked = given.only.split(",") if given.only else known
    picked = {word: [name for name in known if word in (name, name.partition(".")[0])] for word in asked}
    if unknown := [word for word, names in picked.items() if not names]:
        parser.error(f"--only takes {', '.join(known)}, not {', '.join(unknown)}")
    given.only = [name for names in picked.values() for name in names]
    if (given.rounds is not None and given.rounds < 1) or given.scale <= 0:
        parser.error("--rounds and --scale have to be above 0")
    if given.binary and not os.access(given.binary, os.X_OK):
        parser.error(f"{given.binary} is not a program")
    return given


def main() -> None:
    given = options()
    own_files = {kind: [path for its_kind, path in given.file if its_kind == kind] for kind, _ in given.file}
    binary = given.binary.resolve() if given.binary else programs.build()
    given.inputs.mkdir(parents=True, exist_ok=True)
    bench = Bench(binary, given.inputs.resolve(), given.rounds, given.scale, own_files)
    if given.knowledge:
        knowledge.report(str(binary), *given.knowledge)
    elif given.load:
        load.report(bench, given.only)
    elif given.growth:
        if names := [name for name in given.only if name in growth.NAMES]:
            growth.report(bench, names)
            print()
        if "soak" in given.only:
            soak.report(bench)
    else:
        print(f"Medians on {len(os.sched_getaffinity(0))} cores; {programs.versions()}\n")
        rows = table.show(row for name in given.only for row in ROWS[name](bench))
        if given.chart:
            given.chart.write_text(chart.draw(rows), encoding="utf-8")


if __name__ == "__main__":
    main()
