"""`cws convert`."""

from itertools import batched

import click

from cws.cli import shared
from cws.corpus import WRITERS, read_corpus
from cws.corpus.peoples_daily import join_names, with_entities
from cws.corpus.sentence import Sentence
from cws.errors import InputError, OptionError
from cws.notices import notify
from cws.text.streams import Encoding, fault
lazy from cws.kinds.crfpp import import_crfpp

_BATCH = 500


@click.command("convert")
@click.argument("file", type=shared.PATH)
@click.option(
    "--format", type=click.Choice([*shared.CORPUS_FORMATS, "crfpp-model"]), help="FILE's format, if it cannot be told."
)
@click.option(
    "--to", type=click.Choice(list(WRITERS)), help="The format to write.  [default: text, or columns with --entities]"
)
@click.option("--whole-names", is_flag=True, help="Join surname and given name, in People's Daily.")
@click.option("--entities", is_flag=True, help="Add People's Daily's entities as a column of BIO labels.")
@shared.output_option
@shared.encoding_options
@shared.common_options
def command(
    file: str,
    format: str | None,
    to: str | None,
    whole_names: bool,
    entities: bool,
    output: str,
    encoding: str,
    errors: str,
    threads: int | None,
) -> None:
    """Convert a corpus to another format, or a CRF++ text model to a cws model."""
    codec = Encoding.named(encoding, errors)
    shared.protect(output, [file])
    if format == "crfpp-model":
        if output == "-" or to or whole_names or entities:
            raise OptionError(
                "a CRF++ model converts only to a model file; name it with -o, and leave out the other options"
            )
        model = import_crfpp(file, codec)
        model.archive.save(output)
        notify(f"imported {model.meta['training']['weights']:,} weights; use them with cws tag -m {output}")
        return

    to = to or ("columns" if entities else "text")
    if entities and to in ("text", "raw", "bmes"):
        raise OptionError(f"--to {to} has no place for the labels of --entities; choose columns, pd or conllu")

    def render(sentence: Sentence) -> str:
        if (whole_names or entities) and sentence.words:
            if not sentence.columns or (entities and sentence.compounds is None):
                raise fault(
                    file, sentence.line, "--whole-names and --entities need People's Daily tags; give the tagged corpus"
                )
            sentence = join_names(sentence) if whole_names else sentence
            sentence = with_entities(sentence) if entities else sentence
        try:
            return WRITERS[to](sentence)
        except InputError as error:
            raise fault(file, sentence.line, str(error)) from None

    sentences, is_empty = read_corpus(file, format, codec), True
    with shared.text_output(output, codec) as write:
        for batch in batched(sentences, _BATCH, strict=False):
            write("".join(map(render, batch)))
            is_empty = is_empty and not any(sentence.words for sentence in batch)
        if is_empty:
            raise InputError(f"{file}: the corpus is empty; give a file of sentences")
