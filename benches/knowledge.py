"""Import 300,000 CVEs, and search them beside SQLite's FTS5."""

import json
import re
import sqlite3
import statistics
import tempfile
import time
import zipfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import command
from client import Server

RECORDS = 300_000


def generate(source: str, archive: Path, database: Path) -> None:
    """Repeat the published records under new ids, into a zip and into a full-text table."""
    originals = []
    with zipfile.ZipFile(source) as given:
        for name in given.namelist():
            text = given.read(name)
            record = json.loads(text) if Path(name).name.startswith("CVE-") else None
            if record and record["cveMetadata"]["state"] == "PUBLISHED":
                cna = record["containers"]["cna"]
                words = f"{cna.get('title', '')} {cna['descriptions'][0]['value']}"
                originals.append((record["cveMetadata"]["cveId"].encode(), text, words))
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as out, sqlite3.connect(database) as db:
        db.execute("CREATE VIRTUAL TABLE cves USING fts5(id UNINDEXED, words, tokenize=porter)")
        for number in range(RECORDS):
            old, text, words = originals[number % len(originals)]
            new = f"CVE-2030-{number + 10000}"
            out.writestr(f"cves/{new}.json", text.replace(old, new.encode()))
            db.execute("INSERT INTO cves VALUES (?, ?)", (new, words))
        db.execute("INSERT INTO cves(cves) VALUES ('optimize')")


def timed(search: Callable[[str], int], queries: list[str]) -> str:
    """A table row's cells: the median and mean milliseconds of a warm search, and the hits found."""
    times, hits = [], sum(map(search, queries))
    for query in queries:
        start = time.perf_counter()
        search(query)
        times.append((time.perf_counter() - start) * 1000)
    return f"{statistics.median(times):.2f} ms | {statistics.mean(times):.2f} ms | {hits}"


def time_hdf(binary: str, environment: dict[str, str], queries: list[str]) -> str:
    with Server([binary, "mcp"], environment) as server:
        return timed(lambda query: int(server.ask("search_cves", query=query)["count"]), queries)


def time_sqlite(database: Path, queries: list[str]) -> str:
    db = sqlite3.connect(database)
    db.execute("PRAGMA mmap_size = 2000000000")

    def search(query: str) -> int:
        any_word = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))
        return len(db.execute("SELECT * FROM cves WHERE cves MATCH ? ORDER BY rank LIMIT 10", (any_word,)).fetchall())

    return timed(search, queries)


def report(binary: str, source: str, query_file: str) -> None:
    queries = Path(query_file).read_text().splitlines()
    with tempfile.TemporaryDirectory() as name:
        archive, database, index = Path(name, "cves.zip"), Path(name, "cves.db"), Path(name, "kb")
        # A child's peak starts from its parent's, so this process has to stay small.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(generate, source, archive, database).result()
        environment = {"HDF_KB_DIR": str(index), "HDF_MCP_LOG_LEVEL": "error"}
        ran = command.run(Path(binary), "kb", "import", archive, settings=environment)
        seconds, peak = ran.seconds, ran.peak
        size = sum(file.stat().st_size for file in index.rglob("*"))
        print(f"Import of {RECORDS:,} CVEs: {seconds:.0f} s, peak {peak / 1e6:.0f} MB, index {size / 1e6:.0f} MB\n")
        print(f"| {len(queries)} queries | Median | Mean | Hits |\n|---|--:|--:|--:|")
        print(f"| hdf `search_cves` | {time_hdf(binary, environment, queries)} |")
        print(f"| SQLite {sqlite3.sqlite_version} FTS5 | {time_sqlite(database, queries)} |")
