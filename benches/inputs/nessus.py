"""A credentialed Nessus scan of many hosts. As in real ones, a plugin's texts repeat and its output does not."""

import random
from pathlib import Path

from inputs.text import prose

PLUGINS = 1500
ITEMS_PER_HOST = 150
RISKS = ["None", "Low", "Medium", "High", "Critical"]


def elements(fields: list[tuple[str, object]]) -> str:
    return "".join(f"<{name}>{text}</{name}>\n" for name, text in fields)


def plugin(rng: random.Random, number: int) -> str:
    """A report item, up to its output."""
    severity, name = rng.choices(range(5), [55, 5, 18, 16, 6])[0], f"{prose(rng, 1)[:32]} {number}"
    fields: list[tuple[str, object]] = [
        ("description", f"The host&apos;s {prose(rng, rng.randint(2, 8))}"),
        ("fname", f"check_{number}.nasl"),
        ("plugin_modification_date", "2026/01/12"),
        ("plugin_name", name),
        ("plugin_publication_date", "2024/05/06"),
        ("plugin_type", "local"),
        ("risk_factor", RISKS[severity]),
        ("script_version", f"1.{rng.randint(1, 99)}"),
        ("solution", prose(rng, 1) if severity else "n/a"),
        ("synopsis", prose(rng, 1)),
    ]
    if severity:
        cves = [f"CVE-2024-{rng.randint(1000, 50000)}" for _ in range(rng.choice([1, 1, 2, 6]))]
        fields += [("cve", cve) for cve in cves]
        fields += [
            ("cvss3_base_score", "7.5"),
            ("cvss3_vector", "CVSS:3.0/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:N/A:N"),
            ("cvss_base_score", "5.0"),
            ("cvss_score_source", cves[0]),
            ("cvss_vector", "CVSS2#AV:N/AC:L/Au:N/C:P/I:N/A:N"),
            ("see_also", f"https://advisories.example/{number}"),
            ("xref", f"CWE:{rng.choice([20, 79, 125, 416, 787])}"),
        ]
    return (
        f'<ReportItem port="0" svc_name="general" protocol="tcp" severity="{severity}" pluginID="{100000 + number}" '
        f'pluginName="{name}" pluginFamily="Red Hat Local Security Checks">\n{elements(fields)}'
    )


def host(rng: random.Random, number: int, plugins: list[str]) -> str:
    properties = {
        "hostname": f"host-{number}",
        "host-fqdn": f"host-{number}.example.com",
        "operating-system": "Red Hat Enterprise Linux 9",
        "HOST_START": "Mon Mar  2 09:00:00 2026",
        "HOST_END": "Mon Mar  2 09:05:00 2026",
    }
    tags = "".join(f'<tag name="{name}">{text}</tag>\n' for name, text in properties.items())
    # Most outputs are a few lines, and a few list every package or process.
    lengths = rng.choices([2, 5, 20, 300], [45, 35, 16, 4], k=ITEMS_PER_HOST)
    items = "".join(
        f"{start}<plugin_output>{prose(rng, lines)}</plugin_output>\n</ReportItem>\n"
        for start, lines in zip(rng.sample(plugins, ITEMS_PER_HOST), lengths, strict=True)
    )
    return f'<ReportHost name="host-{number}">\n<HostProperties>\n{tags}</HostProperties>\n{items}</ReportHost>\n'


def write(path: Path, size: int) -> None:
    rng, number = random.Random(1), 0
    plugins = [plugin(rng, number) for number in range(PLUGINS)]
    with path.open("w") as file:
        file.write('<NessusClientData_v2><Policy><policyName>Fleet</policyName></Policy><Report name="Fleet">\n')
        while size > 0:
            size, number = size - file.write(host(rng, number, plugins)), number + 1
        file.write("</Report></NessusClientData_v2>\n")
