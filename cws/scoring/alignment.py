"""Pairing gold sentences with predicted ones, and checking that they hold the same text."""

import unicodedata
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from cws.corpus.sentence import Sentence
from cws.errors import InputError
from cws.notices import notify
from cws.text.streams import fault

_MOST_MOVED = 3


class Pair(NamedTuple):
    gold: Sentence
    pred: Sentence
    in_step: bool = True  # False while one side is a few characters ahead, until the next sentence


def paired(
    golden: Iterator[Sentence], predicted: Iterator[Sentence], gold_name: str, pred_name: str, task: str
) -> Iterator[Pair]:
    """Punctuation may move to a neighbouring line, as it does in the official MSR test files."""
    gold_ahead = pred_ahead = ""
    moved: list[int] = []
    gold_line = pred_line = 0

    def mismatch(gold_text: str, pred_text: str) -> InputError:
        at = next((at for at, (a, b) in enumerate(zip_longest(gold_text, pred_text)) if a != b), 0)
        return InputError(
            f"{pred_name}, line {pred_line}: the text differs from {gold_name}, line {gold_line} "
            f"({pred_text[at : at + 10]!r} against {gold_text[at : at + 10]!r}); "
            "predict from the gold's own text, line for line"
        )

    for count, (gold, pred) in enumerate(zip_longest(golden, predicted)):
        if gold is None or pred is None:
            longer, extra, shorter = (pred_name, pred, gold_name) if gold is None else (gold_name, gold, pred_name)
            raise InputError(
                f"{longer}, line {extra.line}: {shorter} has ended, after {count} lines of text; "
                "give both the same number of lines"
            )
        gold_line, pred_line = gold.line, pred.line
        if gold.words == pred.words and not (gold_ahead or pred_ahead) and gold.spaces is None:
            yield Pair(gold, pred)
            continue
        if task != "seg":
            if gold.words != pred.words:
                where = f"{gold_name}, line {gold_line}"
                raise fault(pred_name, pred_line, f"the tokens differ from those of {where}; tag the gold's own tokens")
            yield Pair(gold, pred)
            continue
        gold, pred = _without_spaces(gold), _without_spaces(pred)
        gold_text, pred_text = gold_ahead + "".join(gold.words), pred_ahead + "".join(pred.words)
        if gold_text != pred_text or gold_ahead or pred_ahead:
            moved.append(gold.line)
            shared = min(len(gold_text), len(pred_text))
            gold_ahead, pred_ahead = gold_text[shared:], pred_text[shared:]
            is_minor = len(gold_ahead + pred_ahead) <= _MOST_MOVED and all(
                unicodedata.category(c)[0] == "P" for c in gold_ahead + pred_ahead
            )
            if gold_text[:shared] != pred_text[:shared] or not is_minor:
                raise mismatch(gold_text, pred_text)
        yield Pair(gold, pred, not (gold_ahead or pred_ahead))
    if gold_ahead or pred_ahead:
        raise mismatch(gold_ahead, pred_ahead)
    if moved:
        listed = ", ".join(map(str, moved[:20])) + (", ..." if len(moved) > 20 else "")
        notify(f"{pred_name}: punctuation has moved between lines, so {len(moved)} were aligned by character: {listed}")


def _without_spaces(sentence: Sentence) -> Sentence:
    """Only CoNLL-U, and sentences in memory, can have a space inside a word."""
    if " " not in "".join(sentence.words):
        return sentence
    return sentence._replace(words=[word.replace(" ", "") for word in sentence.words])
