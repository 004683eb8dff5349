"""Feature templates in CRF++ syntax."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from cws.errors import InputError
from cws.text.streams import fault

MAX_ROW, MAX_MACROS, MAX_FEATURES = 8, 32, 200
_MACRO = re.compile(r"%x\[\s*([+-]?[0-9]{1,9})\s*,\s*([0-9]{1,9})\s*\]")


class Cell(NamedTuple):
    row: int  # relative to the current token
    column: int


class Feature(NamedTuple):
    """One template line: its macros, and the text around them."""

    text: str
    cells: tuple[Cell, ...]
    literals: tuple[str, ...]  # one more than there are cells

    @property
    def on_arcs(self) -> bool:
        return self.text.startswith("B")

    def expand(self, values: Iterable[str]) -> str:
        return "".join(text + value for text, value in zip(self.literals, (*values, ""), strict=True))


class Template(NamedTuple):
    lines: tuple[str, ...]
    features: tuple[Feature, ...]  # the U lines, then the B lines that hold macros
    transitions: tuple[str, ...]  # the B lines without macros

    @property
    def state_terms(self) -> int:
        """How many features score states. They come before those that score arcs."""
        return sum(not feature.on_arcs for feature in self.features)

    @property
    def per_arc(self) -> bool:
        return any(feature.on_arcs for feature in self.features)

    @property
    def columns(self) -> set[int]:
        return {cell.column for feature in self.features for cell in feature.cells}

    @property
    def radius(self) -> int:
        return max((abs(cell.row) for feature in self.features for cell in feature.cells), default=0)


def parse_template(lines: Iterable[str], columns: int, name: str = "the template") -> Template:
    """Parse a template for tokens that have this many columns."""
    features = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if line and not line.startswith("#"):
            try:
                features.append(_parse_line(line, columns))
            except InputError as error:
                raise fault(name, number, str(error)) from None
            if len(features) > MAX_FEATURES:
                raise fault(name, number, f"a template holds at most {MAX_FEATURES} features; remove some")
    scored = [feature for feature in features if feature.cells or not feature.on_arcs]
    if not scored:
        raise InputError(f"{name}: no features; add a line such as U00:%x[0,0]")
    scored.sort(key=lambda feature: feature.on_arcs)
    transitions = tuple(feature.text for feature in features if feature not in scored)
    return Template(tuple(feature.text for feature in features), tuple(scored), transitions)


def _parse_line(line: str, columns: int) -> Feature:
    if line[0] not in "UB":
        raise InputError("a template line starts with U, B or #; mend or remove it")
    parts = _MACRO.split(line)
    literals = tuple(parts[::3])
    cells = tuple(map(Cell, map(int, parts[1::3]), map(int, parts[2::3]), strict=True))
    if any("%" in literal for literal in literals):
        raise InputError("the only macro is %x[row,column]; write it as in %x[-1,0]")
    if len(cells) > MAX_MACROS:
        raise InputError(f"a line holds at most {MAX_MACROS} macros; split it")
    for row, column in cells:
        if abs(row) > MAX_ROW:
            raise InputError(f"row {row} is too far; use rows from -{MAX_ROW} to {MAX_ROW}")
        if column >= columns:
            raise InputError(f"there is no column {column}; use columns from 0 to {columns - 1}")
    return Feature(line, cells, literals)
