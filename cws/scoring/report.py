"""Scores as rows, for a terminal or for a web page."""

import json
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from string import Template
from typing import Any

from cws.scoring.alignment import Pair
from cws.scoring.words import stretches

Results = Sequence[Mapping[str, Any]]
_LABELS = {
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "f1_interval": "  95% interval",
    "accuracy": "Accuracy",
    "accuracy_interval": "  95% interval",
    "p_value": "p against the first",
    "oov_rate": "OOV rate",
    "oov_recall": "OOV recall",
    "iv_recall": "IV recall",
    "oov_accuracy": "OOV accuracy",
    "gold_words": "Gold words",
    "pred_words": "Predicted words",
    "gold_entities": "Gold entities",
    "pred_entities": "Predicted entities",
    "correct": "Correct",
    "tokens": "Tokens",
}


def _cell(key: str, value: Any) -> str:
    if value is None:
        return "-"
    if isinstance(value, list):
        return "-".join(_cell(key, end) for end in value)
    return f"{value:,}" if isinstance(value, int) else f"{value:.3f}" if key == "p_value" else f"{100 * value:.2f}"


def score_rows(results: Results) -> list[list[str]]:
    """Return a header, then a row for each figure with a column for each prediction. Fractions are percentages."""
    rows = [["", *(result["name"] for result in results)]]
    for key, label in _LABELS.items():
        if key in results[0] and (key != "p_value" or len(results) > 1):
            is_defined = key not in ("oov_recall", "oov_accuracy") or results[0]["oov_rate"]
            rows.append([label, *(_cell(key, result[key] if is_defined else None) for result in results)])
    for length in results[0].get("recall_by_length", ()):
        rows.append(
            [f"Recall, length {length}", *(_cell("", result["recall_by_length"][length]) for result in results)]
        )
    for kind in sorted({kind for result in results for kind in result.get("by_type", ())}):
        for key in ("precision", "recall", "f1"):
            rows.append(
                [
                    f"{kind} {_LABELS[key]}",
                    *(_cell(key, result["by_type"].get(kind, {}).get(key)) for result in results),
                ]
            )
    return rows


def error_rows(result: Mapping[str, Any]) -> list[list[str]]:
    return [
        ["Count", "Error", "Gold", "Predicted"],
        *([str(e["count"]), e["kind"], e["gold"], e["pred"]] for e in result["errors"]),
    ]


def _html_table(rows: list[list[str]]) -> str:
    head, *body = (
        ["<tr>", *(f"<{'td' if n else 'th'}>{escape(cell)}</{'td' if n else 'th'}>" for cell in row), "</tr>"]
        for n, row in enumerate(rows)
    )
    return f"<table><thead>{''.join(head)}</thead><tbody>{''.join(map(''.join, body))}</tbody></table>"


def _chart(results: Results) -> str:
    """Draw each headline figure as a dot on its interval."""
    key = "f1" if "f1" in results[0] else "accuracy"
    intervals = [result[f"{key}_interval"] for result in results]
    low, high = min(i[0] for i in intervals) - 0.005, min(max(i[1] for i in intervals) + 0.005, 1)
    height = 44 * len(results) + 30

    def x(value: float) -> str:
        return f"{30 + 640 * (value - low) / (high - low):.1f}"

    parts = []
    for tick in (low + (high - low) * step / 4 for step in range(5)):
        parts.append(
            f'<path class="grid" d="M{x(tick)} 0V{height - 22}"/>'
            f'<text x="{x(tick)}" y="{height - 6}" text-anchor="middle">{100 * tick:.1f}</text>'
        )
    for row, (result, (start, end)) in enumerate(zip(results, intervals, strict=True)):
        y = 44 * row + 30
        parts.append(f'<text x="34" y="{y - 12}">{escape(result["name"])}: {100 * result[key]:.2f}</text>')
        parts.append(
            f'<path class="interval" d="M{x(start)} {y}H{x(end)}"/><circle cx="{x(result[key])}" cy="{y}" r="5"/>'
        )
    drawing = f'<svg viewBox="0 0 700 {height}" role="img" aria-label="Scores">{"".join(parts)}</svg>'
    return f"<h2>{_LABELS[key]}, with its 95% interval</h2>{drawing}"


def _aligned(pair: Pair, is_tagged: bool) -> list[Any]:
    """Return the line number, then text that agrees as strings and text that differs as [gold, predicted]."""
    gold, pred = (
        [f"{w}/{t}" for w, t in zip(s.words, s.columns[-1], strict=True)] if is_tagged else s.words for s in pair[:2]
    )
    pieces: list[Any] = [pair.gold.line]
    agreed: list[str] = []
    for ours, theirs in (([a], [b]) for a, b in zip(gold, pred, strict=True)) if is_tagged else stretches(gold, pred):
        if ours == theirs:
            agreed += ours
        else:
            pieces += [" ".join(agreed), [" ".join(ours), " ".join(theirs)]]
            agreed = []
    return [*pieces, " ".join(agreed)]


def html_page(gold_name: str, results: Results, differences: list[list[Pair]]) -> str:
    """Return one self-contained page. Sentences travel as JSON, and are drawn a page at a time."""
    systems = [
        {"name": result["name"], "sentences": [_aligned(pair, "accuracy" in result) for pair in pairs]}
        for result, pairs in zip(results, differences, strict=True)
    ]
    errors = (
        f"<h2>Commonest errors of {escape(r['name'])}</h2>{_html_table(error_rows(r))}"
        for r in results
        if r.get("errors")
    )
    return Template(Path(__file__).with_name("report.html").read_text(encoding="utf-8")).substitute(
        gold=escape(gold_name),
        scores=_html_table(score_rows(results)),
        chart=_chart(results),
        errors="".join(errors),
        data=json.dumps(systems, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"),
    )
