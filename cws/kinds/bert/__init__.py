"""BERT-CRF: a pretrained encoder supplies the position scores, and the chain core does the rest."""

import numpy as np

from cws.chain.topology import BMES, Chain
from cws.corpus.table import TokenTable
from cws.errors import MissingExtraError
from cws.jit import Array
from cws.kinds.characters import Characters
from cws.kinds.job import Job, Trained
from cws.kinds.scorers import CharacterScorer, TokenScorer
from cws.model import Model, pack_words
from cws.run import Run, Stage
from cws.store import require
from cws.text.streams import BLOCK_SIZE

try:
    import torch

    from cws.kinds.bert.encoder import Encoder
    from cws.kinds.bert.fitting import Example, fit
except ImportError as error:
    raise MissingExtraError("bert-crf", "bert") from error

PASSES = 2
_FEWEST_CHARACTERS = 100_000  # a smaller corpus gets more passes, up to ten times as many


def train(job: Job) -> Trained:
    if job.task == "seg":
        characters = Characters(job)
        names, chain, arrays = list("BMES"), BMES, characters.arrays()
        text = characters.codes.tobytes().decode("utf-32-le", "surrogatepass")
        examples = [
            Example(text[a + 1 : b - 1], np.arange(b - a - 2), characters.tags[a + 1 : b - 1])
            for a, b in characters.spans.tolist()
        ]
    else:
        names, tags = job.labels()
        chain, arrays = Chain(len(names)), {"vocabulary": pack_words(job.vocabulary)}
        examples = [
            Example(*spelled, tags[a:b]) for spelled, (a, b) in zip(_spell(job.table), job.table.spans, strict=True)
        ]
    torch.manual_seed(job.seed)
    encoder = _restore(job.init, chain) if job.init else Encoder.pretrained(job.encoder, chain.tags)
    start = _transitions(job.init, chain) if job.init else np.zeros(chain.fan * chain.tags)
    passes = job.passes or PASSES * min(10, -(-_FEWEST_CHARACTERS // sum(len(example.text) for example in examples)))
    transitions = fit(
        encoder, start.reshape(chain.fan, -1), chain, examples, passes=passes, seed=job.seed, checkpoint=job.checkpoint
    )
    description, weights = encoder.dump()
    meta = {"tags": names, "encoder": description, "training": {"passes": passes}}
    return meta, {**arrays, "encoder": weights, "transitions": transitions.ravel()}


def _spell(table: TokenTable) -> list[tuple[str, Array]]:
    """Return each sentence's text, and where its tokens start: a token is scored by its first character."""
    words = [word or " " for word in table.words.strings()]
    sentences = (words[start:end] for start, end in table.spans.tolist())
    return [("".join(tokens), np.cumsum([0, *map(len, tokens[:-1])])) for tokens in sentences]


def _restore(model: Model, chain: Chain) -> Encoder:
    try:
        return Encoder.restore(model.meta["encoder"], model.archive.array("encoder", "H"), chain.tags)
    except (RuntimeError, AssertionError) as error:
        raise ValueError("the encoder does not match its description") from error


def _transitions(model: Model, chain: Chain) -> Array:
    transitions = np.array(model.archive.array("transitions", "f"))
    require(len(transitions) == chain.fan * chain.tags and (np.abs(transitions) < 100).all())
    return transitions


class BertCharacters(CharacterScorer):
    run_length = BLOCK_SIZE  # the more lines at once, the better they sort into batches
    threaded = False  # torch has threads of its own

    def __init__(self, model: Model) -> None:
        self.encoder = _restore(model, BMES).for_inference()
        self.transitions = np.rint(_transitions(model, BMES) * self.steps).astype(np.int32)

    def stages(self, run: Run) -> list[Stage]:
        def score() -> None:
            lines, scores = run.line_texts(), np.asarray(run.scores)
            for (start, text), values in zip(lines, self.encoder.score([text for _, text in lines]), strict=True):
                scores[start : start + len(text)] = np.rint(np.nan_to_num(values).clip(-60, 60) * self.steps)

        return [score]


class BertTokens(TokenScorer):
    def __init__(self, model: Model) -> None:
        self.chain = Chain(len(model.meta["tags"]))
        self.encoder, self.transitions = _restore(model, self.chain).for_inference(), _transitions(model, self.chain)

    def scores(self, table: TokenTable) -> Array:
        texts, starts = zip(*_spell(table), strict=True)
        return np.nan_to_num(
            np.concatenate([scores[own] for scores, own in zip(self.encoder.score(texts), starts, strict=True)])
        )
