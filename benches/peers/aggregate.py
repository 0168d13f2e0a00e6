"""Count the requirements of the HDF results files given, by status and severity, as a user's script would."""

import json
import sys
from collections import Counter, defaultdict

from ask import status

BANDS = [(0.9, "critical"), (0.7, "high"), (0.4, "medium")]


def severity(impact: float) -> str:
    for least, name in BANDS:
        if impact >= least:
            return name
    return "low" if impact else "informational"


def main() -> None:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for path in sys.argv[1:]:
        with open(path, "rb") as file:
            document = json.load(file)
        for baseline in document["baselines"]:
            for requirement in baseline["requirements"]:
                counts[status(requirement)][severity(requirement["impact"])] += 1
    print(json.dumps(counts), flush=True)


if __name__ == "__main__":
    main()
