"""Ask hdf, Python and Node one question about one large document, and print how long each takes."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import document

PEERS = Path(__file__).parent / "peers"
ROUNDS = 11
REPEATS = 200


@dataclass
class Samples:
    first_ms: list[float] = field(default_factory=list)
    repeat_ms: list[float] = field(default_factory=list)
    peak_bytes: list[int] = field(default_factory=list)
    answers: set[int] = field(default_factory=set)


def request(method: str, params: dict[str, object]) -> bytes:
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode() + b"\n"


def ask(process: subprocess.Popen[bytes], line: bytes) -> bytes:
    assert process.stdin
    assert process.stdout
    process.stdin.write(line)
    process.stdin.flush()
    return process.stdout.readline()


def peak_bytes(process: subprocess.Popen[bytes]) -> int:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024


def milliseconds_since(start: float) -> float:
    return (time.perf_counter() - start) * 1000


def run_script(command: list[str], samples: Samples) -> None:
    start = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        samples.answers.add(int(ask(process, b"")))
        samples.first_ms.append(milliseconds_since(start))
        samples.peak_bytes.append(peak_bytes(process))


def run_server(binary: Path, path: Path, samples: Samples) -> None:
    hello = request("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}})
    arguments = {"source": {"path": path.name}, "status": ["failed"], "severity": ["critical", "high"]}
    query = request("tools/call", {"name": "hdf_query", "arguments": arguments})
    environment = {"HDF_MCP_ROOT": str(path.parent), "HDF_MCP_LOG_LEVEL": "error"}
    start = time.perf_counter()
    with subprocess.Popen([binary, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as process:
        ask(process, hello)
        answer = json.loads(ask(process, query))["result"]["structuredContent"]
        samples.first_ms.append(milliseconds_since(start))
        if answer.get("valid") is False:
            sys.exit("the document is not valid HDF")
        samples.answers.add(answer["total"])
        for _ in range(REPEATS):
            start = time.perf_counter()
            ask(process, query)
            samples.repeat_ms.append(milliseconds_since(start))
        samples.peak_bytes.append(peak_bytes(process))


def report(size: int, hdf: Samples, peers: dict[str, Samples]) -> None:
    print(f"{size / 1e6:.1f} MB, {min(hdf.answers)} matches; medians of {ROUNDS} rounds\n")
    print("| | Spawn to answer | Peak memory | Repeat query |\n|---|--:|--:|--:|")
    for name, samples in {"hdf": hdf, **peers}.items():
        repeat = f"{statistics.median(samples.repeat_ms):.2f} ms" if samples.repeat_ms else ""
        first, peak = statistics.median(samples.first_ms), max(samples.peak_bytes)
        print(f"| {name} | {first:.0f} ms | {peak / 1e6:.0f} MB ({peak / size:.2f}x the file) | {repeat} |")
    best = min(statistics.median(samples.first_ms) for samples in peers.values())
    first_ratio, repeat_ratio = best / statistics.median(hdf.first_ms), best / statistics.median(hdf.repeat_ms)
    print(f"\nAgainst the faster script: first answer {first_ratio:.1f}x, repeat query {repeat_ratio:.0f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--document", type=Path, help="a results file without overrides, in place of the generated one")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path: Path = options.document or Path(folder) / "results.json"
        if not options.document:
            document.write(path, 45_000_000)
        hdf, python, node = Samples(), Samples(), Samples()
        for _ in range(ROUNDS):
            run_script([sys.executable, str(PEERS / "count.py"), str(path)], python)
            run_script(["node", str(PEERS / "count.mjs"), str(path)], node)
            run_server(options.binary, path, hdf)
        if len(hdf.answers | python.answers | node.answers) != 1:
            sys.exit(f"the answers differ: hdf {hdf.answers}, Python {python.answers}, Node {node.answers}")
        report(path.stat().st_size, hdf, {"Python `json`": python, "Node `JSON.parse`": node})


if __name__ == "__main__":
    main()
