"""Sentences as arrays of numbered values, the form that training and tagging work on."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

import numpy as np

from cws.corpus.sentence import Sentence
from cws.jit import Array


class Column(NamedTuple):
    values: list[str]  # distinct, in order of first appearance
    ids: Array  # [token]

    def strings(self) -> list[str]:
        return list(map(self.values.__getitem__, self.ids.tolist()))


class TokenTable(NamedTuple):
    columns: list[Column]  # the words first
    lengths: Array  # [sentence]; none is 0

    @classmethod
    def of(cls, sentences: Iterable[Sentence], width: int) -> TokenTable:
        """Keep the first `width` columns."""
        numberings: list[defaultdict[str, int]] = [defaultdict(count().__next__) for _ in range(width)]
        ids, lengths = [array("i") for _ in range(width)], array("q")
        for sentence in sentences:
            lengths.append(len(sentence.words))
            for numbering, numbers, values in zip(numberings, ids, (sentence.words, *sentence.columns), strict=False):
                numbers.fromlist(list(map(numbering.__getitem__, values)))
        columns = [
            Column(list(numbering), np.asarray(numbers)) for numbering, numbers in zip(numberings, ids, strict=True)
        ]
        return cls(columns, np.asarray(lengths))

    @property
    def words(self) -> Column:
        return self.columns[0]

    @property
    def spans(self) -> Array:
        """Each sentence's first token and the token after its last."""
        ends = np.cumsum(self.lengths)
        return np.stack([ends - self.lengths, ends], axis=1)

    def tokens_in(self, sentences: int) -> int:
        return int(self.lengths[:sentences].sum())

    def words_in(self, sentences: int) -> list[str]:
        """Return the distinct words of the first sentences."""
        return self.words.values[: self.words.ids[: self.tokens_in(sentences)].max() + 1]
