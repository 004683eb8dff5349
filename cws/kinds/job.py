"""What a kind of model is given to learn from, and what it hands back."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cws.corpus.table import TokenTable
from cws.errors import InputError
from cws.features.template import Template, parse_template
from cws.files import StrPath
from cws.jit import Array
from cws.model import Model
from cws.text.streams import ALWAYS_UTF8, display_name, read_lines

Trained = tuple[dict[str, Any], dict[str, Array]]  # metadata and arrays
MAX_TAGS = 255


@dataclass(frozen=True)
class Job:
    """The table holds the gold sentences, then the model-labelled ones, then the dev set."""

    kind: str
    task: str
    table: TokenTable
    gold_count: int
    train_count: int
    lexicons: list[list[str]]
    init: Model | None
    template: StrPath | None
    optimizer: str
    cost: float
    min_count: int | None
    passes: int | None
    max_size: float | None
    direction: str
    encoder: str
    checkpoint: StrPath | None
    textbook: bool
    seed: int

    @property
    def vocabulary(self) -> list[str]:
        """The gold sentences' words. A model's own labels would teach the lexicon its mistakes."""
        return self.table.words_in(self.gold_count)

    def parsed_template(self, columns: int, default: list[str]) -> Template:
        if self.template is not None:
            return parse_template(read_lines(self.template, ALWAYS_UTF8), columns, display_name(self.template))
        return parse_template(self.init.meta["template"] if self.init else default, columns)

    def labels(self) -> tuple[list[str], Array]:
        """Return the tag set, sorted as CRF++ sorts it, and each token's tag."""
        column = self.table.columns[-1]
        names = sorted({*column.values, *(self.init.meta["tags"] if self.init else ())})
        if self.init and self.kind == "bert-crf" and names != self.init.meta["tags"]:
            raise InputError(f"the corpus has labels that {self.init.name} lacks; train without --init")
        if len(names) > MAX_TAGS:
            raise InputError(
                f"the corpus has {len(names)} labels, over the limit of {MAX_TAGS}; check that the label comes last"
            )
        return names, np.array([names.index(value) for value in column.values], np.uint8)[column.ids]

    def budget(self, others: dict[str, Array]) -> int | None:
        """Return the bytes that --max-size leaves for weights."""
        header = 16_000
        return (
            None
            if self.max_size is None
            else int(self.max_size * 1e6) - header - sum(memoryview(a).nbytes for a in others.values())
        )
