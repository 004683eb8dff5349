"""Write `cws/text/simplified.txt` from CC-CEDICT: python tools/build_simplified.py cedict.txt.xz"""

import lzma
import sys
from collections import Counter, defaultdict
from pathlib import Path

# Marks that the dictionary does not pair, and 著, which mostly stands for 着 in running text.
EXTRA_PAIRS = dict(zip("「」『』‧・著", "“”‘’··着", strict=True))


def commonest_counterparts(cedict: str) -> dict[str, str]:
    counterparts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    with lzma.open(cedict, "rt", encoding="utf-8") as entries:
        for entry in entries:
            if not entry.startswith("#"):
                for traditional, simplified in zip(*entry.split()[:2], strict=True):
                    counterparts[traditional][simplified] += 1
    pairs = {character: counts.most_common(1)[0][0] for character, counts in counterparts.items()} | EXTRA_PAIRS
    # Folding twice must change nothing more, or the two scripts would not meet.
    pairs = {old: pairs.get(new, new) for old, new in pairs.items()}
    return {old: new for old, new in sorted(pairs.items()) if old != new}


if __name__ == "__main__":
    pairs = commonest_counterparts(sys.argv[1])
    target = Path(__file__).parents[1] / "cws/text/simplified.txt"
    target.write_bytes(f"{''.join(pairs)}\n{''.join(pairs.values())}\n".encode())
