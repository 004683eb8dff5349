"""The People's Daily format: `word/tag`, with `[` ... `]tag` around compounds."""

import re
from collections.abc import Iterator

from cws.corpus.sentence import Lines, Sentence, Span, is_span_label
from cws.errors import InputError
from cws.files import StrPath
from cws.text.streams import fault

_TAG = r"[A-Za-z][A-Za-z0-9_!$-]*"
TOKEN = re.compile(rf"(\[*)(.+?)(?:\{{[a-z0-9:]+\}})?/({_TAG})((?:\]/?{_TAG})*)")
_LINE_ID = re.compile(r"\d{8}-\d{2}-\d{3}-\d{3}(/m)?")
_NAME_TAGS = ("nr", "nrf", "nrg")
_DOUBLE_SURNAMES = frozenset(
    "欧阳 司马 诸葛 司徒 上官 令狐 南宫 东方 皇甫 尉迟 公孙 慕容 夏侯 长孙 "
    "宇文 端木 西门 呼延 申屠 司空 轩辕 澹台 濮阳 淳于 独孤 闻人 万俟".split()
)
ENTITY_TYPES = {"nr": "PER", "nrf": "PER", "nrg": "PER", "ns": "LOC", "nt": "ORG"}


def read(path: StrPath, lines: Lines) -> Iterator[Sentence]:
    for number, line in lines:
        tokens = line.split()
        if tokens and _LINE_ID.fullmatch(tokens[0]):
            del tokens[0]
        words: list[str] = []
        tags: list[str] = []
        compounds: list[Span] = []
        opened: list[int] = []
        for token in tokens:
            word, _, tag = token.rpartition("/")
            if not word or not (tag.isalpha() and tag.isascii()) or "[" in word or "{" in word or "]" in word:
                if len(token) > 1000 or not (match := TOKEN.fullmatch(token)):
                    raise fault(path, number, f"{token[:40]!r} is not word/tag; mend it, or name another --format")
                opening, word, tag, closing = match.groups()
                opened += [len(words)] * len(opening)
                for label in closing.split("]")[1:]:
                    if opened:  # published copies have a few brackets without a partner
                        compounds.append((opened.pop(), len(words) + 1, label.lstrip("/")))
            words.append(word)
            tags.append(tag)
        yield Sentence(words, [tags], number, compounds)


def write(sentence: Sentence) -> str:
    if sentence.words and not sentence.columns:
        raise InputError("this corpus has no tags to write as word/tag; choose another --to")
    tags = sentence.columns[-1] if sentence.words else ()
    tokens = [f"{word}/{tag}" for word, tag in zip(sentence.words, tags, strict=True)]
    for start, end, label in sentence.compounds or ():
        tokens[start] = "[" + tokens[start]
        tokens[end - 1] += "]" + label
    return "  ".join(tokens) + "\n"


def _name_spans(sentence: Sentence) -> Iterator[tuple[int, int]]:
    """Yield each person's tokens: a surname with the given name after it, or a name on its own."""
    words, tags = sentence.words, sentence.columns[-1]
    edges = {edge for span in sentence.compounds or () for edge in span[:2]}
    end = 0
    for start in [index for index, tag in enumerate(tags) if tag in _NAME_TAGS]:
        if start < end:
            continue
        end = start + 1
        follows = [at < len(tags) and tags[at] in _NAME_TAGS and at not in edges for at in range(end, end + 3)]
        if follows[0] and (len(words[start]) == 1 or words[start] in _DOUBLE_SURNAMES or tags[end] == "nrg"):
            # A married name has two surnames: 陈 方 安生.
            married = follows[1] and not follows[2] and (len(words[end]), len(words[end + 1])) == (1, 2)
            end += 2 if married else 1
        yield start, end


def join_names(sentence: Sentence) -> Sentence:
    """Make each person's name one word."""
    joined = {at for start, end in _name_spans(sentence) for at in range(start + 1, end)}
    if not joined:
        return sentence
    words: list[str] = []
    tags: list[str] = []
    new_index = []
    for at, (word, tag) in enumerate(zip(sentence.words, sentence.columns[-1], strict=True)):
        new_index.append(len(words))
        if at in joined:
            words[-1] += word
            tags[-1] = "nr"
        else:
            words.append(word)
            tags.append(tag)
    new_index.append(len(words))
    compounds = [(new_index[start], new_index[end], label) for start, end, label in sentence.compounds or ()]
    return Sentence(words, [tags], sentence.line, compounds)


def with_entities(sentence: Sentence) -> Sentence:
    """Add a column of BIO labels for people, places and organisations, if this is People's Daily."""
    tags = sentence.columns[-1]
    if sentence.compounds is None or all(map(is_span_label, tags)):  # word/B-PER has its labels
        return sentence
    spans = [(at, at + 1, tag) for at, tag in enumerate(tags) if tag in ("ns", "nt")]
    spans += [(start, end, "nr") for start, end in _name_spans(sentence)]
    labels = ["O"] * len(tags)
    for start, end, tag in (*spans, *sentence.compounds):  # an outer compound comes after all that it holds
        if kind := ENTITY_TYPES.get(tag):
            labels[start:end] = [f"B-{kind}"] + [f"I-{kind}"] * (end - start - 1)
    return Sentence(sentence.words, [tags, labels], sentence.line)
