"""CoNLL-U, the format of Universal Dependencies. The label is the universal part of speech."""

from collections.abc import Iterator, Sequence

from cws.corpus.sentence import Lines, Sentence, blocks
from cws.files import StrPath
from cws.text.streams import fault

FIELDS = 10


def read(path: StrPath, lines: Lines) -> Iterator[Sentence]:
    for first, block in blocks(lines):
        words, tags, spaces, places = [], [], [], []
        covered = 0  # the last member of the latest range line
        for number, line in enumerate(block, first):
            if line.lstrip().startswith("#"):
                continue
            fields = line.strip().split("\t")
            index, is_range, last = fields[0].partition("-")
            if (
                len(fields) != FIELDS
                or not fields[1].strip()
                or not _is_index(last if is_range else index.replace(".", "", 1))
            ):
                raise fault(
                    path,
                    number,
                    "expected an index and nine more fields, separated by tabs; mend it, or name another --format",
                )
            if is_range:
                covered = int(last)
            elif "." in index or int(index) <= covered:
                continue
            words.append(fields[1].strip())
            tags.append(fields[3])
            spaces.append("SpaceAfter=No" not in fields[9])
            places.append(number - first)
        if words:
            yield Sentence(words, [tags] if set(tags) != {"_"} else (), first, spaces=spaces, source=(block, places))


def _is_index(text: str) -> bool:
    return text.isdecimal() and len(text) < 10


def _relabelled(lines: list[str], places: list[int], tags: Sequence[str]) -> str:
    """Keep the comments and the other fields."""
    lines = list(lines)
    for place, tag in zip(places, tags, strict=True):
        fields = lines[place].strip().split("\t")
        lines[place] = "\t".join([*fields[:3], tag, *fields[4:]])
    return "\n".join(lines) + "\n\n"


def write(sentence: Sentence) -> str:
    words = sentence.words
    if not words:
        return ""
    tags = sentence.columns[-1] if sentence.columns else "_" * len(words)
    if sentence.source:
        return _relabelled(*sentence.source, tags)
    rows = [
        f"{index}\t{word}\t_\t{tag}\t_\t_\t_\t_\t_\t{'_' if space else 'SpaceAfter=No'}\n"
        for index, (word, tag, space) in enumerate(
            zip(words, tags, sentence.spaces or bytes(len(words)), strict=True), 1
        )
    ]
    return f"# text = {' '.join(sentence.text.split())}\n{''.join(rows)}\n"
