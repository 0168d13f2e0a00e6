"""Draw each ratio against its target, on a log scale."""

import math
from xml.sax.saxutils import escape

from table import Row, figure

WIDTH, LEFT, RIGHT, TOP, STEP = 900, 280, 700, 48, 28
# Middle tones on no background, which read on a light page and on a dark one.
INK, MET, MISSED = "#768390", "#2f81f7", "#d9662b"


def text(x: float, y: float, words: str, anchor: str = "start", fill: str = INK) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{fill}">{escape(words)}</text>'


def upright(x: float, top: float, bottom: float, style: str) -> str:
    return f'<path d="M{x:.1f} {top}V{bottom}" stroke="{INK}" {style}/>'


def draw(measured: list[Row]) -> str:
    """An SVG of the rows that are to beat a peer. A ceiling points the other way, so it is left to the table."""
    rows = [(row, row.target) for row in measured if row.target and not row.ceiling]
    powers = [math.log10(value) for row, target in rows for value in (row.ratio, target)]
    least, most = math.floor(min([0, *powers])), math.ceil(max([1, *powers]))
    bottom = TOP + STEP * len(rows)

    def x(ratio: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log10(ratio) - least) / (most - least)

    title = "Times faster or smaller than the peer (log scale). The upright mark is the target."
    parts = [f"<title>{title}</title>", text(WIDTH / 2, 24, title, "middle")]
    for ratio in (10.0**power for power in range(least, most + 1)):
        parts += [upright(x(ratio), TOP, bottom, 'opacity=".3"'), text(x(ratio), bottom + 18, f"{ratio:,g}×", "middle")]
    for number, (row, target) in enumerate(rows):
        y, colour = TOP + STEP * number + STEP // 2, MET if row.is_met else MISSED
        parts += [
            text(LEFT - 12, y + 5, row.work.replace("`", ""), "end"),
            f'<path d="M{x(1):.1f} {y}H{x(row.ratio):.1f}" stroke="{colour}" stroke-width="12"/>',
            upright(x(target), y - 12, y + 12, 'stroke-width="3"'),
            text(RIGHT + 60, y + 5, f"{figure(row.ratio)}×", "end", colour),
            text(RIGHT + 68, y + 5, f"{'met' if row.is_met else 'missed'} {target:,g}×"),
        ]
    size = f'viewBox="0 0 {WIDTH} {bottom + 30}" width="{WIDTH}"'
    start = f'<svg xmlns="http://www.w3.org/2000/svg" {size} role="img" font-family="sans-serif" font-size="13">'
    return "\n".join([start, *parts, "</svg>\n"])
