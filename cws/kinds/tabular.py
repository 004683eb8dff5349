"""Running the models that are tables of weights: the CRF, the MEMM and the HMMs."""

import math
from array import array
from functools import cache

from cws.chain.local import local_normaliser
from cws.chain.topology import BMES, Chain, Lattice
from cws.features import columns
from cws.features.shapes import shapes_of
from cws.features.tables import TILE_ROWS, Tables, score_tables, warm_rows
from cws.features.template import Cell, parse_template
from cws.jit import Array, Call, Kernel, allocate, kernel
from cws.kinds.scorers import CharacterScorer
from cws.model import Model
from cws.run import FIRST, SIZE, Run, Stage
from cws.store import require


def pads_for(radius: int, per_arc: bool, kind: str) -> int:
    """Where the first pad's scores depend on the last tag, they must not see the next line either."""
    return max(2, radius + (per_arc or kind == "memm"))


@cache
def _normalise_run(chain: Chain) -> Kernel:
    normalise = local_normaliser(chain)

    @kernel
    def normalise_run(lattice: Lattice, state: Array, unit: float, transfer: Array) -> None:
        normalise(lattice, state[FIRST], state[SIZE], unit, transfer)

    return normalise_run


class TableScorer(CharacterScorer):
    def __init__(self, model: Model) -> None:
        meta, archive = model.meta, model.archive
        require(meta["order"] in (1, 2))
        self.model, self.steps = model, float(meta["steps"])
        self.template = parse_template(meta["template"], columns.COLUMN_COUNT)
        self.shapes = shapes_of(self.template)
        self.chain = BMES._replace(order=int(meta["order"]), per_arc=bool(meta["per_arc"]))
        self.pads = pads_for(self.template.radius, self.chain.per_arc, model.kind)
        self.tables = Tables.load(archive, self.shapes, self.chain.width)
        self.transitions = archive.array("transitions", "i", self.chain.fan * self.chain.states)
        require(len(self.transitions) <= 16 and max(map(abs, self.transitions)) < 2**16 and 0 < self.steps < 1e6)
        self.transfer = array("d", [math.exp(score / self.steps) for score in self.transitions])
        self.classes, self.lexicon = archive.array("classes", "B").tobytes().ljust(1 << 16, b"\0"), model.lexicon()
        self.characters = archive.array("characters", "I")

    def stages(self, run: Run) -> list[Stage]:
        found = allocate("i", len(self.shapes) * TILE_ROWS)
        stages: list[Stage] = [Call(warm_rows, self.tables, run.columns, run.state, found)]
        if self.template.columns & {columns.CLASS, columns.REPEAT}:
            stages.append(Call(columns.derive_classes, run.columns, self.classes, run.state))
        if max(self.template.columns, default=0) >= columns.BEGINS:
            stages.insert(0, Call(columns.warm_matches, run.columns, self.lexicon, run.state))
            stages.append(
                Call(columns.derive_matches, run.columns, self.lexicon, run.state, allocate("H", len(run.marks)))
            )
        stages.append(Call(score_tables(self.chain.width), self.tables, run.columns, run.state, found, run.scores))
        if self.model.kind == "memm":
            lattice = Lattice(run.scores, self.transitions, run.marks, run.marks)
            stages.append(Call(_normalise_run(self.chain), lattice, run.state, 1 / self.steps, self.transfer))
        return stages

    def contributions(self, run: Run, position: int) -> list[tuple[str, list[int]]]:
        # Score the position again, and read each term's weights where the kernel found them.
        width, found = self.chain.width, allocate("i", len(self.shapes) * TILE_ROWS)
        window = array("q", [position, position + 1])
        score_tables(width)(self.tables, run.columns, window, found, allocate("h", position + columns.SLACK, width))
        parts, terms = [], (term for shape in self.shapes for term in shape.terms)
        for term, where, place in zip(terms, self.tables.terms[::2], self.tables.terms[1::2], strict=True):
            feature, start = self.template.features[term.feature], found[where] + place
            name = feature.expand(self._show(run, position, cell) for cell in feature.cells)
            parts.append((name, self.tables.weights[start : start + width].tolist()))
        if self.model.kind == "memm":
            rest = [run.scores[position, lane] - sum(scores[lane] for _, scores in parts) for lane in range(width)]
            parts.append(("normaliser", rest))
        return parts

    def _show(self, run: Run, position: int, cell: Cell) -> str:
        value = run.columns[cell.column, position + cell.row]
        if cell.column > columns.CLASS:
            return str(value)
        if value < len(columns.CLASS_NAMES):
            return columns.CLASS_NAMES[value] if cell.column == columns.CLASS else f"<{columns.CLASS_NAMES[value]}>"
        with self.model.archive.checking():
            return chr(self.characters[value])
