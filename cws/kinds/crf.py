"""Training a CRF or a MEMM to segment, from a feature template."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from cws.chain.topology import BMES, Chain, E
from cws.features.columns import BEGINS, COLUMN_COUNT, SECOND
from cws.features.hashing import distinct
from cws.features.packing import ShapeWeights, pack, unpack
from cws.features.shapes import Shape, keys_of, shapes_of
from cws.features.template import Template, parse_template
from cws.jit import Array
from cws.kinds.characters import Characters
from cws.kinds.job import Job, Trained
from cws.kinds.linear import fit
from cws.kinds.tabular import pads_for
from cws.learn.online import Recipe
from cws.learn.problem import Examples


class _Block(NamedTuple):
    """One shape's rows in the weight matrix: for each key, one for each U term and `fan` for each B term."""

    keys: Array
    counts: Array
    first_row: int
    lanes: Array  # [term, group of scores]: which of a key's rows adds to that group

    @property
    def height(self) -> int:
        return int(self.lanes.max()) + 1

    @property
    def end_row(self) -> int:
        return self.first_row + len(self.keys) * self.height

    def read(self, weights: Array) -> ShapeWeights:
        by_key = weights[self.first_row : self.end_row].reshape(-1, self.height, BMES.tags)
        rows = np.take(by_key, self.lanes.ravel(), axis=1)
        terms, groups = self.lanes.shape
        return ShapeWeights(self.keys, rows.reshape(-1, terms, groups * BMES.tags), self.counts)

    def write(self, weights: Array, table: ShapeWeights) -> None:
        first_rows = self.first_row + np.searchsorted(self.keys, table.keys) * self.height
        weights[np.add.outer(first_rows, self.lanes).ravel()] = table.weights.reshape(-1, BMES.tags)


def default_template(second_list: bool) -> list[str]:
    lines = Path(__file__).with_name("segmentation.template").read_text(encoding="utf-8").splitlines()
    features = parse_template(lines, COLUMN_COUNT).features
    unused = {f.text for f in features if not second_list and any(cell.column >= BEGINS + SECOND for cell in f.cells)}
    return [line for line in lines if line not in unused]


def train(job: Job) -> Trained:
    plain = parse_template(default_template(second_list=False), COLUMN_COUNT)
    template = job.parsed_template(COLUMN_COUNT, list(plain.lines))
    characters = Characters(job, pads_for(template.radius, template.per_arc, job.kind))
    if job.template is None and template == plain and characters.listed[1]:
        template = parse_template(default_template(second_list=True), COLUMN_COUNT)
    chain, shapes = BMES._replace(per_arc=template.per_arc), shapes_of(template)
    inherited = _inherit(job, template, chain)
    examples, blocks = _index(characters, template, shapes, inherited, job.min_count or 1)

    weights = np.zeros((blocks[-1].end_row, chain.tags), np.float32)
    transitions = weights[examples.absent : examples.absent + chain.fan]
    if job.init:
        transitions[:] = np.reshape(job.init.archive.arrays["transitions"], transitions.shape) / job.init.meta["steps"]
    for block, old in zip(blocks, inherited, strict=True):
        if old:
            block.write(weights, old)

    def judge(tags: Array) -> float:
        dev = slice(characters.spans[job.train_count - 1, 1], None)
        return _word_f1(characters.tags[dev], tags[dev], characters.ids[dev] > 0)

    facts = fit(job, chain, examples, characters.spans, weights, Recipe(), judge)
    arrays = characters.arrays()
    meta, packed = pack(shapes, [block.read(weights) for block in blocks], transitions, job.budget(arrays))
    meta |= {"template": template.lines, "order": 1, "per_arc": template.per_arc, "training": facts}
    return meta, arrays | packed


def _inherit(job: Job, template: Template, chain: Chain) -> list[ShapeWeights | None]:
    """Return the weights that --init has for each shape."""
    if not job.init:
        return [None] * len(shapes_of(template))
    old_shapes = shapes_of(parse_template(job.init.meta["template"], COLUMN_COUNT))
    old = {
        shape.cells: table
        for shape, table in zip(old_shapes, unpack(job.init.archive, old_shapes, chain.width), strict=True)
    }
    return [old.get(shape.cells) for shape in shapes_of(template)]


def _index(
    characters: Characters,
    template: Template,
    shapes: list[Shape],
    inherited: list[ShapeWeights | None],
    min_count: int,
) -> tuple[Examples, list[_Block]]:
    """Give every key its rows, and find each position's."""
    size, columns = characters.size, characters.columns(template.columns)
    trained_on = characters.spans[characters.job.train_count - 1, 1]
    absent = BMES.fan * max(len(shape.terms) for shape in shapes)
    rows, blocks, terms, next_row = np.empty((len(shapes), size), np.int32), [], {}, absent + BMES.fan
    for index, (shape, old) in enumerate(zip(shapes, inherited, strict=True)):
        keys, old_keys = keys_of(shape, columns, size), old.keys if old else np.zeros(0, np.int64)
        if shape.key_bytes:
            unique, numbers = distinct(np.concatenate([keys, old_keys]))
            numbers, old_numbers = numbers[:size], numbers[size:]
        else:
            unique, numbers, old_numbers = np.arange(max(keys.max(), old_keys.max(initial=0)) + 1), keys, old_keys
        counts = np.bincount(numbers[:trained_on], minlength=len(unique))
        kept = counts >= min_count
        kept[old_numbers] = True
        heights = np.array([BMES.fan if template.features[term.feature].on_arcs else 1 for term in shape.terms])
        lanes = (np.cumsum(heights) - heights)[:, None] + np.arange(BMES.fan if template.per_arc else 1) % heights[
            :, None
        ]
        block = _Block(unique[kept], counts[kept], next_row, lanes)
        first_rows = np.where(kept, next_row + (np.cumsum(kept) - 1) * block.height, 0).astype(np.int32)
        np.take(first_rows, numbers, out=rows[index], mode="clip")
        for term, lane in zip(shape.terms, lanes[:, 0], strict=True):
            terms[term.feature] = (index * size + term.shift, lane)
        blocks.append(block)
        next_row = block.end_row
    in_order = np.array([terms[feature] for feature in sorted(terms)], np.int64)
    tags = characters.tags
    return Examples(
        rows.ravel(), in_order, template.state_terms, absent, bool(template.transitions), tags, BMES.gold_arcs(tags)
    ), blocks


def _word_f1(gold: Array, predicted: Array, is_character: Array) -> float:
    gold_ends, predicted_ends = (gold >= E)[is_character], (predicted >= E)[is_character]
    mistakes_so_far = np.cumsum((gold != predicted)[is_character])[gold_ends]
    correct = np.count_nonzero(np.diff(mistakes_so_far, prepend=0) == 0)
    return round(2 * correct / int(gold_ends.sum() + predicted_ends.sum()), 5)
