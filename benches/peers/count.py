"""Count the high and critical findings of raw scans, as a user's script would.

Usage: count.py trivy | grype | sarif | nessus <file or folder>
"""

import json
import os
import sys
from typing import Any


def load(path: str) -> dict[str, Any]:
    with open(path, "rb") as file:
        document: dict[str, Any] = json.load(file)
    return document


def trivy(path: str) -> int:
    records = (record for result in load(path)["Results"] for record in result.get("Vulnerabilities", []))
    return sum(record["Severity"] in ("HIGH", "CRITICAL") for record in records)


def grype(path: str) -> int:
    return sum(match["vulnerability"]["severity"] in ("High", "Critical") for match in load(path)["matches"])


def sarif(path: str) -> int:
    (run,) = load(path)["runs"]
    levels = [rule["defaultConfiguration"]["level"] for rule in run["tool"]["driver"]["rules"]]
    return sum(levels[result["ruleIndex"]] == "error" for result in run["results"])


def nessus(path: str) -> int:
    from xml.etree import ElementTree  # The JSON formats should not pay for this import.

    return sum(int(item.attrib["severity"]) >= 3 for item in ElementTree.parse(path).iter("ReportItem"))


def main() -> None:
    kind, path = sys.argv[1:]
    count = {"trivy": trivy, "grype": grype, "sarif": sarif, "nessus": nessus}[kind]
    paths = [entry.path for entry in os.scandir(path)] if os.path.isdir(path) else [path]
    print(sum(map(count, paths)), flush=True)
    sys.stdin.read()  # The harness reads our peak memory before it lets us go.


if __name__ == "__main__":
    main()
