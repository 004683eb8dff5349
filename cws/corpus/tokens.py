"""Reading the tokens that a tagger labels, as they arrive."""

import re
from collections.abc import Iterator
from itertools import chain

from cws.corpus import READERS, detect
from cws.corpus.peoples_daily import TOKEN
from cws.corpus.sentence import Sentence
from cws.errors import InputError
from cws.files import StrPath
from cws.notices import notify
from cws.text.streams import Encoding, display_name, read_batches

_SENTENCE = re.compile("[一-鿿]{2}[，。！？；]|[一-鿿]{16}")
_PHRASE = re.compile("[一-鿿]{5}")


def _check_segmented(path: StrPath, rows: list[list[str]]) -> None:
    mend = "pipe it through cws segment first or, if these are words, give --format text"
    tokens = list(chain.from_iterable(rows))
    if 2 * sum(len(token) for token in tokens if _SENTENCE.search(token)) > len("".join(tokens)):
        raise InputError(f"{display_name(path)}: this is unsegmented text; {mend}")
    if tokens and max(map(len, rows)) == 1 and all(map(_PHRASE.search, tokens)):
        notify(f"{display_name(path)}: each line is tagged as one word; {mend}")


def _format_of(path: StrPath, lines: list[str], labelled: bool, task: str) -> str:
    if (suffix := detect.suffix_of(path)) in (".conllu", ".tsv"):
        return "conllu" if suffix == ".conllu" else "columns"
    if any("\t" in line.strip() for line in lines):
        return "conllu" if detect.looks_like_conllu(lines) else "columns"
    rows = [line.split() for line in lines]
    tokens = [token for row in rows for token in row]
    # Plain text may be all ASCII with slashes (TCP/IP), so that counts as tagged only where tags are expected.
    if (
        tokens
        and all(len(token) < 200 and TOKEN.fullmatch(token) for token in tokens)
        and (labelled or not "".join(tokens).isascii())
    ):
        return "pd"
    if task != "columns":  # whose tokens can be anything
        _check_segmented(path, rows)
    widths = {len(row) for row in rows if row}
    if len(widths) == 1 and task == "columns":
        return "columns" if labelled or (len(rows) > 1 and max(widths) <= 2) else "text"
    return "columns" if detect.is_one_column(lines) else "text"


def read_tokens(
    path: StrPath, format: str | None, encoding: Encoding, *, labelled: bool, task: str = ""
) -> Iterator[tuple[str, list[Sentence]]]:
    """Yield the format, and the whole sentences that have arrived. `labelled` tokens have further columns."""
    pending: list[str] = []
    first = 1
    for batch in chain(read_batches(path, encoding), [None]):
        pending += batch or ()
        if not format and (batch is None or any(map(str.strip, pending))):
            format = _format_of(path, pending[: detect.SAMPLE_LINES], labelled, task)
        ready = len(pending) if format else 0
        if batch is not None and format not in ("text", "pd"):  # the last sentence may go on in the next batch
            ready = next(
                (at + 1 for at in range(ready - 1, ready - len(batch) - 1, -1) if at >= 0 and not pending[at].strip()),
                0,
            )
        if format and ready:
            yield format, list(READERS[format](path, enumerate(pending[:ready], first)))
            pending, first = pending[ready:], first + ready
