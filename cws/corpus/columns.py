"""CRF++ columns: a token on each line, its label last, and an empty line after each sentence."""

import re
from collections.abc import Iterator
from functools import lru_cache

from cws.corpus.sentence import Lines, Sentence, blocks, labelled_spans
from cws.files import StrPath
from cws.text.streams import fault

BOUNDARY_LABEL = re.compile(r"[BMESI](-\S+)?", re.IGNORECASE)


def split_fields(line: str) -> list[str]:
    """Split at spaces and tabs only: U+3000 can be a token."""
    return [field for field in line.replace("\t", " ").split(" ") if field]


def read(path: StrPath, lines: Lines) -> Iterator[Sentence]:
    width = 0
    for first, block in blocks(lines):
        width = width or len(split_fields(block[0]))
        # One split for the sentence is far faster than one for each line. "\n" marks where rows end.
        fields = split_fields(" \n ".join(block))
        if len(fields) + 1 != len(block) * (width + 1) or set(fields[width :: width + 1]) - {"\n"}:
            number, found = next(
                (n, len(row)) for n, row in enumerate(map(split_fields, block), first) if len(row) != width
            )
            has_comments = any(line.startswith("# ") for line in block)
            mend = (
                "this format has no comments, so remove the # lines"
                if has_comments
                else "give every token the same columns"
            )
            raise fault(path, number, f"{found} columns where earlier lines have {width}; {mend}")
        yield Sentence(fields[:: width + 1], [fields[column :: width + 1] for column in range(1, width)], first)


def write(sentence: Sentence) -> str:
    if not sentence.words:
        return ""
    return "\n".join(map("\t".join, zip(sentence.words, *sentence.columns, strict=True))) + "\n\n"


def read_bmes(path: StrPath, lines: Lines) -> Iterator[Sentence]:
    for characters, columns, first, *_ in read(path, lines):
        labels = columns[-1] if columns else characters
        if not columns or not set(labels) <= set("BMES"):
            for number, label in enumerate(labels, first):
                if not (columns and BOUNDARY_LABEL.fullmatch(label)):
                    raise fault(
                        path, number, "expected a character and then B, M, E or S; mend it, or name another --format"
                    )
            labels = [label[0].upper() for label in labels]
        words = ["".join(characters[start:end]) for start, end, _ in labelled_spans(labels)]
        yield Sentence([word for word in words if not word.isspace()], (), first)


@lru_cache(maxsize=1 << 16)
def _bmes_rows(word: str) -> str:
    characters = "".join(word.split())
    tags = "S" if len(characters) == 1 else "B" + "M" * (len(characters) - 2) + "E"
    return "".join(f"{character}\t{tag}\n" for character, tag in zip(characters, tags, strict=False))


def write_bmes(sentence: Sentence) -> str:
    return "".join(map(_bmes_rows, sentence.words)) + "\n" if sentence.words else ""
