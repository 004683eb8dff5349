"""The README's chart of speed against F1."""

import math
from html import escape

WIDTH, HEIGHT, LEFT, TOP, RIGHT, BOTTOM = 720, 400, 56, 44, 700, 350


def draw(points):
    """Return SVG for (name, MB/s, F1, whether it learned from the PKU training file)."""
    lowest = 5 * math.floor(min(point[2] for point in points) / 5)

    def x(speed):
        return LEFT + (RIGHT - LEFT) * (math.log10(speed) + 0.5) / 3.75

    def y(f1):
        return BOTTOM - (BOTTOM - TOP) * (f1 - lowest) / (100 - lowest)

    parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>']
    for speed in (1, 10, 100, 1000):
        parts.append(
            f'<path d="M{x(speed):.0f} {TOP}V{BOTTOM}" stroke="#ddd"/><text x="{x(speed):.0f}" y="{BOTTOM + 18}" text-anchor="middle">{speed}</text>'
        )
    for f1 in range(lowest, 101, 5):
        parts.append(
            f'<path d="M{LEFT} {y(f1):.0f}H{RIGHT}" stroke="#ddd"/><text x="{LEFT - 8}" y="{y(f1) + 4:.0f}" text-anchor="end">{f1}</text>'
        )
    for name, speed, f1, same_data in points:
        colour = "#c2410c" if name.startswith("cws") else "#334155"
        dx, dy, anchor = {
            "cws general": (0, -12, "middle"),
            "cws crf": (-10, -4, "end"),
            "cws hmm2": (10, 5, "start"),
        }.get(name, (0, 20, "middle"))
        parts.append(
            f'<circle cx="{x(speed):.0f}" cy="{y(f1):.0f}" r="5" stroke="{colour}" stroke-width="2" fill="{colour if same_data else "white"}"/>'
        )
        parts.append(
            f'<text x="{x(speed) + dx:.0f}" y="{y(f1) + dy:.0f}" text-anchor="{anchor}" fill="{colour}">{escape(name)}</text>'
        )
    parts.append(
        f'<text x="{LEFT - 40}" y="24">F1 on the PKU test file.  ● trained on the PKU training file alone   ○ other or further data</text>'
    )
    parts.append(
        f'<text x="{(LEFT + RIGHT) // 2}" y="{HEIGHT - 10}" text-anchor="middle">MB/s on one core, whole process (log scale)</text>'
    )
    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="13" xml:space="preserve">'
    return "\n".join([head, *parts, "</svg>\n"])
