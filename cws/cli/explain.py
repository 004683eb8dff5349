"""`cws explain`."""

import os
import sys
from typing import Any

import click

from cws.analysis import Gap
from cws.cli import shared

_SHOWN_FEATURES = 4


@click.command("explain")
@click.argument("text", type=shared.TEXT)
@shared.model_option
@shared.dictionary_options
@click.option("--all", "show_all", is_flag=True, help="List every feature, not only the strongest.")
@shared.common_options
def command(text: str, model: str | None, show_all: bool, threads: int | None, **settings: Any) -> None:
    """Show, for each gap in TEXT, the chance of a cut and what decided it.

    A feature's number is what it adds, in nats, to cutting there rather than joining.
    """
    shared.limit_threads(threads)
    segmenter = shared.load_segmenter(model, **settings)
    gaps = segmenter.explain(text)
    rows = [["gap", "P(cut)", "", "decided by"]]
    for gap in gaps:
        pair = text[gap.offset - 1] + ("|" if gap.is_cut else " ") + text[gap.offset]
        chance = "-" if gap.chance is None else f"{gap.chance:.3f}"
        rows.append(
            [pair, chance, "cut" if gap.is_cut else "join", _reason(gap, None if show_all else _SHOWN_FEATURES)]
        )
    header, *lines = shared.format_table(rows, "<><")
    if sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
        lines = [click.style(line, fg=_colour(gap)) for line, gap in zip(lines, gaps, strict=True)]
    shared.show("\n".join([shared.printable(" ".join(segmenter.cut(text))), "", header, *lines]))


def _reason(gap: Gap, count: int | None) -> str:
    if gap.decided_by != "model":
        return f"{gap.decided_by}: {gap.span}"
    shown = [f"{name} {nats:+.2f}" for name, nats in gap.evidence[:count]]
    if count and gap.evidence[count:]:
        shown.append(f"others {sum(nats for _, nats in gap.evidence[count:]):+.2f}")
    return "  ".join(shown)


def _colour(gap: Gap) -> str | None:
    return "yellow" if gap.chance is not None and 0.1 < gap.chance < 0.9 else "green" if gap.is_cut else None
