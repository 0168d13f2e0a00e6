"""Scanner output to HDF, beside `@mitre/hdf-converters`, both warm.

The peer times itself in its process, from text in memory to JSON text. Ours is a round trip of `hdf_convert` without
`output`, so it also reads the file, detects the format, validates the product, hashes it and indexes it. The two write
different versions of HDF and group findings differently, so what has to agree is the number of results.
"""

import json
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from bench import Bench, agree
from child import Child
from client import hdf, request
from inputs import grype, nessus, sarif, xccdf
from programs import PEERS, install_packages, node
from table import Row, megabytes

# Small files take several runs to warm the JIT, and a large one is warm within its first.
WARM_UP_SECONDS = 2


@dataclass(frozen=True)
class Format:
    title: str
    target: int
    file: str
    write: Callable[[Path, int], None]
    amount: int


FORMATS = {
    "nessus": Format("Nessus", 12, "nessus-{}.nessus", nessus.write, 10_000_000),
    # One STIG's worth. The peer's time grows faster than the number of rules, so a larger file would flatter us.
    "xccdf": Format("XCCDF", 10, "xccdf-{}.xml", xccdf.write, 300),
    "grype": Format("Grype", 6, "grype-{}.json", grype.write, 2500),
    "sarif": Format("SARIF", 4, "sarif-{}.json", sarif.write, 4000),
}


def measure(bench: Bench, name: str, path: Path) -> Row:
    with hdf(bench.binary, path.parent) as server, Child([node(), PEERS / "convert.mjs", name, path]) as peer:

        def convert() -> tuple[float, float]:
            theirs = json.loads(peer.exchange(b"\n")[1])
            # A label of its own makes each product new, so that no cache can stand in for the work.
            seconds, made = server.timed(request("hdf_convert", source=path.name, labels={"run": str(time.time())}))
            results = server.ask("hdf_query", source={"handle": made["handle"]}, limit=1)["resultCount"]
            agree(f"the results of {path.name}", {"hdf": results, "the peer": theirs["results"]})
            return seconds, theirs["seconds"]

        warmed = 0.0
        while warmed < WARM_UP_SECONDS:
            warmed += sum(convert())
        ours, theirs = zip(*(convert() for _ in range(bench.rounds())), strict=True)
    work = f"Convert {path.name if name in bench.own_files else FORMATS[name].title}, {megabytes(path.stat().st_size)}"
    return Row(work, median(ours), "`@mitre/hdf-converters`", median(theirs), FORMATS[name].target)


def rows(name: str, bench: Bench) -> Iterator[Row]:
    install_packages()
    kind = FORMATS[name]
    for path in bench.own_files.get(name) or [bench.input(kind.file, kind.write, kind.amount)]:
        yield measure(bench, name, path)
