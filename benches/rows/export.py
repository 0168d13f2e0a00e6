"""One STIG's results as a checklist and as a report, beside `@mitre/hdf-converters`, which writes no CSV.

Both read the same InSpec JSON, in two ways. As commands, both are timed from spawn to the finished text. Warm, the peer
times itself from text in memory to text, and ours is a round trip of `hdf_export` on a file that is not in its cache,
so it also reads, converts and validates the file, and writes the export to disk.
"""

import itertools
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench import Bench, agree
from child import Child
from client import hdf, request
from inputs import xccdf
from programs import PEERS, install_packages, node
from table import Row, megabytes

FORMATS = {"ckl": "a checklist", "html": "an HTML report"}
RULES = 300
TARGET = 10
WARM_UP_SECONDS = 2


def export(bench: Bench, path: Path, name: str) -> tuple[float, bytes, int]:
    """The time, the file, and the count that the command reports."""
    command = [str(bench.binary), "export", str(path), "--to", name, "--status", "any"]
    environment = os.environ | {"HDF_KB_DIR": str(bench.folder / "no-index")}
    start = time.perf_counter()
    done = subprocess.run(command, env=environment, capture_output=True, check=True)
    return time.perf_counter() - start, done.stdout, int(done.stderr.split()[1])


def as_commands(bench: Bench, path: Path, name: str) -> tuple[float, float]:
    start = time.perf_counter()
    done = subprocess.run([node(), PEERS / "export.mjs", name, path], input=b"\n", capture_output=True, check=True)
    theirs = time.perf_counter() - start
    ours, _, count = export(bench, path, name)
    agree(f"the rules in {name}", {"hdf": count, "the peer": json.loads(done.stdout)["rules"]})
    return ours, theirs


def warm(bench: Bench, path: Path, name: str) -> list[tuple[float, float]]:
    text, paddings = path.read_bytes(), itertools.count(1)
    with (
        tempfile.TemporaryDirectory() as root,
        hdf(bench.binary, Path(root), HDF_MCP_ENABLE_WRITES="1") as server,
        Child([node(), PEERS / "export.mjs", name, path]) as peer,
    ):

        def both() -> tuple[float, float]:
            theirs = json.loads(peer.exchange(b"\n")[1])
            # Other bytes each time, so that no cache can stand in for the work.
            (Path(root) / "scan.json").write_bytes(text + b" " * next(paddings))
            call = request("hdf_export", sources=["scan.json"], to=name, status=["any"], output="out", overwrite=True)
            seconds, written = server.timed(call)
            agree(f"the rules in {name}", {"hdf": written["count"], "the peer": theirs["rules"]})
            return seconds, theirs["seconds"]

        warmed = 0.0
        while warmed < WARM_UP_SECONDS:
            warmed += sum(both())
        return [both() for _ in range(bench.rounds())]


def rows(name: str, bench: Bench) -> Iterator[Row]:
    install_packages()
    scan = bench.input("xccdf-{}.xml", xccdf.write, RULES)
    path = scan.with_suffix(".inspec.json")
    path.write_bytes(export(bench, scan, "hdf@2")[1])
    work = f"Export {FORMATS[name]}, {megabytes(path.stat().st_size)}"
    cold = [as_commands(bench, path, name) for _ in range(bench.rounds())]
    for how, times in (("as a command", cold), ("warm", warm(bench, path, name))):
        ours, theirs = zip(*times, strict=True)
        yield Row(f"{work}, {how}", median(ours), "`@mitre/hdf-converters`", median(theirs), TARGET)
