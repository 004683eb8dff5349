"""Telling a corpus's format from its suffix and first lines. A doubtful file is an error."""

import os
import re
from collections import Counter
from collections.abc import Iterable

from cws.corpus import columns, conllu, peoples_daily
from cws.corpus.sentence import blocks
from cws.errors import InputError
from cws.files import StrPath
from cws.text.streams import COMPRESSORS, display_name

SAMPLE_LINES = 300
_SUFFIXES = {".conllu": "conllu", ".bmes": "bmes", ".pd": "pd"}
_LABEL = re.compile(r"[A-Za-z_][!-~]*")


def suffix_of(path: StrPath) -> str:
    stem, suffix = os.path.splitext(os.fspath(path).lower())
    return os.path.splitext(stem)[1] if suffix in COMPRESSORS else suffix


def looks_like_conllu(lines: list[str]) -> bool:
    rows = (line.strip().split("\t") for line in lines)
    return any(len(fields) == conllu.FIELDS and fields[0] == "1" and "_" in fields[2:] for fields in rows)


def detect_format(path: StrPath, sample: list[str], task: str) -> str:
    if named := _SUFFIXES.get(suffix_of(path)):
        return named
    lines = [line for line in sample if line.strip()]
    if not lines:
        return "text"
    if looks_like_conllu(lines):
        return "conllu"

    def doubt(cause: str) -> InputError:
        return InputError(f"{display_name(path)}: cannot tell the corpus format, since {cause}; name it with --format")

    if lines[0].startswith("version: ") and any(line.startswith("cost-factor: ") for line in lines):
        raise InputError(
            f"{display_name(path)}: this is a CRF++ model; import it with cws convert --format crfpp-model"
        )
    if sum(line.startswith('{"') for line in lines) > 0.5 * len(lines):
        raise doubt("its lines look like JSON")
    tokens = [token for line in lines for token in line[:2000].split()]
    if sum(token[-1] in "/|" for token in tokens) > max(2, 0.3 * len(tokens)):
        raise doubt("/ or | seems to divide its words, where only spaces should")
    tagged = [token for token in tokens if len(token) < 200 and "/" in token and peoples_daily.TOKEN.fullmatch(token)]
    if len(tagged) >= 0.9 * len(tokens):
        return "pd"
    if sum(not token.isascii() for token in tagged) > 0.1 * len(tokens) or len(tagged) > 0.5 * len(tokens):
        raise doubt("only some of its words look like word/tag")
    if task != "seg":  # a tagger needs labels, so only a ragged file without tabs is taken for spaced text
        is_ragged = _commonest(len(line.split()) for line in lines)[1] < 0.5 * len(lines)
        return "text" if is_ragged and not any("\t" in line for line in lines) else "columns"

    lines = [line for line in lines if not line.startswith("# ")] or lines
    rows = [columns.split_fields(line) or [line] for line in lines]
    labelled = [row for row in rows if len(row) > 1 and _LABEL.fullmatch(row[-1])]
    if len(labelled) < 0.8 * len(rows) or _commonest(map(len, rows))[1] < 0.8 * len(rows):
        tabs, regular = _commonest(line.strip().count("\t") for line in lines)
        if tabs and regular > max(2, 0.9 * len(lines)):
            raise doubt("its lines are rows of a table")
        return "columns" if is_one_column(sample) else "text"
    if sum(len(row[0]) == 1 for row in labelled) >= 0.9 * len(labelled):
        if sum(bool(columns.BOUNDARY_LABEL.fullmatch(row[-1])) for row in labelled) < 0.9 * len(labelled):
            raise doubt("it labels characters, but not with B, M, E and S")
        return "bmes"
    if all("\t" in line for line in lines) and not all(row[0].isdecimal() for row in labelled):
        return "columns"
    raise doubt("it could be spaced text or columns")


def is_one_column(sample: list[str]) -> bool:
    """Say whether each line is one short token, in runs between empty lines."""
    lengths = [len(block) for _, block in blocks(enumerate(sample))]
    tokens = "\n".join(sample).split()
    is_token_a_line = len(tokens) == sum(lengths) and len("".join(tokens)) < 5 * len(tokens)
    return is_token_a_line and len(lengths) > 1 and min(lengths[0], sum(lengths) / len(lengths)) >= 3


def _commonest(values: Iterable[int]) -> tuple[int, int]:
    return Counter(values).most_common(1)[0]
