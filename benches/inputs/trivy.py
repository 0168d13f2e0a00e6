"""Trivy's JSON reports of container images, indented as Trivy prints them. A full record has about 3.4 KB.

Python indents JSON slowly, so each part of a record is printed once, and the reports are joined from those parts.
"""

import json
import random
import textwrap
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from inputs.text import WORDS, digest, prose

SEVERITIES = {"LOW": 10, "MEDIUM": 35, "HIGH": 42, "CRITICAL": 13}
VENDORS = ["alma", "amazon", "ghsa", "nvd", "redhat", "ubuntu"]
SOURCE = {"ID": "ghsa", "Name": "Security advisories for packages", "URL": "https://advisories.example/?ecosystem=all"}
FLAWS_PER_PACKAGE = 3
# One package in this many belongs to the operating system.
SYSTEM_SHARE = 8
FLEET_PACKAGES = 3000
RECORD_INDENT = " " * 8
RECORDS = "records go here"


def members(fields: dict[str, object]) -> str:
    """Part of a record: these members, without the braces."""
    return textwrap.indent(json.dumps(fields, indent=2)[2:-2], RECORD_INDENT)


def advisory_id(number: int) -> str:
    return f"CVE-2024-{10000 + number}"


def package_name(number: int) -> str:
    return f"{WORDS[number % len(WORDS)]}-{number}"


@cache
def advisory(number: int, brief: bool) -> str:
    rng, name = random.Random(number), advisory_id(number)
    title, severity = prose(rng, 1), rng.choices(list(SEVERITIES), list(SEVERITIES.values()))[0]
    if brief:
        return members({"Title": title, "Severity": severity})
    score = {"V3Vector": "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:N/I:N/A:H", "V3Score": 7.5}
    links = [f"https://lists.example/{rng.choice(WORDS)}/{digest(rng, 32)}" for _ in range(rng.randint(3, 25))]
    return members(
        {
            "SeveritySource": "ghsa",
            "PrimaryURL": f"https://advisories.example/nvd/{name.lower()}",
            "DataSource": SOURCE,
            "Title": title,
            "Description": prose(rng, rng.randint(1, 9)).replace("\n", ". "),
            "Severity": severity,
            "CweIDs": [f"CWE-{rng.choice([20, 22, 79, 400, 787, 1321, 1333])}"],
            "VendorSeverity": {vendor: rng.randint(1, 4) for vendor in sorted(rng.sample(VENDORS, 4))},
            "CVSS": dict.fromkeys(["nvd", "ghsa", "redhat"][: rng.randint(2, 3)], score),
            "References": links,
            "PublishedDate": "2024-05-06T13:15:10.033Z",
            "LastModifiedDate": "2026-01-12T03:50:17.22Z",
        }
    )


@cache
def package(number: int, patch: int) -> str:
    rng, name = random.Random(number), package_name(number)
    release = f"{rng.randint(0, 9)}.{rng.randint(0, 30)}"
    version, is_system = f"{release}.{patch}", number % SYSTEM_SHARE == 0
    purl = f"pkg:apk/alpine/{name}@{version}?arch=x86_64&distro=3.17.2" if is_system else f"pkg:npm/{name}@{version}"
    return members(
        {
            "PkgID": f"{name}@{version}",
            "PkgName": name,
            **({} if is_system else {"PkgPath": f"srv/app/node_modules/{name}/package.json"}),
            "PkgIdentifier": {"PURL": purl, "UID": digest(rng, 16)},
            "InstalledVersion": version,
            **({"FixedVersion": f"{release}.9", "Status": "fixed"} if number % 15 else {"Status": "affected"}),
        }
    )


def flaws(packages: Iterable[int]) -> Iterator[tuple[int, int]]:
    """Each package with each of its advisories, of which it shares one with the next package."""
    for number in packages:
        yield from ((number, number * (FLAWS_PER_PACKAGE - 1) + flaw) for flaw in range(FLAWS_PER_PACKAGE))


def metadata(rng: random.Random, image: str, layers: list[str]) -> dict[str, object]:
    built = "2026-03-01T08:00:00Z"
    history = [{"created": built, "created_by": f"RUN {prose(rng, rng.randint(1, 5))}"} for _ in range(20)]
    return {
        "OS": {"Family": "alpine", "Name": "3.17.2"},
        "ImageID": f"sha256:{digest(rng, 64)}",
        "DiffIDs": layers,
        "RepoTags": [f"{image}:1.0"],
        "RepoDigests": [f"{image}@sha256:{digest(rng, 64)}"],
        "ImageConfig": {"architecture": "amd64", "created": built, "history": history, "os": "linux"},
    }


def report(number: int, packages: Iterable[int], *, brief: bool = False, patch: int = 0, day: int = 2) -> str:
    """The scan of image `number`. A `brief` record has no more than it takes to tell a finding from others."""
    rng, image = random.Random(number), f"registry.example/shop/service-{number}"
    layers = [f"sha256:{digest(rng, 64)}" for _ in range(8)]
    places = [members({"Layer": {"Digest": f"sha256:{digest(rng, 64)}", "DiffID": layer}}) for layer in layers]
    of_system: list[str] = []
    of_application: list[str] = []
    for owner, flaw in flaws(packages):
        name = f'{RECORD_INDENT}  "VulnerabilityID": "{advisory_id(flaw)}"'
        layer = [] if brief else [places[owner % len(places)]]
        body = ",\n".join([name, package(owner, patch), *layer, advisory(flaw, brief)])
        (of_application if owner % SYSTEM_SHARE else of_system).append(f"{RECORD_INDENT}{{\n{body}\n{RECORD_INDENT}}}")
    results = [
        ({"Target": f"{image}:1.0 (alpine 3.17.2)", "Class": "os-pkgs", "Type": "alpine"}, of_system),
        ({"Target": "Node.js", "Class": "lang-pkgs", "Type": "node-pkg"}, of_application),
    ]
    outline = {
        "SchemaVersion": 2,
        "CreatedAt": f"2026-03-{day:02}T09:00:00Z",
        "ArtifactName": f"{image}:1.0",
        "ArtifactType": "container_image",
        "Metadata": metadata(rng, image, layers),
        "Results": [result | ({"Vulnerabilities": [RECORDS]} if records else {}) for result, records in results],
    }
    text = json.dumps(outline, indent=2) + "\n"
    for records in filter(None, (of_system, of_application)):
        text = text.replace(f'{RECORD_INDENT}"{RECORDS}"', ",\n".join(records), 1)
    return text


def packages_in(size: int, *, brief: bool = False) -> int:
    """How many packages make a report of about `size` bytes."""
    sample = 500
    return max(1, size * sample // len(report(0, range(sample), brief=brief)))


def findings_in(path: Path) -> int:
    with path.open("rb") as file:
        return sum(b'"VulnerabilityID"' in line for line in file)


def write(path: Path, size: int) -> None:
    path.write_text(report(0, range(packages_in(size))))


def write_fleet(folder: Path, count: int) -> None:
    """Reports of different images that share packages: most are small, a few pass 1 MB, and the mean is 280 KB."""
    rng = random.Random(1)
    folder.mkdir()
    for number in range(count):
        packages = rng.sample(range(FLEET_PACKAGES), 1 + int(rng.expovariate(1 / 27)))
        (folder / f"service-{number:05}.json").write_text(report(number, sorted(packages)))
