"""Counting a segmentation's words, which match by span."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any

import numpy as np

from cws.scoring.alignment import Pair
from cws.scoring.significance import precision_recall_f1, ratio

LONGEST = 5  # recall by length counts longer words with these
_BATCH_WORDS = 50_000


def stretches(gold: list[str], pred: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """Split two segmentations of one text at the cuts that they share."""
    gold_ends, pred_ends = (
        {end: count for count, end in enumerate(accumulate(map(len, words)), 1)} for words in (gold, pred)
    )
    cuts = [(count, pred_ends[end]) for end, count in gold_ends.items() if end in pred_ends]
    for (gold_start, pred_start), (gold_end, pred_end) in zip(
        [(0, 0), *cuts], [*cuts, (len(gold), len(pred))], strict=True
    ):
        if gold_start < gold_end or pred_start < pred_end:
            yield gold[gold_start:gold_end], pred[pred_start:pred_end]


class WordTally:
    """Memory grows only with the counts for each sentence and, if asked, the distinct errors."""

    headline = "f1"

    def __init__(self, vocabulary: set[str], errors_top: int) -> None:
        self.vocabulary, self.errors_top = vocabulary, errors_top
        self._counts = [np.zeros((0, 3), np.int64)]
        self._gold_words = np.zeros((LONGEST + 1, 2, 2), np.int64)  # [length, in vocabulary, found]
        self._errors: Counter[tuple[str, str]] = Counter()

    @property
    def counts(self) -> Any:
        """Each sentence's correct, gold and predicted words."""
        return np.concatenate(self._counts)

    def add(self, pairs: Iterable[Pair]) -> None:
        gold: list[str] = []
        pred: list[str] = []
        sizes = []
        for pair in pairs:
            gold += pair.gold.words
            pred += pair.pred.words
            sizes.append((len(pair.gold.words), len(pair.pred.words)))
            if len(gold) > _BATCH_WORDS and pair.in_step:
                self._add_batch(gold, pred, np.array(sizes))
                gold, pred, sizes = [], [], []
        if sizes:
            self._add_batch(gold, pred, np.array(sizes))

    def _add_batch(self, gold: list[str], pred: list[str], sizes: Any) -> None:
        gold_lengths, pred_lengths = (np.fromiter(map(len, words), np.int64, len(words)) for words in (gold, pred))
        ending_at = np.zeros(gold_lengths.sum() + 1, np.int64)
        ending_at[np.cumsum(pred_lengths)] = pred_lengths
        found = ending_at[np.cumsum(gold_lengths)] == gold_lengths
        known = np.fromiter(map(self.vocabulary.__contains__, gold), bool, len(gold))
        cells = np.minimum(gold_lengths, LONGEST) * 4 + known * 2 + found
        self._gold_words += np.bincount(cells, minlength=self._gold_words.size).reshape(self._gold_words.shape)
        correct = np.add.reduceat(found, np.cumsum(sizes[:, 0]) - sizes[:, 0], dtype=np.int64)
        self._counts.append(np.column_stack([correct, sizes]))
        if self.errors_top:
            self._errors.update(
                (" ".join(ours), " ".join(theirs)) for ours, theirs in stretches(gold, pred) if ours != theirs
            )

    def figures(self) -> dict[str, Any]:
        correct, gold, pred = self.counts.sum(axis=0).tolist()
        unknown, known = self._gold_words.sum(axis=0)
        by_vocabulary = {
            "oov_rate": ratio(unknown.sum(), gold),
            "oov_recall": ratio(unknown[1], unknown.sum()),
            "iv_recall": ratio(known[1], known.sum()),
        }
        figures = {
            **precision_recall_f1(correct, gold, pred),
            **(by_vocabulary if self.vocabulary else dict.fromkeys(by_vocabulary)),
            "gold_words": gold,
            "pred_words": pred,
            "correct": correct,
            "recall_by_length": {
                f"{length}{'+' * (length == LONGEST)}": ratio(counts[1], counts.sum())
                for length, counts in enumerate(self._gold_words.sum(axis=1))
                if counts.any()
            },
        }
        if self.errors_top:
            figures["errors"] = [
                {
                    "kind": "join" if " " not in theirs else "split" if " " not in ours else "shift",
                    "gold": ours,
                    "pred": theirs,
                    "count": count,
                }
                for (ours, theirs), count in self._errors.most_common(self.errors_top)
            ]
        return figures
