"""Corpora as the Python API takes them: a path, several paths, or sentences in memory."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from cws.corpus import read_corpus
from cws.corpus.detect import SAMPLE_LINES, detect_format
from cws.corpus.peoples_daily import with_entities
from cws.corpus.sentence import Sentence, is_span_label
from cws.errors import InputError
from cws.files import StrPath, is_path
from cws.text.streams import UTF8, Encoding, display_name, fault, read_lines
from cws.text.wordlists import WordSource, parse_entry, read_words

# A sentence in memory is a list of words or, for tagging, of (word, ..., label) rows.
Corpus = StrPath | Iterable[StrPath | Sentence | Sequence[str] | Sequence[Sequence[str]]]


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
        if not sentence.words:
            continue
        if task != "seg" and not sentence.columns:
            raise fault(name_of(source), sentence.line, f"--task {task} needs labels; use word/tag or columns")
        if task == "ner":
            sentence = with_entities(sentence)
            if odd := next((label for label in set(sentence.columns[-1]) if not is_span_label(label)), None):
                raise fault(name_of(source), sentence.line, f"{odd!r} is no entity label; put BIO, BIOES or BMES last")
        yield sentence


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
    items: list[Any] = [corpus] if is_path(corpus) else list(corpus)
    return items if items and all(map(is_path, items)) else [items]


def read_vocabulary(source: WordSource, encoding: Encoding = UTF8) -> set[str]:
    """Read a word list, which is UTF-8 as all dictionaries are, or else a segmented corpus."""
    if not is_path(source):
        return {word[0] if isinstance(word, tuple) else os.fspath(word) for word in source}
    if os.path.isfile(source) and _is_word_list(source, encoding):  # a pipe can be read only once
        return set(read_words(source))
    return {word for sentence in sentences_of(source, None, encoding) for word in sentence.words}


def _is_word_list(path: StrPath, encoding: Encoding) -> bool:
    sample = list(islice(read_lines(path, encoding._replace(errors="replace")), SAMPLE_LINES))
    with suppress(InputError):  # a list with frequencies looks like a doubtful table
        if detect_format(path, sample, "seg") in ("pd", "conllu", "bmes"):
            return False
    words = [parse_entry(line)[0] for line in sample if line.strip()]
    return sum(" " not in word for word in words) > 0.8 * len(words)
