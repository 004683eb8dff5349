"""Folding: characters that a model or a dictionary should treat as the same."""

from functools import cache
from pathlib import Path

FULL_WIDTH_SHIFT = 0xFEE0


@cache
def width_and_script() -> dict[int, int]:
    """Map full-width forms to ASCII and Traditional characters to Simplified, for `str.translate`.

    The pairs are each character's commonest counterpart in CC-CEDICT (MDBG, CC BY-SA 4.0).
    """
    traditional, simplified = Path(__file__).with_name("simplified.txt").read_text(encoding="utf-8").split()
    narrow = {code + FULL_WIDTH_SHIFT: code for code in range(ord("!"), ord("~") + 1)}
    spaces = dict.fromkeys(map(ord, "\t\u00a0\u3000"), ord(" "))
    return narrow | spaces | str.maketrans(traditional, simplified)
