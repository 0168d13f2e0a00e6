"""Convert Nessus files of growing size, and print the time and the peak memory of each."""

import random
import sys
import tempfile
from pathlib import Path

from child import measure
from document import prose

SIZES = [30_000_000, 100_000_000, 300_000_000]
ITEMS_PER_HOST = 200


def item(rng: random.Random, number: int) -> str:
    cve = f"CVE-2024-{rng.randint(1000, 50000)}"
    fields = {
        "description": prose(rng, rng.randint(3, 12)),
        "synopsis": prose(rng, 1),
        "solution": prose(rng, 1),
        "plugin_output": prose(rng, rng.randint(1, 20)),
        "plugin_type": "local",
        "risk_factor": "High",
        "cve": cve,
        "cvss_score_source": cve,
        "cvss3_base_score": "7.5",
        "cvss3_vector": "CVSS:3.0/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:N/A:N",
        "see_also": f"https://advisories.example/{number}",
    }
    start = (
        f'<ReportItem port="0" protocol="tcp" severity="{rng.randint(0, 4)}" pluginID="{100000 + number}" '
        f'pluginName="Update {number}" pluginFamily="Red Hat Local Security Checks">\n'
    )
    return start + "".join(f"<{name}>{text}</{name}>\n" for name, text in fields.items()) + "</ReportItem>\n"


def write(path: Path, size: int) -> None:
    rng = random.Random(1)
    items = "".join(item(rng, number) for number in range(ITEMS_PER_HOST))
    with path.open("w") as file:
        file.write("<NessusClientData_v2><Policy><policyName>Fleet</policyName></Policy><Report>\n")
        for host in range(size // len(items)):
            file.write(f'<ReportHost name="host-{host}">\n{items}</ReportHost>\n')
        file.write("</Report></NessusClientData_v2>\n")


def main() -> None:
    print("| Nessus file | HDF output | Time | Time per 100 MB | Peak memory | Twice the input, plus the output |")
    print("|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder) / "scan.nessus", Path(folder) / "scan.hdf.json"
        for size in SIZES:
            write(source, size)
            command = [sys.argv[1], "convert", str(source), "--output", str(output), "--max-size", "400"]
            seconds, peak = measure(command, {})
            read, written = source.stat().st_size / 1e6, output.stat().st_size / 1e6
            times = f"{seconds:.1f} s | {seconds / read * 100:.1f} s"
            print(f"| {read:.0f} MB | {written:.0f} MB | {times} | {peak / 1e6:.0f} MB | {2 * read + written:.0f} MB |")


if __name__ == "__main__":
    main()
