"""The one sentence type that every corpus format is read into."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

Lines = Iterable[tuple[int, str]]  # each with its number
Span = tuple[int, int, str]  # first token, the token after the last, and a label


class Sentence(NamedTuple):
    words: list[str]
    columns: Sequence[Sequence[str]] = ()  # further values for each word; the last column is the label
    line: int = 0  # where it starts in its file
    compounds: Sequence[Span] | None = None  # People's Daily's bracketed phrases; None in other formats
    spaces: Sequence[bool] | None = None  # whether a space follows each word, where the format says
    source: tuple[list[str], list[int]] | None = None  # CoNLL-U's own lines, and which of them hold the words

    @property
    def text(self) -> str:
        """The sentence before segmentation."""
        if self.spaces is None:
            return "".join(self.words)
        return "".join(word + " " * space for word, space in zip(self.words, self.spaces, strict=True)).rstrip()


def blocks(lines: Lines) -> Iterator[tuple[int, list[str]]]:
    """Yield each run of lines between empty ones, with the number of its first line."""
    block: list[str] = []
    number = 0
    for number, line in lines:
        if line and not line.isspace():
            block.append(line)
        elif block:
            yield number - len(block), block
            block = []
    if block:
        yield number + 1 - len(block), block


def is_span_label(label: str) -> bool:
    return label.partition("-")[0] in ("B", "I", "M", "E", "S") or label == "O"


def labelled_spans(labels: Sequence[str]) -> list[Span]:
    """Read BIO, BIOES or BMES labels as conlleval does: a stray I opens a span."""
    spans: list[Span] = []
    is_open = False
    for index, label in enumerate(labels):
        role, _, kind = label.partition("-")
        if role == "O":
            is_open = False
            continue
        if is_open and role in ("I", "M", "E") and spans[-1][2] == kind:
            spans[-1] = (spans[-1][0], index + 1, kind)
        else:
            spans.append((index, index + 1, kind))
        is_open = role not in ("E", "S")
    return spans
