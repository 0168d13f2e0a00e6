"""`hdf gate` beside itself with less to do. What it says has to agree with how the scans were generated."""

import json
import re
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

import command
from bench import FEW_ROUNDS, Bench, agree
from inputs import pairs, trivy
from inputs.shapes import LATER, SCAN
from table import Row

FINDINGS = 100_000
POLICY_FINDINGS = 20_000
ENTRIES = 1000
STATES = r"([\d,]+) new, ([\d,]+) fixed, ([\d,]+) persisting"

# Rules, and how many findings match each of those that fail.
Policy = tuple[list[dict[str, object]], list[int]]


def base(bench: Bench) -> Iterator[Row]:
    folder, findings = bench.input("changed-{}", pairs.write_changed, FINDINGS), bench.scaled(FINDINGS)
    each, changed = trivy.findings_in(folder / SCAN), pairs.replaced(findings) * trivy.FLAWS_PER_PACKAGE
    times = []
    for _ in range(bench.rounds(FEW_ROUNDS)):
        gated = command.run(bench.binary, "gate", folder / LATER, "--base", folder / SCAN, code=1)
        read = command.run(bench.binary, "search", folder / LATER, folder / SCAN, "--limit", "1", "--json")
        agree("the gate", {"hdf": gated.numbers(STATES), "the scans": [changed, changed, each - changed]})
        agree("reading both", {"hdf": read.numbers(r'"total": (\d+)'), "the scans": [2 * each]})
        times.append((gated.seconds, read.seconds))
    gating, reading = map(median, zip(*times, strict=True))
    yield Row(f"Gate {findings:,} findings against as many", gating, "Reading both", reading, 1.5, ceiling=True)


def many_beside_one(bench: Bench, entries: str, policy: Callable[[range, int], Policy]) -> Row:
    scan = bench.input("changed-{}", pairs.write_changed, POLICY_FINDINGS) / SCAN
    packages = pairs.packages(bench.scaled(POLICY_FINDINGS))
    times: dict[int, list[float]] = {ENTRIES: [], 1: []}
    with tempfile.TemporaryDirectory() as folder:
        threshold = Path(folder) / "threshold.json"
        for count in [*times] * bench.rounds(FEW_ROUNDS):
            rules, expected = policy(packages, count)
            threshold.write_text(json.dumps({"rules": rules}))
            run = command.run(bench.binary, "gate", scan, "--fail-on", "none", "--threshold", threshold, code=1)
            matched = [int(number) for number in re.findall(r"(\d+) matched", run.said)]
            agree(f"{count} {entries}", {"hdf": matched, "the scan": expected})
            times[count].append(run.seconds)
    return Row(f"Gate with {ENTRIES:,} {entries}", median(times[ENTRIES]), "One", median(times[1]), 2, ceiling=True)


def accepted_ids(bench: Bench) -> Iterator[Row]:
    """Nothing may be open but the advisories on a list, which has every third."""

    def policy(packages: range, count: int) -> Policy:
        accepted = range(0, 3 * count, 3)
        where = {"status": "failed", "id": {"not": [trivy.advisory_id(number) for number in accepted]}}
        others = sum(flaw not in accepted for _, flaw in trivy.flaws(packages))
        return [{"name": "only what is accepted", "where": where, "max": 0}], [others]

    yield many_beside_one(bench, "accepted ids", policy)


def package_rules(bench: Bench) -> Iterator[Row]:
    """Each package may keep the flaws that it has, but for one in a hundred, which may have none."""

    def policy(packages: range, count: int) -> Policy:
        rules: list[dict[str, object]] = [
            {
                "name": f"package {number}",
                "where": {"status": "failed", "package": trivy.package_name(number)},
                "max": trivy.FLAWS_PER_PACKAGE if number % 100 else 0,
            }
            for number in range(count)
        ]
        return rules, [trivy.FLAWS_PER_PACKAGE for _ in packages[:count:100]]

    yield many_beside_one(bench, "package rules", policy)
