"""Corpora as the Python API takes them: a path, several paths, or sentences in memory."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from cws.corpus import read_corpus
from cws.corpus.peoples_daily import with_entities
from cws.corpus.sentence import Sentence
from cws.errors import InputError
from cws.files import StrPath
from cws.text.streams import UTF8, Encoding, display_name, fault, read_lines
from cws.text.wordlists import WordSource, parse_entry, read_words

# A sentence in memory is a list of words or, for tagging, of (word, ..., label) rows.
Corpus = StrPath | Iterable[StrPath | Sentence | Sequence[str] | Sequence[Sequence[str]]]


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def name_of(source: Any) -> str:
    return display_name(source) if is_path(source) else "the sentences given"


def sentences_of(
    source: Any, format: str | None = None, encoding: Encoding = UTF8, task: str = "seg"
) -> Iterator[Sentence]:
    """Yield the sentences that are not empty, with the labels that `task` needs."""
    if is_path(source):
        sentences = read_corpus(source, format, encoding, task)
    else:
        sentences = (sentence_from(item, number) for number, item in enumerate(source, 1))
        if task == "seg":
            sentences = (
                sentence._replace(words=[word for word in sentence.words if word.strip()]) for sentence in sentences
            )
    for sentence in sentences:
        if sentence.words:
            if task != "seg" and not sentence.columns:
                raise fault(
                    name_of(source),
                    sentence.line,
                    f"--task {task} needs a label for each token; use word/tag or columns",
                )
            yield with_entities(sentence) if task == "ner" else sentence


def sentence_from(item: Any, number: int) -> Sentence:
    if isinstance(item, Sentence):
        return item
    tokens = item.split() if isinstance(item, str) else list(item)
    if all(isinstance(token, str) for token in tokens):
        return Sentence(tokens, (), number)
    if len(set(map(len, tokens))) > 1:
        raise InputError(f"sentence {number}: its rows differ in length; give every token the same columns")
    words, *columns = map(list, zip(*tokens, strict=True))
    return Sentence(words, columns, number)


def sources_of(corpus: Corpus) -> list[Any]:
    """Split a corpus into its files, or into one list of sentences in memory."""
    items: list[Any] = [corpus] if is_path(corpus) else list(corpus)  # type: ignore[arg-type]
    return items if items and all(map(is_path, items)) else [items]


def read_vocabulary(source: WordSource, encoding: Encoding = UTF8) -> set[str]:
    """Read a word list or a segmented corpus, whichever the file is."""
    if not isinstance(source, str | os.PathLike):
        return {os.fspath(word) for word in source}
    sample = (
        [line for line in islice(read_lines(source, encoding), 300) if line.strip()] if os.path.isfile(source) else []
    )
    words = [parse_entry(line)[0] for line in sample]
    is_list = sum(" " not in word and "/" not in word for word in words) > 0.8 * len(words)
    if is_list and sum(len(word) == 1 or word.isdecimal() for word in words if "\t" in sample[0]) < 0.8 * len(words):
        return set(read_words(read_lines(source, encoding)))
    return {word for sentence in sentences_of(source, None, encoding) for word in sentence.words}
