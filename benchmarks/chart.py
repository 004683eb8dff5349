"""The README's chart of speed against F1."""

import math
from html import escape

WIDTH, HEIGHT, LEFT, TOP, RIGHT, BOTTOM = 720, 400, 56, 44, 700, 350
LABEL_PLACES = {
    "cws general": (0, 21, "end"),
    "cws crf": (-8, -6, "end"),
    "cws hmm1": (10, 4, "start"),
    "cws hmm2": (10, 4, "start"),
}


def draw(points):
    """Return SVG for (name, MB/s, F1, whether it learned from the PKU training file)."""
    lowest = 5 * math.floor(min(point[2] for point in points) / 5)

    def x(speed):
        return LEFT + (RIGHT - LEFT) * (math.log10(speed) + 0.5) / 3.75

    def y(f1):
        return BOTTOM - (BOTTOM - TOP) * (f1 - lowest) / (100 - lowest)

    parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>']

    def label(text, left, top, anchor="middle", colour="black"):
        parts.append(f'<text x="{left:.0f}" y="{top:.0f}" text-anchor="{anchor}" fill="{colour}">{escape(text)}</text>')

    for speed in (1, 10, 100, 1000):
        parts.append(f'<path d="M{x(speed):.0f} {TOP}V{BOTTOM}" stroke="#ddd"/>')
        label(str(speed), x(speed), BOTTOM + 18)
    for f1 in range(lowest, 101, 5):
        parts.append(f'<path d="M{LEFT} {y(f1):.0f}H{RIGHT}" stroke="#ddd"/>')
        label(str(f1), LEFT - 8, y(f1) + 4, "end")
    for name, speed, f1, same_data in points:
        colour = "#c2410c" if name.startswith("cws") else "#334155"
        paint = f'stroke="{colour}" stroke-width="2" fill="{colour if same_data else "white"}"'
        parts.append(f'<circle cx="{x(speed):.0f}" cy="{y(f1):.0f}" r="5" {paint}/>')
        right, down, anchor = LABEL_PLACES.get(name, (0, 20, "middle"))
        label(name, x(speed) + right, y(f1) + down, anchor, colour)
    label("F1 on the PKU test file. ● trained on the PKU training file alone; ○ on other or more data", 16, 24, "start")
    label("MB/s on one core, whole process (log scale)", (LEFT + RIGHT) / 2, HEIGHT - 10)
    size = f'viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}" font-family="sans-serif" font-size="13"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *parts, "</svg>\n"])
