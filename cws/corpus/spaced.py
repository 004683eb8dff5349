"""Spaced text, as in the SIGHAN bakeoffs: a sentence on each line, whitespace between words."""

import re
from collections.abc import Iterator

from cws.corpus.sentence import Lines, Sentence
from cws.files import StrPath
from cws.text.streams import fault

_TAGGED_WORD = re.compile(r"[^\x00-\x7f][/_][A-Za-z]{1,5}(?=\s|\]|$)")


def read(path: StrPath, lines: Lines) -> Iterator[Sentence]:
    return (Sentence(line.split(), (), number) for number, line in lines)


def refuse_tags(path: StrPath, lines: Lines) -> Lines:
    """Stop at a tagged line, in a file whose first lines had no tags."""
    for number, line in lines:
        if ("/" in line or "_" in line) and len(_TAGGED_WORD.findall(line)) > max(1, len(line.split()) // 2):
            raise fault(
                path, number, "these words seem to carry tags; remove them, or keep them as text with --format text"
            )
        yield number, line


def write(sentence: Sentence) -> str:
    return " ".join(sentence.words) + "\n"


def write_raw(sentence: Sentence) -> str:
    return sentence.text + "\n"
