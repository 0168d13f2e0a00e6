"""Eight or ten clients at once, over HTTP, each load on a new server with 4 GB of address space.

Meanwhile another client repeats a small call on a cached document. A load is met if the server lives, drops nobody,
answers somebody, and keeps the small call quick. Every answer has to agree with the scan.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

from bench import Bench, agree
from client import Answer, request
from inputs import fleet, pairs, store, trivy
from inputs.shapes import LATER, SCAN
from loopback import Outcome, serve
from rows.server import CONTROLS
from table import duration, line, megabytes, verdict

SIZE = 45_000_000
UPLOADS = 10
SMALL_CALL_SECONDS = 0.1
PAUSE_SECONDS = 0.02
# A file that is loaded once for all takes little more than it does for one.
TIMES_ONE_CLIENT = 1.5


@dataclass(frozen=True)
class Load:
    title: str
    calls: list[bytes]
    # The findings in one scan, by an answer.
    findings: Callable[[Answer], float]


def opens(folder: Path, clients: int = pairs.CLIENTS) -> Load:
    call = request("hdf_open", source=f"{folder}/0/{SCAN}")
    title = f"{clients} open one file" if clients > 1 else "1 opens a file"
    return Load(title, [call] * clients, lambda found: found["summary"]["requirementCount"])


def aggregates(folder: Path) -> Load:
    calls = [request("hdf_aggregate", sources=[str(own)]) for own in folder.iterdir()]
    return Load(f"{len(calls)} aggregate two files each", calls, lambda found: found["aggregate"]["total"] / 2)


def diffs(folder: Path) -> Load:
    calls = [request("hdf_diff", **{"from": str(own / SCAN), "to": str(own / LATER)}) for own in folder.iterdir()]
    return Load(f"{len(calls)} diff two files each", calls, lambda found: found["summary"]["matchedCount"])


def uploads(folder: Path) -> Load:
    call = request("hdf_convert", content=(folder / "0" / SCAN).read_text())
    return Load(f"{UPLOADS} upload a file", [call] * UPLOADS, lambda found: found["requirementCount"])


LOADS: dict[str, Callable[[Path], Load]] = {"open": opens, "aggregate": aggregates, "diff": diffs, "upload": uploads}


@dataclass(frozen=True)
class Result:
    heavy: list[Outcome]
    small: list[Outcome]
    peak: int | None


def apply(bench: Bench, load: Load) -> Result:
    small = store.fetch(bench.folder / "small.json", fleet.write_host, CONTROLS)
    call = request("hdf_query", source=small.name, status=["failed"])
    with ThreadPoolExecutor(len(load.calls)) as clients, serve(bench.binary, bench.folder) as service:
        at_rest = service.post(call)
        running = [clients.submit(service.post, heavy) for heavy in load.calls]
        meanwhile = [service.post(call)]
        while wait(running, PAUSE_SECONDS).not_done:
            meanwhile.append(service.post(call))
        for outcome in meanwhile:
            if outcome.answer:
                agree("the small call", {"at rest": at_rest.answer, "under load": outcome.answer})
        return Result([client.result() for client in running], meanwhile, service.peak())


def show(load: Load, result: Result, findings: int, allowed: float | None = None) -> None:
    answers = [outcome.answer for outcome in result.heavy if outcome.answer]
    for answer in answers:
        agree(load.title, {"hdf": load.findings(answer), "the scan": findings})
    refused = sum(bool(outcome.refusal) for outcome in result.heavy)
    dropped = len(result.heavy) - len(answers) - refused
    slowest, all_small = max(each.seconds for each in result.small), all(each.answer for each in result.small)
    fits = result.peak is not None and (allowed is None or (result.peak <= allowed and not refused))
    is_met = fits and bool(answers) and not dropped and all_small and slowest <= SMALL_CALL_SECONDS
    figures = megabytes(result.peak) if result.peak else "died", duration(slowest) if all_small else "failed"
    print(line(load.title, *map(str, (len(answers), refused, dropped)), *figures, verdict(is_met)), flush=True)


def report(bench: Bench, names: list[str]) -> None:
    folder = bench.input("clients-{}", pairs.write_for_clients, SIZE)
    scan = folder / "0" / SCAN
    findings, reasons = trivy.findings_in(scan), {}
    print(f"Each file is a Trivy report of {megabytes(scan.stat().st_size)}.\n")
    small = f"Slowest small call, ≤ {duration(SMALL_CALL_SECONDS)}"
    print(line("Clients", "Answered", "Refused", "Dropped", "Peak memory", small, ""))
    print("|---|--:|--:|--:|--:|--:|---|", flush=True)
    for name in names:
        load, allowed = LOADS[name](folder), None
        if name == "open":
            one = opens(folder, 1)
            show(one, alone := apply(bench, one), findings)
            allowed = TIMES_ONE_CLIENT * (alone.peak or 0)
        show(load, result := apply(bench, load), findings, allowed)
        if refusals := [outcome.refusal for outcome in result.heavy if outcome.refusal]:
            reasons[load.title] = refusals[0]
    print("".join(f"\n- {title}, a refusal: {reason}" for title, reason in reasons.items()))
