# Count the failed high and critical requirements of an HDF results file.
[.baselines[].requirements[] | select(.impact >= 0.7) | [.results[].status] | select(any(. == "failed") and all(. != "error"))]
| length
