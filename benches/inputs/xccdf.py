"""XCCDF results shaped like a STIG scan: profiles, a group for each rule, and one test result."""

import random
from pathlib import Path
from xml.sax.saxutils import escape

from inputs.text import prose

PROFILES = 9
EMPTY_PARTS = "FalsePositives FalseNegatives Mitigations PotentialImpacts ThirdPartyTools Responsibility IAControls"


def rule(rng: random.Random, number: int) -> tuple[str, str]:
    """A rule in its group, and its result."""
    name, severity = f"xccdf_example.shop_rule_SV-{number}r1_rule", rng.choice(["low", "medium", "medium", "high"])
    parts = "".join(f"<{part}></{part}>" for part in EMPTY_PARTS.split())
    description = f"<VulnDiscussion>{prose(rng, rng.randint(3, 14))}</VulnDiscussion>{parts}"
    ident = f'<ident system="http://cyber.mil/cci">CCI-{rng.choice([68, 130, 366, 770, 1453, 2235]):06}</ident>'
    check = f"""<check system="http://oval.mitre.org/XMLSchema/oval-definitions-5">
        <check-content-ref name="oval:example.shop:def:{number}" href="shop-oval.xml"/>
      </check>"""
    group = f"""  <Group id="xccdf_example.shop_group_V-{number}">
    <title>SRG-OS-{rng.randint(1, 500):06}</title>
    <description>{escape("<GroupDescription></GroupDescription>")}</description>
    <Rule id="{name}" severity="{severity}" weight="10.0">
      <version>SHOP-00-{number:06}</version>
      <title>{prose(rng, 1)}</title>
      <description>{escape(description)}</description>
      <reference>
        <dc:publisher>Shop</dc:publisher><dc:identifier>2921</dc:identifier><dc:type>Target</dc:type>
      </reference>
      {ident}
      <fixtext fixref="F-{number}">{prose(rng, rng.randint(2, 7))}</fixtext>
      <fix id="F-{number}"/>
      {check}
    </Rule>
  </Group>
"""
    result = f"""    <rule-result idref="{name}" severity="{severity}" time="2026-03-01T02:00:05Z" weight="10.0">
      <result>{rng.choices(["pass", "fail", "notapplicable"], [60, 35, 5])[0]}</result>
      {ident}
      {check}
    </rule-result>
"""
    return group, result


def profile(number: int, rules: range) -> str:
    selects = "".join(f'    <select idref="xccdf_example.shop_group_V-{rule}" selected="true"/>\n' for rule in rules)
    return f"""  <Profile id="xccdf_example.shop_profile_{number}">
    <title>Level {number}</title>
    <description>{escape("<ProfileDescription></ProfileDescription>")}</description>
{selects}  </Profile>
"""


def write(path: Path, count: int) -> None:
    rng, numbers = random.Random(1), range(230000, 230000 + count)
    groups, results = zip(*(rule(rng, number) for number in numbers), strict=True)
    path.write_text(f"""<?xml version="1.0" encoding="UTF-8"?>
<Benchmark xmlns="http://checklists.nist.gov/xccdf/1.2" xmlns:dc="http://purl.org/dc/elements/1.1/"
    id="xccdf_example.shop_benchmark_server">
  <title>Shop Server STIG</title>
  <description>{prose(rng, 4)}</description>
  <version>2</version>
{"".join(profile(number, numbers) for number in range(PROFILES))}{"".join(groups)}
  <TestResult id="xccdf_example.shop_testresult_web" start-time="2026-03-01T02:00:00Z" end-time="2026-03-01T02:01:30Z">
    <profile idref="xccdf_example.shop_profile_0"/>
    <target>web-1</target>
    <target-address>192.0.2.10</target-address>
{"".join(results)}  </TestResult>
</Benchmark>
""")
