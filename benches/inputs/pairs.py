"""Folders with a Trivy report and a later one of the same image.

Brief records give the most findings for their bytes, so that reading them hides the least of the other work.
"""

import json
from pathlib import Path

from inputs import shapes, trivy
from inputs.shapes import LATER, SCAN, WAIVERS

CLIENTS = 8


def packages(findings: int) -> range:
    return range(-(-findings // trivy.FLAWS_PER_PACKAGE))


def replaced(findings: int) -> int:
    """How many packages the later scan of `write_changed` has lost, and has gained."""
    return len(packages(findings)) // 10 + 1


def write_changed(folder: Path, findings: int) -> None:
    """One package in ten makes way for another. Each package of the first scan has a waiver."""
    before, shift = packages(findings), replaced(findings)
    folder.mkdir()
    (folder / SCAN).write_text(trivy.report(0, before, brief=True))
    (folder / LATER).write_text(trivy.report(0, range(shift, before.stop + shift), brief=True, day=3))
    waivers = [shapes.waiver(trivy.advisory_id(n), affectedPackages=[shapes.package(n, "1.0.0")]) for n in before]
    (folder / WAIVERS).write_text(json.dumps({"name": "Accepted risks", "overrides": waivers}))


def write_upgraded(folder: Path, size: int, image: int = 0, brief: bool = True) -> None:
    """Every package is upgraded and keeps its flaws, so a comparison has both sides of every finding."""
    kept = range(trivy.packages_in(size, brief=brief))
    folder.mkdir()
    (folder / SCAN).write_text(trivy.report(image, kept, brief=brief))
    (folder / LATER).write_text(trivy.report(image, kept, brief=brief, patch=1, day=3))


def write_for_clients(folder: Path, size: int) -> None:
    """A folder of full reports for each client, named by its number."""
    folder.mkdir()
    for client in range(CLIENTS):
        write_upgraded(folder / str(client), size, client, brief=False)
