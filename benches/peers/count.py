"""Count the failed high and critical requirements of an HDF results file, as a user's script would."""

import json
import sys
from typing import Any


def is_counted(requirement: dict[str, Any]) -> bool:
    statuses = {result["status"] for result in requirement["results"]}
    return requirement["impact"] >= 0.7 and "failed" in statuses and "error" not in statuses


with open(sys.argv[1], "rb") as file:
    document = json.load(file)
count = sum(is_counted(found) for baseline in document["baselines"] for found in baseline["requirements"])
print(count, flush=True)
sys.stdin.read()  # The runner reads our peak memory before it lets us go.
