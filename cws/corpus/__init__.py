"""Corpus formats, each read into and written from one sentence type."""

from collections.abc import Callable, Iterator
from itertools import chain, islice

from cws.corpus import columns, conllu, peoples_daily, spaced
from cws.corpus.detect import SAMPLE_LINES, detect_format
from cws.corpus.sentence import Lines, Sentence
from cws.errors import OptionError
from cws.files import StrPath
from cws.text.streams import UTF8, Encoding, read_lines

READERS: dict[str, Callable[[StrPath, Lines], Iterator[Sentence]]] = {
    "text": spaced.read,
    "pd": peoples_daily.read,
    "conllu": conllu.read,
    "bmes": columns.read_bmes,
    "columns": columns.read,
}
WRITERS: dict[str, Callable[[Sentence], str]] = {
    "text": spaced.write,
    "raw": spaced.write_raw,
    "pd": peoples_daily.write,
    "conllu": conllu.write,
    "bmes": columns.write_bmes,
    "columns": columns.write,
}


def read_corpus(
    path: StrPath, format: str | None = None, encoding: Encoding = UTF8, task: str = "seg"
) -> Iterator[Sentence]:
    """Yield a file's sentences. In formats with a sentence on each line, an empty line gives an empty one."""
    if format is not None and format not in READERS:
        raise OptionError(f"unknown corpus format {format!r}; choose one of {', '.join(READERS)}")
    lines = read_lines(path, encoding)
    sample = list(islice(lines, SAMPLE_LINES))
    numbered = enumerate(chain(sample, lines), 1)
    if format:
        return READERS[format](path, numbered)
    detected = detect_format(path, sample, task)
    return READERS[detected](path, spaced.refuse_tags(path, numbered) if detected == "text" else numbered)
