"""`cws eval`."""

import json
from typing import Any

import click

from cws.cli import shared
from cws.kinds import TASKS
from cws.scoring import compare
from cws.scoring.alignment import Pair
from cws.scoring.report import error_rows, html_page, score_rows
from cws.text.streams import display_name


@click.command("eval")
@click.argument("gold", type=shared.PATH)
@click.argument("preds", nargs=-1, type=shared.PATH, metavar="[PRED]...")
@shared.model_option
@click.option(
    "--vocab", type=shared.PATH, metavar="FILE", help="A word list or the training corpus, for the OOV figures."
)
@click.option("--task", type=click.Choice(TASKS), help="What is scored.  [default: the model's task, or seg]")
@click.option("--format", type=click.Choice(shared.CORPUS_FORMATS), help="The gold's format, if it cannot be told.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each PRED.")
@click.option("--errors-top", type=click.IntRange(min=0), default=0, metavar="N", help="List the N commonest errors.")
@click.option(
    "--html", type=shared.PATH, metavar="FILE", help="Also write a page with a chart and the sentences that differ."
)
@shared.encoding_options
@shared.common_options
def command(
    gold: str,
    preds: tuple[str, ...],
    model: str | None,
    vocab: str | None,
    as_json: bool,
    html: str | None,
    threads: int | None,
    **options: Any,
) -> None:
    """Score each PRED against GOLD. With no PRED, score the model on GOLD's own text."""
    if options["task"] in (None, "seg") and not (preds and vocab):
        model = shared.named_model(model)
    if html:
        shared.protect(html, [gold, *preds, model, vocab])
    shared.limit_threads(threads)
    differences: list[list[Pair]] = []
    results = compare(gold, preds or [None], vocab, model=model, differences=differences if html else None, **options)
    if html:
        with shared.text_output(html) as write:
            write(html_page(display_name(gold), results, differences))
    if as_json:
        shared.show("\n".join(json.dumps(result, ensure_ascii=False) for result in results))
        return
    vocabulary = results[0]["vocabulary"]
    lines = shared.format_table(score_rows(results), "<>")
    lines += [
        "",
        f"Vocabulary: {shared.printable(vocabulary)}"
        if vocabulary
        else "For the OOV figures, give --vocab FILE or -m MODEL.",
    ]
    for result in results:
        if result.get("errors"):
            lines += [
                "",
                f"Commonest errors of {shared.printable(result['name'])}",
                *shared.format_table(error_rows(result), "><"),
            ]
    shared.show("\n".join(lines))
