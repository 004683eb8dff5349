import os
from pathlib import Path

import click

from benchmarks.accuracy import models
from benchmarks.inputs import Inputs
from benchmarks.suites import SUITES

ALL = {**SUITES, "models": models}


@click.command()
@click.argument("suites", nargs=-1, type=click.Choice(list(ALL)))
@click.option(
    "--data",
    envvar="CWS_DATA",
    default="../shared/data",
    type=click.Path(exists=True, path_type=Path),
    help="The corpora; see corpora/README.md.  [default: $CWS_DATA]",
)
def main(suites, data):
    """Time cws against its peers, and print Markdown tables. Without SUITES, run all but bert and models."""
    os.environ["CWS_MODEL"] = "general"
    inputs = Inputs(data, Path("build/bench"))
    for name in suites or [name for name in SUITES if name != "bert"]:
        ALL[name](inputs)


main(prog_name="bin/bench")
