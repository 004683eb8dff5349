"""`cws train`."""

import contextlib
import os
import shutil
import time
from pathlib import Path
from typing import Any

import click

import cws
from cws.cli import shared
from cws.errors import OptionError
from cws.files import replacing
from cws.kinds import KINDS, TASKS
from cws.notices import amount, notify
lazy from cws.model import Model


@click.command("train")
@click.argument("corpus", nargs=-1, required=True, type=shared.PATH)
@click.option("--model", "-m", type=click.Choice(list(KINDS)), help="The kind of model.  [default: crf]")
@click.option("-o", "--output", type=shared.PATH, metavar="FILE", help="Where to save it.  [default: ./model.cws]")
@click.option("--task", type=click.Choice(TASKS), help="What to learn.  [default: seg]")
@click.option("--format", type=click.Choice(shared.CORPUS_FORMATS), help="The corpus format, if it cannot be told.")
@click.option("--dev", type=shared.PATH, metavar="FILE", help="Stop when the score on this corpus stops rising.")
@click.option(
    "--lexicon", multiple=True, type=shared.PATH, metavar="FILE", help="A word list to learn with. Repeatable."
)
@click.option(
    "--model-labelled",
    multiple=True,
    type=shared.PATH,
    metavar="FILE",
    help="Learn from a model's output too, but not its words. Repeatable.",
)
@click.option("--template", type=shared.PATH, metavar="FILE", help="Features, in CRF++ syntax.")
@click.option("--init", type=shared.PATH, metavar="MODEL", help="Adapt this model instead of starting afresh.")
@click.option("--optimizer", type=click.Choice(["online", "lbfgs"]), help="[default: online]")
@click.option("-c", "cost", type=float, metavar="C", help="For lbfgs: higher fits more closely.  [default: 1]")
@click.option("-f", "min_count", type=int, metavar="N", help="Keep features seen at least N times.")
@click.option("--passes", type=int, metavar="N", help="The most passes over the corpus.")
@click.option("--max-size", type=float, metavar="MB", help="Prune the model to this size.")
@click.option(
    "--direction", type=click.Choice(["forward", "backward", "both"]), help="For maxmatch.  [default: forward]"
)
@click.option("--encoder", metavar="NAME_OR_FOLDER", help="For bert-crf.  [default: google-bert/bert-base-chinese]")
@click.option("--textbook", is_flag=True, help="Train the classic form: no folding, and no rules.")
@click.option("--terms", type=shared.TEXT, help="The data's credit and terms, for cws info.")
@click.option("--seed", type=int, default=0, help="The same seed gives the same model.  [default: 0]")
@shared.encoding_options
@shared.common_options
def command(
    corpus: tuple[str, ...],
    output: str | None,
    lexicon: tuple[str, ...],
    model_labelled: tuple[str, ...],
    threads: int | None,
    **options: Any,
) -> None:
    """Learn a model from segmented or tagged corpora."""
    if output is None and (options["init"] or options["task"] not in (None, "seg")):
        raise OptionError(
            f"{'--init' if options['init'] else 'a tagger'} has no default file name; name the new model with -o"
        )
    if output == "-":
        raise OptionError("a model is a file; name one with -o")
    output = output or shared.LOCAL_MODEL
    inputs = [*corpus, *lexicon, *model_labelled, options["dev"], options["template"], options["init"]]
    shared.protect(output, inputs)
    backup = (
        f"{output}.bak"
        if os.path.isfile(output) and os.path.abspath(output) == os.path.abspath(shared.LOCAL_MODEL)
        else None
    )
    if backup:
        shared.protect(backup, inputs)
    kind = options["model"] or (options["init"] and Model.open(options["init"]).kind)
    checkpoint = f"{output}.checkpoint" if kind == "bert-crf" else None

    shared.limit_threads(threads)
    started = time.perf_counter()
    trained = cws.train(
        corpus,
        lexicon=list(map(Path, lexicon)) or None,
        model_labelled=model_labelled or None,
        checkpoint=checkpoint,
        **options,
    )
    if backup:
        with open(output, "rb") as old, replacing(backup) as copy:
            shutil.copyfileobj(old, copy)
        shutil.copymode(output, backup)
        notify(f"kept the previous model as {backup}")
    trained.save(output)
    if checkpoint:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(checkpoint)
    notify(f"{_summary(trained.info())}; saved {output} in {time.perf_counter() - started:.1f} s")


def _summary(info: dict[str, Any]) -> str:
    corpus, facts = info["corpus"], info["training"]
    parts = [
        f"trained {info['kind']} on {amount(corpus['sentences'], 'sentence')}",
        f"{amount(corpus['words'], 'word')} ({corpus['vocabulary']:,} distinct)",
    ]
    parts += [amount(info["features"], "feature")] if info["features"] else []
    parts += [amount(facts["weights"], "weight")] if "weights" in facts else []
    parts += [amount(facts["passes"], "pass", "passes")] if "passes" in facts else []
    parts += [f"objective {facts['objective']:.3f}"] if "objective" in facts else []
    parts += [f"dev score {facts['dev_score']:.2%}"] if "dev_score" in facts else []
    return ", ".join([*parts, f"{info['bytes'] / 1e6:.1f} MB"])
