"""A large results document shaped like a fleet's STIG scans: long texts, source code, several results a control."""

import json
import random
from pathlib import Path

WORDS = (
    "the system must configure audit account access service file permission owner password session kernel "
    "module network remote login policy verify command output finding directory root group cryptographic"
).split()
FAMILIES = ["AC", "AU", "CM", "IA", "SC", "SI"]
CONTROLS_PER_HOST = 250


def prose(rng: random.Random, lines: int) -> str:
    return "\n".join(" ".join(rng.choices(WORDS, k=10)) for _ in range(lines))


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


def write(path: Path, size: int) -> None:
    """Write whole hosts until the file has about `size` bytes. The content is the same on every run."""
    rng = random.Random(1)
    baselines: list[str] = []
    while sum(map(len, baselines)) < size:
        requirements = [requirement(rng, number) for number in range(CONTROLS_PER_HOST)]
        baselines.append(json.dumps({"name": f"host-{len(baselines)}", "requirements": requirements}, indent=2))
    path.write_text('{"baselines": [' + ",".join(baselines) + "]}")
