"""`cws segment`."""

import json
import os
from collections.abc import Callable
from typing import Any

import click

from cws.cli import shared
from cws.errors import OptionError
from cws.notices import progress
from cws.pipeline.plan import Extras
from cws.pipeline.streaming import Layout, Stream, usable_cores
from cws.segmenter import Segmenter
from cws.text.streams import COMPRESSORS, Encoding, open_output, read_batches
lazy from cws.corpus import WRITERS
lazy from cws.corpus.sentence import Sentence


@click.command("segment")
@shared.files_argument
@shared.model_option
@shared.output_option
@click.option("-d", "--delimiter", type=shared.TEXT, help="Join words with this.  [default: a space]")
@shared.dictionary_options
@click.option(
    "--to", type=click.Choice(["text", "jsonl", "bmes", "conllu"]), help="The output format.  [default: text]"
)
@click.option("--search", is_flag=True, help="Put each word's known sub-words before it, for a search index.")
@click.option("--field", type=shared.TEXT, metavar="NAME", help="Read JSON Lines, and segment this field.")
@click.option("--column", type=shared.positive, metavar="N", help="Read TSV, and segment this column, from 1.")
@click.option("--stopwords", multiple=True, type=shared.PATH, metavar="FILE", help="Leave out these words. Repeatable.")
@click.option("--no-punct", is_flag=True, help="Leave out punctuation.")
@click.option("--confidence", is_flag=True, help="Add each word's probability. Implies --to jsonl.")
@click.option(
    "--nbest", type=shared.positive, metavar="N", help="Add the N likeliest segmentations. Implies --to jsonl."
)
@shared.decode_option
@shared.encoding_options
@shared.common_options
def command(
    files: tuple[str, ...], model: str | None, output: str, delimiter: str | None, to: str | None, search: bool,
    field: str | None, column: int | None, confidence: bool, nbest: int | None, encoding: str, errors: str,
    threads: int | None, **settings: Any,
) -> None:  # fmt: skip
    """Cut text into words: one line out for each line in. With no FILE, read standard input."""
    to = to or ("jsonl" if confidence or nbest else "text")
    formats_for = {
        "-d": (delimiter is not None, "text"), "--field": (field is not None, "text"), "--column": (column, "text"),
        "--search": (search, "text jsonl"), "--confidence": (confidence, "jsonl"), "--nbest": (nbest, "jsonl"),
    }  # fmt: skip
    for option, (is_given, formats) in formats_for.items():
        if is_given and to not in formats.split():
            raise OptionError(f"{option} has no meaning with {to} output; leave one of them out")
    if field is not None and column:
        raise OptionError("--field and --column read different formats; leave one of them out")
    if column and delimiter and set(delimiter) & set("\t\n"):
        raise OptionError("a tab or a newline in -d would break the row that --column keeps; choose another delimiter")

    shared.limit_threads(threads)
    segmenter = shared.load_segmenter(model, output, files, **settings)
    codec = Encoding.named(encoding, errors)
    reading = codec if field is None else Encoding(errors=errors, mend="save JSON as UTF-8, or use --errors replace")
    with open_output(output, codec if to != "jsonl" and field is None else Encoding()) as write:
        if nbest or to in ("bmes", "conllu"):
            render = _with_alternatives(segmenter, search, confidence, nbest) if nbest else _as_corpus(segmenter, to)
            for path in files or "-":
                for lines in read_batches(path, reading, verbatim=True):
                    write("".join(map(render, lines)).encode())
            return
        layout = Layout(
            Extras(search, confidence), to == "jsonl", " " if delimiter is None else delimiter, field, column
        )
        # A bar would garble words that are being written to the same terminal.
        with progress("segmenting", _total_size(files), "B", shown=output != "-" or not os.isatty(1)) as advance:
            stream = Stream(segmenter.plan, layout, threads or usable_cores(), write, advance)
            for path in files or "-":
                stream.segment(path, reading)


def _total_size(files: tuple[str, ...]) -> int | None:
    is_plain = all(os.path.isfile(path) and os.path.splitext(path)[1] not in COMPRESSORS for path in files)
    return sum(map(os.path.getsize, files)) if files and is_plain else None


def _as_corpus(segmenter: Segmenter, to: str) -> Callable[[str], str]:
    def render(line: str) -> str:
        if to == "bmes":
            return WRITERS[to](Sentence(segmenter.cut(line))) or "\n"
        tokens = segmenter.tokenize(line)
        spaces = [line[token.end : token.end + 1].isspace() and token is not tokens[-1] for token in tokens]
        return WRITERS[to](Sentence([token.text.replace("\t", " ") for token in tokens], spaces=spaces))

    return render


def _with_alternatives(segmenter: Segmenter, search: bool, confidence: bool, count: int) -> Callable[[str], str]:
    segmenter.plan.require_probabilities("--nbest")

    def render(line: str) -> str:
        tokens = segmenter.tokenize(line, search, confidence)
        record: dict[str, Any] = {"words": [token.text for token in tokens], "spans": [token[1:3] for token in tokens]}
        if confidence:
            record["confidence"] = [round(token.confidence or 0, 4) for token in tokens]
        record["nbest"] = [alternative._asdict() for alternative in segmenter.nbest(line, count)]
        return json.dumps(record, ensure_ascii=False) + "\n"

    return render
