"""Time pushes and pulls through HelixDB's engine at two sizes, and searches with and without it.

usage: target/helix-venv/bin/python benches/sharing.py <hdf> <helix/serve> <cves.zip>

`conformance/helix/run` installs that Python.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import command
from client import Server, request

SIZES = (2_000, 20_000)
QUERIES = ("sql injection", "buffer overflow", "cross-site scripting", "kernel use after free", "path traversal")


def generate(source: str, size: int, first: Path, update: Path) -> None:
    """Published records under new ids, and a later revision of every tenth."""
    with zipfile.ZipFile(source) as given, zipfile.ZipFile(first, "w") as old, zipfile.ZipFile(update, "w") as new:
        names = [name for name in given.namelist() if Path(name).name.startswith("CVE-")]
        records = (json.loads(given.read(name)) for name in names * (size // len(names) + 2))
        published = (record for record in records if record["cveMetadata"]["state"] == "PUBLISHED")
        for number, record in zip(range(size), published, strict=False):
            name = record["cveMetadata"]["cveId"] = f"CVE-2030-{number + 10000}"
            old.writestr(f"{name}.json", json.dumps(record))
            if number % 10 == 0:
                record["cveMetadata"]["dateUpdated"] = "2030-01-01T00:00:00Z"
                new.writestr(f"{name}.json", json.dumps(record))


def search(binary: str, environment: dict[str, str]) -> str:
    with Server([binary, "mcp"], environment | {"HDF_MCP_LOG_LEVEL": "error"}) as server:
        times = [server.timed(request("search_cves", query=query))[0] for query in QUERIES * 40]
    return f"{statistics.median(times) * 1000:.2f} ms"


def row(binary: str, url: str, source: str, size: int, folder: Path) -> list[str]:
    first, update = folder / "first.zip", folder / "update.zip"
    generate(source, size, first, update)
    writer, reader = ({"HDF_KB_DIR": str(folder / name)} for name in ("writer", "reader"))
    shared, cells = {"HELIX_URL": url}, [f"{size:,}"]
    for archive in (first, update):
        command.run(Path(binary), "kb", "import", archive, settings=writer)
        for verb, index in (("push", writer), ("pull", reader)):
            cells.append(f"{command.run(Path(binary), 'kb', verb, settings=index | shared).seconds:.2f} s")
    return [*cells, search(binary, reader | shared), search(binary, reader)]


def main(binary: str, serve: str, source: str) -> None:
    print("| CVEs | First push | First pull | Push of a tenth | Its pull | Search | Search without HelixDB |")
    print("|--:" * 7 + "|")
    for size in SIZES:
        with (
            tempfile.TemporaryDirectory() as folder,
            subprocess.Popen([sys.executable, serve, "0"], stdout=subprocess.PIPE) as engine,
        ):
            try:
                assert engine.stdout
                url = f"http://127.0.0.1:{int(engine.stdout.readline())}"
                print(f"| {' | '.join(row(binary, url, source, size, Path(folder)))} |", flush=True)
            finally:
                engine.kill()


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
