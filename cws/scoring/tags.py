"""Counting a tagger's labels: accuracy and, for entities, conlleval's figures by type."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from cws.corpus.sentence import Sentence, labelled_spans
from cws.scoring.alignment import Pair
from cws.scoring.significance import precision_recall_f1, ratio


class TagTally:
    def __init__(self, vocabulary: set[str], task: str, errors_top: int = 0) -> None:
        self.vocabulary, self.errors_top = vocabulary, errors_top
        self.headline = "f1" if task == "ner" else "accuracy"
        self._counts: list[tuple[int, int, int]] = []
        self._tokens: Counter[tuple[bool, bool]] = Counter()  # by (in vocabulary, right)
        self._by_type: defaultdict[str, list[int]] = defaultdict(lambda: [0, 0, 0])
        self._errors: Counter[tuple[str, str]] = Counter()

    @property
    def counts(self) -> Any:
        """Each sentence's correct, gold and predicted entities or, for accuracy, tokens."""
        return np.array(self._counts, np.int64).reshape(-1, 3)

    def add(self, pairs: Iterable[Pair]) -> None:
        for gold, pred, _ in pairs:
            ours, theirs = gold.columns[-1], pred.columns[-1]
            right = list(map(str.__eq__, ours, theirs, strict=True))
            self._tokens.update(zip(map(self.vocabulary.__contains__, gold.words), right, strict=True))
            if self.errors_top:
                self._errors.update(labels for labels in zip(ours, theirs, strict=True) if labels[0] != labels[1])
            if self.headline == "accuracy":
                self._counts.append((sum(right), len(right), len(right)))
                continue
            wanted, found = set(labelled_spans(ours)), set(labelled_spans(theirs))
            self._counts.append((len(wanted & found), len(wanted), len(found)))
            for column, spans in enumerate((wanted & found, wanted, found)):
                for *_, kind in spans:
                    self._by_type[kind][column] += 1

    def figures(self) -> dict[str, Any]:
        tokens, total = self._tokens, sum(self._tokens.values())
        unknown = tokens[False, False] + tokens[False, True]
        figures: dict[str, Any] = {
            "accuracy": ratio(tokens[False, True] + tokens[True, True], total),
            "tokens": total,
            "oov_rate": ratio(unknown, total) if self.vocabulary else None,
            "oov_accuracy": ratio(tokens[False, True], unknown) if self.vocabulary else None,
        }
        if self.headline == "f1":
            figures |= _entity_figures(*self.counts.sum(axis=0).tolist())
            figures["by_type"] = {kind: _entity_figures(*counts) for kind, counts in sorted(self._by_type.items())}
        if self.errors_top:
            figures["errors"] = [
                {"kind": "label", "gold": ours, "pred": theirs, "count": count}
                for (ours, theirs), count in self._errors.most_common(self.errors_top)
            ]
        return figures


def _entity_figures(correct: int, gold: int, predicted: int) -> dict[str, Any]:
    return {
        **precision_recall_f1(correct, gold, predicted),
        "gold_entities": gold,
        "pred_entities": predicted,
        "correct": correct,
    }


def headline_score(labels: Iterable[tuple[Sequence[str], Sequence[str]]], task: str) -> float:
    """Return the task's main figure, for each sentence's gold and predicted labels."""
    tally = TagTally(set(), task)
    tally.add(Pair(Sentence(list(gold), [gold]), Sentence(list(gold), [pred])) for gold, pred in labels)
    return round(float(tally.figures()[tally.headline]), 5)
