"""`cws tag`."""

import os

import click

from cws.cli import shared
from cws.corpus import WRITERS
from cws.corpus.sentence import Sentence
from cws.corpus.tokens import read_tokens
from cws.errors import OptionError
from cws.model import Model
from cws.tagger import Analysis, Tagger
from cws.text.streams import Encoding


@click.command("tag")
@shared.files_argument
@click.option(
    "-m",
    "--model",
    type=shared.PATH,
    metavar="NAME_OR_PATH",
    help="A tagger, or an HMM in JSON.  [default: $CWS_MODEL if it is a tagger, or pos]",
)
@click.option(
    "--format", type=click.Choice(["text", "pd", "conllu", "columns"]), help="The input format, if it cannot be told."
)
@click.option(
    "-v",
    "detail",
    type=click.IntRange(0, 2),
    default=0,
    metavar="1|2",
    help="Add the label's marginal, or every label's, as crf_test does.",
)
@click.option(
    "-n", "--nbest", type=shared.positive, metavar="N", help="Print the N likeliest labellings, as crf_test does."
)
@shared.decode_option
@shared.output_option
@shared.encoding_options
@shared.common_options
def command(
    files: tuple[str, ...], model: str | None, format: str | None, detail: int, nbest: int | None, decode: str,
    output: str, encoding: str, errors: str, threads: int | None,
) -> None:  # fmt: skip
    """Label tokens. Segmented text comes out as word/tag, and columns with one column more."""
    if decode == "posterior" and (detail or nbest):
        raise OptionError("-v and --nbest describe the likeliest paths; leave out --decode posterior")
    if model is None:
        from_environment = os.environ.get("CWS_MODEL")
        model = (from_environment and Model.open(from_environment).task != "seg" and shared.named_model(None)) or "pos"
    shared.protect(output, [model, *(files or "-")])
    shared.limit_threads(threads)
    tagger, codec = Tagger(Model.open(model), decode), Encoding.named(encoding, errors)
    with shared.text_output(output, codec) as write:
        for path in files or "-":
            for found, sentences in read_tokens(
                path, format, codec, labelled=tagger.columns > 1, task=tagger.model.task
            ):
                with shared.locating(path, [sentence.line for sentence in sentences]):
                    if detail or nbest:
                        analyses = zip(sentences, tagger.analyse_many(sentences, nbest or 1), strict=True)
                        write(
                            "".join(
                                _crf_test_layout(tagger, *pair, detail, bool(nbest))
                                for pair in analyses
                                if pair[0].words
                            )
                        )
                    else:
                        write(
                            "".join(
                                _plain(*pair, found) for pair in zip(sentences, tagger.tag_many(sentences), strict=True)
                            )
                        )


def _plain(sentence: Sentence, tags: list[str], format: str) -> str:
    if format in ("text", "pd"):
        return " ".join(map("/".join, zip(sentence.words, tags, strict=True))) + "\n"
    return WRITERS[format](sentence._replace(columns=[*sentence.columns, tags]))


def _crf_test_layout(tagger: Tagger, sentence: Sentence, analysis: Analysis, detail: int, ranked: bool) -> str:
    marginals = [dict(zip(tagger.tags, row, strict=True)) for row in analysis.marginals.tolist()] if detail else []
    every_tag = [[f"{tag}/{row[tag]:f}" for row in marginals] for tag in tagger.tags] if detail == 2 else []
    blocks = []
    for rank, (tags, probability) in enumerate(analysis.paths):
        labels = [f"{tag}/{row[tag]:f}" for tag, row in zip(tags, marginals, strict=True)] if detail else tags
        blocks.append(f"# {rank} {probability:f}\n" if ranked else f"# {probability:f}\n")
        blocks.append(WRITERS["columns"](sentence._replace(columns=[*sentence.columns, labels, *every_tag])))
    return "".join(blocks)
