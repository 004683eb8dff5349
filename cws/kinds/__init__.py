"""The kinds of model, found by name and imported on demand. A kind's only job is to fill in scores."""

import importlib
from typing import Any, NamedTuple

TASKS = ("seg", "pos", "ner", "columns")


class Kind(NamedTuple):
    """Where a kind's parts are, as `module:name` in this package, and which options it takes."""

    options: str
    train: str  # (Job) -> metadata and arrays
    characters: str  # a `CharacterScorer`
    train_tags: str = ""
    tokens: str = ""  # a `TokenScorer`

    @property
    def tasks(self) -> tuple[str, ...]:
        return TASKS if self.tokens else TASKS[:1]


_LINEAR = Kind(
    "dev lexicon template init optimizer cost min_count textbook passes max_size model_labelled",
    "crf:train", "tabular:TableScorer", "crf_tagger:train", "crf_tagger:SparseScorer",
)  # fmt: skip
_HMM = Kind("textbook", "hmm:train", "tabular:TableScorer", "hmm_tagger:train", "hmm_tagger:HmmScorer")
KINDS = {
    "crf": _LINEAR,
    "memm": _LINEAR,
    "hmm1": _HMM,
    "hmm2": _HMM,
    "maxmatch": Kind("lexicon direction textbook", "maxmatch:train", "maxmatch:MaxMatchScorer"),
    "bigram": Kind("lexicon textbook", "bigram:train", "bigram:BigramScorer"),
    "bert-crf": Kind(
        "encoder init passes model_labelled checkpoint",
        "bert:train",
        "bert:BertCharacters",
        "bert:train",
        "bert:BertTokens",
    ),
}


def resolve(reference: str) -> Any:
    module, _, name = reference.partition(":")
    return getattr(importlib.import_module(f"{__name__}.{module}"), name)
