"""Documents that grow in one way each. A shape is a folder: a scan, a later one, and waivers for the first.

The changes and the waivers grow with the scan, so that work which multiplies the two shows up.
"""

import json
import random
from collections.abc import Iterable
from pathlib import Path

from inputs import fleet
from inputs.text import prose

SCAN, LATER, WAIVERS = "scan.json", "later.json", "waivers.json"
ADVISORY = "CVE-2024-10000"


def waiver(requirement: str, **narrowing: object) -> dict[str, object]:
    return {
        "type": "waiver",
        "requirementId": requirement,
        "status": "passed",
        "reason": "Accepted.",
        "appliedBy": {"type": "email", "identifier": "isso@example.com"},
        "appliedAt": "2026-03-04T00:00:00Z",
        "expiresAt": "2099-01-01T00:00:00Z",
        **narrowing,
    }


def save(folder: Path, scan: Iterable[str], later: Iterable[str], waivers: list[dict[str, object]]) -> None:
    folder.mkdir()
    (folder / SCAN).write_text(fleet.document(scan))
    (folder / LATER).write_text(fleet.document(later))
    (folder / WAIVERS).write_text(json.dumps({"name": "Accepted risks", "overrides": waivers}))


def baseline(requirements: Iterable[str]) -> list[str]:
    return ['{"name":"scan","requirements":[' + ",".join(requirements) + "]}"]


def small(name: str, impact: float, status: str, **more: object) -> str:
    requirement = {
        "id": name,
        "impact": impact,
        "tags": {},
        "descriptions": [{"label": "default", "data": "A check."}],
        "results": [{"status": status, "codeDesc": "Ran.", "startTime": "2026-03-02T09:00:00Z"}],
    }
    return json.dumps(requirement | more, separators=(",", ":"))


def write_bytes(folder: Path, size: int) -> None:
    """A fleet of ever more hosts. On each, twenty failed results pass later and two controls are waived."""
    hosts = list(fleet.hosts(size))
    later = (host.replace('"status": "failed"', '"status": "passed"', 20) for host in hosts)
    waivers = [waiver(f"V-{230000 + n}", baselineRef=f"host-{host}") for host in range(len(hosts)) for n in (7, 70)]
    save(folder, hosts, later, waivers)


def write_requirements(folder: Path, count: int) -> None:
    """Small requirements with distinct ids, in no order. One in ten is fixed if it failed, one in 100 waived."""
    rng = random.Random(1)
    names = [f"R-{number:07}" for number in rng.sample(range(count), count)]
    scan = [small(name, rng.choice([0.3, 0.5, 0.7, 0.9]), rng.choice(["passed", "passed", "failed"])) for name in names]
    later = (found if number % 10 else found.replace('"failed"', '"passed"') for number, found in enumerate(scan))
    save(folder, baseline(scan), baseline(later), [waiver(name) for name in names[::100]])


def package(number: int, version: str) -> dict[str, str]:
    name = f"lib{number}"
    return {"name": name, "version": version, "ecosystem": "npm", "purl": f"pkg:npm/{name}@{version}"}


def write_repeats(folder: Path, count: int) -> None:
    """One advisory in many packages. The later scan is shuffled and has one in five upgraded; one in ten is waived."""
    rng = random.Random(1)
    title = prose(rng, 1)

    def finding(number: int, version: str) -> str:
        affected = package(number, version) | {"fixedInVersion": "2.0.0"}
        return small(ADVISORY, 0.7, "failed", title=title, code=json.dumps(affected), affectedPackages=[affected])

    scan = (finding(number, "1.0.0") for number in range(count))
    later = (finding(number, "1.0.0" if number % 5 else "1.1.0") for number in rng.sample(range(count), count))
    waivers = [waiver(ADVISORY, affectedPackages=[package(number, "1.0.0")]) for number in range(0, count, 10)]
    save(folder, baseline(scan), baseline(later), waivers)


def write_mixture(folder: Path, size: int) -> None:
    """Different fleet documents, of up to about a 32nd of `size` each, until they total `size` bytes."""
    rng, number, largest = random.Random(1), 0, size // 32
    folder.mkdir()
    while size > 0:
        hosts = fleet.hosts(largest // rng.choice([1, 2, 4, 8, 16, 32]) + 1, seed=number)
        size, number = size - (folder / f"{number:03}.json").write_text(fleet.document(hosts)), number + 1
