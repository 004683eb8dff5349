"""`cws.train`: from corpora and options to a model."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from cws.api import load
from cws.corpus.loading import Corpus, name_of, sentences_of, sources_of
from cws.corpus.sentence import Sentence
from cws.corpus.table import TokenTable
from cws.errors import InputError, ModelError, OptionError
from cws.files import StrPath, is_path
from cws.kinds import KINDS, TASKS, resolve
from cws.kinds.job import Job
from cws.model import Model
from cws.segmenter import Segmenter
from cws.store import Archive
from cws.tagger import Tagger
from cws.text.streams import Encoding, fault
from cws.text.wordlists import WordSource, read_words

DEFAULT_ENCODER = "google-bert/bert-base-chinese"
_FLAGS = {"cost": "-c", "min_count": "-f"}
_CHOICES = {"optimizer": ("online", "lbfgs"), "direction": ("forward", "backward", "both")}
_LONGEST_MEAN_WORD = 8


def train(
    corpus: Corpus,
    model: str | None = None,
    *,
    task: str | None = None,
    format: str | None = None,
    encoding: str = "utf-8",
    errors: str = "strict",
    dev: Corpus | None = None,
    model_labelled: Corpus | None = None,
    lexicon: WordSource | None = None,
    template: StrPath | None = None,
    init: StrPath | Segmenter | Tagger | None = None,
    optimizer: str | None = None,
    cost: float | None = None,
    min_count: int | None = None,
    passes: int | None = None,
    max_size: float | None = None,
    direction: str | None = None,
    encoder: StrPath | None = None,
    checkpoint: StrPath | None = None,
    textbook: bool = False,
    terms: str | None = None,
    seed: int = 0,
) -> Any:
    """Learn a model, and return it as a `Segmenter` or, for another task, a `Tagger`.

    `corpus` is a path, a list of paths, or sentences in memory: lists of words or, for tagging,
    of (word, ..., label) rows. `model` names the kind (`crf` unless `init` has another). The
    keywords are the options of `cws train`; `cost` and `min_count` are its `-c` and `-f`.
    `lexicon` is a path or a list of paths, one for each word list, or else an iterable of words.

    Raises `InputError` for a corpus that cannot be used, and `OptionError` for an option that
    has no meaning for the kind.
    """
    base = None if init is None else (init if isinstance(init, Segmenter | Tagger) else load(init)).model
    kind, task = model or (base.kind if base else "crf"), task or (base.task if base else "seg")
    options = {
        "dev": dev,
        "model_labelled": model_labelled,
        "lexicon": lexicon,
        "template": template,
        "init": base and base.name,
        "optimizer": optimizer,
        "cost": cost,
        "min_count": min_count,
        "passes": passes,
        "max_size": max_size,
        "direction": direction,
        "encoder": encoder,
        "checkpoint": checkpoint,
        "textbook": textbook or None,
    }
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    _check_options(kind, task, given, base)
    if seed < 0:
        raise OptionError("--seed cannot be negative")

    groups = [[] if group is None else sources_of(group) for group in (corpus, model_labelled, dev)]
    reader = _Reader(format, Encoding.named(encoding, errors), task, kind)
    table = reader.table(groups)
    job = Job(
        kind=kind,
        task=task,
        table=table,
        gold_count=reader.counts[0],
        train_count=reader.counts[1],
        lexicons=_word_lists(lexicon),
        init=base,
        template=template,
        optimizer=optimizer or "online",
        cost=cost or 1.0,
        min_count=min_count,
        passes=passes,
        max_size=max_size,
        direction=direction or "forward",
        encoder=os.fspath(encoder or DEFAULT_ENCODER),
        checkpoint=checkpoint,
        textbook=bool(base.meta["options"].get("textbook")) if base else textbook,
        seed=seed,
    )
    if base and task != "seg" and base.meta["columns"] != len(table.columns) - 1:
        raise InputError(f"{base.name} reads {base.meta['columns']} columns and a label; give the corpus the same")
    meta, arrays = resolve(KINDS[kind].train if task == "seg" else KINDS[kind].train_tags)(job)

    given |= {"seed": seed, "textbook": job.textbook, "checkpoint": None}
    common = {
        "kind": kind,
        "task": task,
        "tags": list("BMES"),
        "columns": max(len(table.columns) - 1, 1),
        "corpus": {
            "files": [_recorded(source) for source in groups[0]],
            "sentences": job.gold_count,
            "words": table.tokens_in(job.gold_count),
            "vocabulary": len(job.vocabulary),
        },
        "options": {
            name: _recorded(value) for name, value in given.items() if value is not None and value is not False
        },
        "training": {},
        "terms": terms or (base and base.meta.get("terms")),
    }
    return load(Model(Archive.pack(common | meta, arrays)))


def _recorded(value: Any) -> Any:
    """Describe an option for the model file, which must not reveal the user's folders."""
    if is_path(value):
        return os.path.basename(os.path.normpath(value))
    if (
        isinstance(value, list | tuple)
        and 0 < len(value) < 100
        and all(is_path(item) and os.path.isfile(item) for item in value)
    ):
        return list(map(_recorded, value))
    return value if isinstance(value, int | float) else "(in memory)"


def _check_options(kind: str, task: str, given: dict[str, Any], base: Model | None) -> None:
    for name, value, choices in (
        ("model", kind, KINDS),
        ("task", task, TASKS),
        *((n, given.get(n), c) for n, c in _CHOICES.items()),
    ):
        if value is not None and value not in choices:
            raise OptionError(f"unknown --{name} {value!r}; choose one of {', '.join(choices)}")
    if task not in KINDS[kind].tasks:
        raise OptionError(f"{kind} only segments; choose another --model for --task {task}")
    is_exact = given.get("optimizer") == "lbfgs"
    for name, value in given.items():
        flag = _FLAGS.get(name, "--" + name.replace("_", "-"))
        conflicts = {
            f"the kind {kind}": name not in KINDS[kind].options.split(),
            f"--task {task}": task != "seg" and name == "lexicon",
            "--optimizer lbfgs": is_exact and name == "dev",
            "the online optimiser (see --optimizer)": not is_exact and name == "cost",
            "--init, whose model fixes it": base is not None and name in ("template", "encoder", "textbook"),
        }
        if conflict := next((other for other, clashes in conflicts.items() if clashes), None):
            raise OptionError(f"{flag} has no meaning with {conflict}; leave it out")
        if isinstance(value, int | float) and not 0 < value < 1e12:
            raise OptionError(f"{flag} must be a finite number above 0")
    if base and (base.kind, base.task) != (kind, task):
        raise ModelError(
            f"{base.name} is a {base.kind} model for {base.task}; with --init, leave out --model and --task"
        )


def _word_lists(lexicon: WordSource | None) -> list[list[str]]:
    if lexicon is None:
        return []
    if is_path(lexicon):
        return [read_words(lexicon)]
    items = list(lexicon)
    are_files = any(
        os.path.isfile(item) if isinstance(item, str) else not isinstance(item, tuple) for item in items[:1]
    )
    return [read_words(item) for item in items] if are_files else [read_words(items)]


class _Reader:
    """Reads the gold, model-labelled and dev sentences into one table, and checks each file."""

    def __init__(self, format: str | None, encoding: Encoding, task: str, kind: str) -> None:
        self.format, self.encoding, self.task, self.kind = format, encoding, task, kind
        self.counts: list[int] = []  # sentences read by the end of each group
        self._width = 0

    def table(self, groups: list[list[Any]]) -> TokenTable:
        sentences = self._all(groups)
        first = next(sentences)
        return TokenTable.of(chain([first], sentences), 1 if self.task == "seg" else self._width)

    def _all(self, groups: list[list[Any]]) -> Iterator[Sentence]:
        count = 0
        for group in groups:
            for source in group:
                for sentence in self._checked(
                    name_of(source), sentences_of(source, self.format, self.encoding, self.task)
                ):
                    count += 1
                    yield sentence
            self.counts.append(count)

    def _checked(self, name: str, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        count = words = characters = unspaced = 0
        worst = (0.0, 1)  # the longest mean word, and its line
        for sentence in sentences:
            width = len(sentence.columns) + 1
            self._width = self._width or width
            if self.task != "seg" and width != self._width:
                raise fault(
                    name,
                    sentence.line,
                    f"{width} columns where earlier sentences have {self._width}; give them all the same",
                )
            length = len("".join(sentence.words))
            count, words, characters = count + 1, words + len(sentence.words), characters + length
            if length > worst[0] * len(sentence.words):
                worst = length / len(sentence.words), sentence.line
            unspaced += len(sentence.words) == 1
            yield sentence
        if not count:
            raise InputError(f"{name}: the corpus is empty; give a file of segmented sentences")
        is_unspaced = unspaced > 0.9 * count and self.kind != "maxmatch"  # which can learn from a word list
        if self.task == "seg" and (is_unspaced or characters > _LONGEST_MEAN_WORD * words):
            raise fault(name, worst[1], "too few spaces, so this is probably raw text; train on a segmented corpus")
