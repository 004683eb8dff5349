"""Finding, in raw text, the words that a model has never seen."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cws.segmenter import Segmenter
from cws.text import rules
from cws.text.folding import width_and_script

_BATCH = 60_000  # characters
_NUMERALS = frozenset("〇○零一二两三四五六七八九十百千万亿第")


class NewWord(NamedTuple):
    text: str
    occurrences: int
    confidence: float  # the mean over its occurrences


def _joined(texts: Iterable[str]) -> Iterator[str]:
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        size += len(text) + 1
        if size > _BATCH:
            yield "\n".join(batch)
            batch, size = [], 0
    yield "\n".join(batch)


def _is_worth_an_entry(word: str) -> bool:
    """Numbers, dates, addresses and Latin words need no dictionary."""
    traits = [rules.rules().traits[rules.rules().classes[ord(character)]] for character in word]
    is_number = sum(character in _NUMERALS for character in word) >= max(2, len(word) - 2)
    return len(word) > 1 and rules.HAN in traits and rules.DIGIT not in traits and not is_number


def new_words(segmenter: Segmenter, texts: Iterable[str], min_count: int) -> list[NewWord]:
    """Rank by count times the square of the confidence, so that a frequent guess loses to a sure word."""
    segmenter.plan.require_probabilities("cws words")
    model, folding = segmenter.model, width_and_script()
    seen = "\n".join(word for name in ("vocabulary", "first list", "second list") for word in model.words(name))
    known = {*seen.split("\n"), *seen.translate(folding).split("\n")}
    counts: Counter[str] = Counter()
    totals: defaultdict[str, float] = defaultdict(float)
    for text in _joined([texts] if isinstance(texts, str) else texts):
        for word, _, _, confidence in segmenter.tokenize(text, confidence=True):
            if word not in known:
                counts[word] += 1
                totals[word] += confidence or 0
    found = [
        NewWord(word, count, totals[word] / count)
        for word, count in counts.items()
        if count >= min_count
        and totals[word] > count / 2
        and word.translate(folding) not in known
        and _is_worth_an_entry(word)
    ]
    return sorted(found, key=lambda word: (-word.occurrences * word.confidence**2, word.text))
