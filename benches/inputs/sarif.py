"""A SARIF log shaped like a code scanner's on a large repository: many results of a few rules, some with a flow."""

import json
import random
from pathlib import Path

from inputs.text import WORDS, digest, prose

RULES = 150
FILES = 800


def rule(rng: random.Random, number: int) -> dict[str, object]:
    cwe = rng.choice([22, 78, 79, 89, 327, 502, 798])
    return {
        "id": f"SL{number:03}",
        "name": "-".join(rng.choices(WORDS, k=3)),
        "shortDescription": {"text": prose(rng, 1)},
        "fullDescription": {"text": prose(rng, 3)},
        "defaultConfiguration": {"level": rng.choice(["error", "warning", "warning", "note"])},
        "properties": {"tags": ["security", f"external/cwe/cwe-{cwe:03}"], "precision": "high"},
    }


def location(rng: random.Random, files: list[str]) -> dict[str, object]:
    file, line = rng.randrange(len(files)), rng.randint(3, 900)
    return {
        "physicalLocation": {
            "artifactLocation": {"uri": files[file], "uriBaseId": "%SRCROOT%", "index": file},
            "region": {"startLine": line, "startColumn": 5, "endColumn": rng.randint(10, 80)},
            "contextRegion": {"startLine": line - 2, "endLine": line + 2, "snippet": {"text": prose(rng, 2)}},
        }
    }


def result(rng: random.Random, files: list[str]) -> dict[str, object]:
    number = int(RULES * rng.random() ** 3)
    found: dict[str, object] = {
        "ruleId": f"SL{number:03}",
        "ruleIndex": number,
        "message": {"text": prose(rng, 1)},
        "locations": [location(rng, files)],
        "partialFingerprints": {"primaryLocationLineHash": f"{digest(rng, 16)}:1"},
    }
    if rng.random() < 0.2:
        steps = [{"location": location(rng, files)} for _ in range(rng.randint(2, 6))]
        found["codeFlows"] = [{"threadFlows": [{"locations": steps}]}]
    return found


def write(path: Path, count: int) -> None:
    rng = random.Random(1)
    files = [f"src/{rng.choice(WORDS)}/{rng.choice(WORDS)}{number}.js" for number in range(FILES)]
    run = {
        "tool": {"driver": {"name": "ShopLint", "version": "1.2.0", "rules": [rule(rng, n) for n in range(RULES)]}},
        "artifacts": [{"location": {"uri": file, "uriBaseId": "%SRCROOT%"}} for file in files],
        "results": [result(rng, files) for _ in range(count)],
    }
    path.write_text(json.dumps({"version": "2.1.0", "runs": [run]}, indent=2))
