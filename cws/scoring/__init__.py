"""Scoring predictions against gold, and comparing them with each other."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import batched
from typing import Any

from cws.corpus.loading import name_of, read_vocabulary, sentences_of
from cws.corpus.sentence import Sentence, is_span_label
from cws.errors import InputError, OptionError
from cws.files import is_path
from cws.scoring.alignment import Pair, paired
from cws.scoring.significance import f1_interval, paired_p_value
from cws.scoring.tags import TagTally
from cws.scoring.words import WordTally
from cws.text.streams import Encoding
lazy from cws.api import load
lazy from cws.model import DEFAULT_MODEL, Model

_BATCH = 2000


class Scores(dict[str, Any]):
    """The figures that `cws eval --json` prints, by key or as attributes: `scores.f1`."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


def evaluate(gold: Any, pred: Any = None, vocab: Any = None, **options: Any) -> Scores:
    """Score one prediction. See `compare` for the arguments."""
    return compare(gold, [pred], vocab, **options)[0]


def compare(
    gold: Any,
    preds: Sequence[Any],
    vocab: Any = None,
    *,
    model: Any = None,
    task: str | None = None,
    errors_top: int = 0,
    format: str | None = None,
    encoding: str = "utf-8",
    errors: str = "strict",
    differences: list[list[Pair]] | None = None,
) -> list[Scores]:
    """Score each prediction against the gold, and test each against the first.

    `gold` and each prediction are a path, or sentences as lists of words (for tagging, of
    (word, ..., label) rows). A prediction of None stands for the output of `model`: a `Segmenter`,
    a `Tagger`, a name or a path, and by default the bundled model. `vocab` is a word list, a
    corpus or a set of words; without it, the model's training words serve. `differences` gets,
    for each prediction, the sentences that it has wrong.

    Raises `InputError` if the gold and a prediction do not hold the same text.
    """
    preds = [preds] if is_path(preds) else preds
    if model is None and any(pred is None for pred in preds):
        model = "pos" if task == "pos" else DEFAULT_MODEL
    opened = None if model is None else getattr(model, "model", None) or Model.open(model)
    task = task or (opened.task if opened else "seg")
    is_unfit = opened and task == "ner" and not all(map(is_span_label, opened.meta["tags"]))
    if opened and (is_unfit or (opened.task == "seg") != (task == "seg")):
        raise OptionError(f"{opened.name} is a model for --task {opened.task}; name another with -m")
    codec = Encoding.named(encoding, errors)
    if vocab is not None:
        vocabulary, origin = read_vocabulary(vocab, codec), name_of(vocab) if is_path(vocab) else "the words given"
    else:
        vocabulary, origin = (set(opened.words()), opened.name) if opened else (set(), "")
    if not is_path(gold) or (gold == "-" and len(preds) > 1):
        gold = list(sentences_of(gold, format, codec, task))

    tallies: list[WordTally | TagTally] = []
    for pred in preds:
        golden = sentences_of(gold, format, codec, task)
        if pred is None:
            pairs = _predict(golden, model, task)
        else:
            pairs = paired(
                golden,
                sentences_of(pred, format if task != "seg" or format == "text" else None, codec, task),
                name_of(gold),
                name_of(pred),
                task,
            )
        tally = WordTally(vocabulary, errors_top) if task == "seg" else TagTally(vocabulary, task, errors_top)
        if differences is not None:
            differences.append([])
            pairs = _noting_differences(pairs, differences[-1], task)
        tally.add(pairs)
        if not len(tally.counts):
            raise InputError(f"{name_of(gold)}: there are no sentences to score; give a segmented corpus")
        _, gold_words, pred_words = tally.counts.sum(axis=0)
        if task == "seg" and gold_words < 1.2 * len(tally.counts) and pred_words > 4 * gold_words > 40:
            raise InputError(f"{name_of(gold)}: it has hardly any spaces, as raw text; give the segmented gold first")
        tallies.append(tally)
    return [
        Scores(
            name=opened.name if pred is None and opened else name_of(pred),
            **tally.figures(),
            vocabulary=origin if vocabulary else None,
            **{f"{tally.headline}_interval": f1_interval(tally.counts)},
            p_value=paired_p_value(tallies[0].counts, tally.counts) if index else None,
        )
        for index, (pred, tally) in enumerate(zip(preds, tallies, strict=True))
    ]


def _predict(golden: Iterator[Sentence], model: Any, task: str) -> Iterator[Pair]:
    runner = model if hasattr(model, "model") else load(model)
    for batch in batched(golden, _BATCH, strict=False):
        if task == "seg":
            cuts = runner.cut_many([sentence.text for sentence in batch])
            found = (Sentence(words, (), sentence.line) for words, sentence in zip(cuts, batch, strict=True))
            yield from paired(iter(batch), found, "the gold", runner.model.name, task)
        else:
            tags = runner.tag_many([sentence._replace(columns=sentence.columns[:-1]) for sentence in batch])
            yield from (
                Pair(sentence, Sentence(sentence.words, [own])) for sentence, own in zip(batch, tags, strict=True)
            )


def _noting_differences(pairs: Iterable[Pair], noted: list[Pair], task: str) -> Iterator[Pair]:
    for pair in pairs:
        if pair.gold.words != pair.pred.words or (
            task != "seg" and list(pair.gold.columns[-1]) != list(pair.pred.columns[-1])
        ):
            noted.append(pair)
        yield pair
