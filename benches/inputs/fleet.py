"""Results shaped like a fleet's STIG scans: long texts, source code, several results a control."""

import json
import random
from collections.abc import Iterable, Iterator
from pathlib import Path

from inputs.text import prose

FAMILIES = ["AC", "AU", "CM", "IA", "SC", "SI"]
CONTROLS_PER_HOST = 250


def requirement(rng: random.Random, number: int) -> dict[str, object]:
    title, discussion, check, fix = prose(rng, 1), prose(rng, rng.randint(2, 7)), prose(rng, 8), prose(rng, 4)
    statuses = rng.choices(["passed", "failed", "notReviewed", "error"], [70, 24, 5, 1], k=rng.choice([1, 1, 2, 3, 6]))
    return {
        "id": f"V-{230000 + number}",
        "title": title,
        "descriptions": [
            {"label": "default", "data": discussion},
            {"label": "check", "data": check},
            {"label": "fix", "data": fix},
        ],
        "impact": rng.choices([0, 0.3, 0.5, 0.7, 0.9], [10, 10, 60, 15, 5])[0],
        "tags": {
            "nist": [f"{rng.choice(FAMILIES)}-{rng.randint(2, 20)}" for _ in range(2)],
            "cci": [f"CCI-{rng.randint(1, 3000):06}"],
            "stig_id": f"LNX-{number:06}",
            "gtitle": f"SRG-OS-{rng.randint(1, 500):06}",
        },
        "code": f'control "V-{number}" do\n  title "{title}"\n  desc "{discussion}"\n  tag check: "{check}"\nend\n',
        "sourceLocation": {"ref": f"controls/V-{number}.rb", "line": 1},
        "results": [
            {"status": status, "codeDesc": prose(rng, 1), "startTime": "2026-03-02T09:00:00Z", "runTime": 0.0125}
            for status in statuses
        ],
    }


def host(rng: random.Random, number: int, controls: int) -> str:
    requirements = [requirement(rng, control) for control in range(controls)]
    return json.dumps({"name": f"host-{number}", "requirements": requirements}, indent=2)


def hosts(size: int, seed: int = 1) -> Iterator[str]:
    """Whole baselines, until they have `size` bytes."""
    rng, number = random.Random(seed), 0
    while size > 0:
        yield (baseline := host(rng, number, CONTROLS_PER_HOST))
        size, number = size - len(baseline), number + 1


def document(baselines: Iterable[str]) -> str:
    return '{"baselines": [' + ",".join(baselines) + "]}"


def write(path: Path, size: int) -> None:
    path.write_text(document(hosts(size)))


def write_host(path: Path, controls: int) -> None:
    path.write_text(document([host(random.Random(1), 0, controls)]))


def write_scans(folder: Path, count: int) -> None:
    """Different scans of one host each, of some 100 to 300 KB."""
    rng = random.Random(1)
    folder.mkdir()
    for number in range(count):
        (folder / f"host-{number:03}.json").write_text(document([host(rng, number, rng.randint(40, 115))]))
