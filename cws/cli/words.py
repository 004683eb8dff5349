"""`cws words`."""

import click

from cws.cli import shared
from cws.text.streams import Encoding, read_lines


@click.command("words")
@shared.files_argument
@shared.model_option
@click.option("--min-count", type=shared.positive, default=2, metavar="N", help="Leave out rarer words.  [default: 2]")
@shared.output_option
@shared.encoding_options
@shared.common_options
def command(
    files: tuple[str, ...],
    model: str | None,
    min_count: int,
    output: str,
    encoding: str,
    errors: str,
    threads: int | None,
) -> None:
    """List the words in raw text that the model has never seen, likeliest first, as a dictionary for -u."""
    shared.limit_threads(threads)
    segmenter, codec = shared.load_segmenter(model, output, files), Encoding.named(encoding, errors)
    found = segmenter.new_words((line for path in files or "-" for line in read_lines(path, codec)), min_count)
    with shared.text_output(output) as write:
        write("".join(f"{word.text} {word.occurrences}\n" for word in found))
