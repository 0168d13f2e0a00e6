"""Answer one question about an HDF results file, as a user's script would.

Usage: ask.py <file> count | compliance | search <text>
"""

import json
import sys
from collections import Counter
from typing import Any

Requirement = dict[str, Any]


def status(requirement: Requirement) -> str:
    found = {result["status"] for result in requirement["results"]}
    if "error" in found:
        return "error"
    if requirement["impact"] == 0:
        return "notApplicable"
    for worst in ("failed", "passed", "notApplicable"):
        if worst in found:
            return worst
    return "notReviewed"


def mentions(requirement: Requirement, text: str) -> bool:
    texts = [requirement["id"], requirement.get("title", ""), *(part["data"] for part in requirement["descriptions"])]
    return any(text in found.lower() for found in texts)


def main() -> None:
    path, question, *text = sys.argv[1:]
    with open(path, "rb") as file:
        document = json.load(file)
    requirements = [found for baseline in document["baselines"] for found in baseline["requirements"]]
    if question == "count":
        print(sum(found["impact"] >= 0.7 and status(found) == "failed" for found in requirements), flush=True)
    elif question == "search":
        print(sum(mentions(found, text[0]) for found in requirements), flush=True)
    else:
        counts = Counter(map(status, requirements))
        print(json.dumps({"passed": counts["passed"], "of": counts.total() - counts["notApplicable"]}), flush=True)
    sys.stdin.read()  # The harness reads our peak memory before it lets us go.


if __name__ == "__main__":
    main()
