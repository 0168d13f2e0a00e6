"""Convert Nessus files of growing size, and print the time and the peak memory of each."""

import tempfile
from pathlib import Path

from bench import Bench
from child import measure
from inputs import nessus

SIZES = [30_000_000, 100_000_000, 300_000_000]


def report(bench: Bench) -> None:
    print("| Nessus file | HDF output | Time | Time per 100 MB | Peak memory | Twice the input, plus the output |")
    print("|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "scan.hdf.json"
        for size in SIZES:
            source = bench.input("nessus-{}.nessus", nessus.write, size)
            command = [str(bench.binary), "convert", str(source), "--output", str(output), "--max-size", "400"]
            seconds, peak = measure(command, {})
            read, written = source.stat().st_size / 1e6, output.stat().st_size / 1e6
            times = f"{seconds:.1f} s | {seconds / read * 100:.1f} s"
            print(f"| {read:.0f} MB | {written:.0f} MB | {times} | {peak / 1e6:.0f} MB | {2 * read + written:.0f} MB |")
