"""A Grype scan of a large image: the fixture's report, with matches as full as real ones."""

import json
import random
from pathlib import Path
from typing import Any

from inputs.text import WORDS, digest, prose

FIXTURE = Path(__file__).resolve().parents[2] / "fixtures" / "grype.json"
MATCHES_PER_PACKAGE = 6
NAMESPACE = "alpine:distro:alpine:3.17"


def artifact(rng: random.Random, number: int) -> dict[str, Any]:
    name, version = f"lib{rng.choice(WORDS)}{number}", f"{rng.randint(1, 9)}.{rng.randint(0, 30)}.0-r0"
    files = [{"path": f"/usr/lib/{name}/{word}.so"} for word in rng.sample(WORDS, rng.randint(1, 20))]
    return {
        "id": digest(rng, 16),
        "name": name,
        "version": version,
        "type": "apk",
        "locations": [{"path": "/lib/apk/db/installed", "layerID": f"sha256:{digest(rng, 64)}"}],
        "language": "",
        "licenses": ["MIT"],
        "cpes": [f"cpe:2.3:a:{name}:{name}:{version}:*:*:*:*:*:*:*"],
        "purl": f"pkg:apk/alpine/{name}@{version}?arch=x86_64&distro=alpine-3.17",
        "upstreams": [{"name": name}],
        "metadata": {"files": files},
    }


def match(rng: random.Random, model: dict[str, Any], cve: str, package: dict[str, Any]) -> dict[str, object]:
    fixed = package["version"].replace("-r0", f"-r{rng.randint(1, 9)}")
    advisory = {
        "id": cve,
        "dataSource": f"https://advisories.example/vuln/detail/{cve}",
        "namespace": NAMESPACE,
        "severity": model["severity"],
        "urls": [f"https://advisories.example/{cve}"],
        "cvss": model["cvss"],
    }
    links = [f"https://lists.example/archives/security/message/{digest(rng, 32)}" for _ in range(rng.randint(2, 12))]
    searched = {
        "distro": {"type": "alpine", "version": "3.17"},
        "namespace": NAMESPACE,
        "package": {"name": package["name"], "version": package["version"]},
    }
    found = {"versionConstraint": f"< {fixed} (apk)", "vulnerabilityID": cve}
    return {
        "vulnerability": advisory
        | {
            "epss": [model["epss"][0] | {"cve": cve, "epss": round(rng.random() ** 8, 5)}],
            "fix": {"versions": [fixed], "state": "fixed"},
            "advisories": [],
        },
        "relatedVulnerabilities": [
            advisory | {"namespace": "nvd:cpe", "urls": links, "description": prose(rng, rng.randint(2, 7))}
        ],
        "matchDetails": [
            {"type": kind, "matcher": "apk-matcher", "searchedBy": searched, "found": found}
            for kind in ["exact-direct-match", "exact-indirect-match"][: rng.randint(1, 2)]
        ],
        "artifact": package,
    }


def write(path: Path, count: int) -> None:
    rng, report = random.Random(1), json.loads(FIXTURE.read_text())
    models = [found["vulnerability"] for found in report["matches"]]
    packages = [artifact(rng, number) for number in range(count // MATCHES_PER_PACKAGE + 1)]
    # Some advisories come up in several packages.
    pairs = sorted({(rng.randrange(len(packages)), rng.randrange(count)) for _ in range(count)})
    report["matches"] = [
        match(rng, models[flaw % len(models)], f"CVE-2024-{10000 + flaw}", packages[package]) for package, flaw in pairs
    ]
    path.write_text(json.dumps(report, indent=1))
