"""Options and habits that several commands share."""

import os
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from cws import notices
from cws.errors import InputError, SequenceError
from cws.text.streams import Encoding, fault, open_output
lazy from cws.api import load
lazy from cws.model import DEFAULT_MODEL, Model

LOCAL_MODEL = "model.cws"
CORPUS_FORMATS = ("text", "pd", "conllu", "bmes", "columns")
PATH = click.Path(allow_dash=True, readable=False)  # the commands report a bad path as bad input


def positive(value: Any) -> int:
    """A count. As a function, it keeps out of --help a bound that only guards against overflow."""
    return int(click.IntRange(1, 10**9).convert(value, None, None))


class _Text(click.types.StringParamType):
    """An argument that is text, and so UTF-8 whatever the locale."""

    def convert(self, value: Any, parameter: Any, context: Any) -> str:
        try:
            return str(value).encode("utf-8", "surrogateescape").decode()
        except UnicodeError:
            self.fail("it is not UTF-8.", parameter, context)


TEXT = _Text()


def options(*decorators: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def apply(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def _silence(context: click.Context, parameter: click.Parameter, quiet: bool) -> None:
    if quiet:
        notices.enable(False)


common_options = options(
    click.option(
        "-j", "--threads", type=positive, metavar="N", help="Use at most N threads.  [default: the usable cores]"
    ),
    click.option(
        "-q", "--quiet", is_flag=True, expose_value=False, callback=_silence, help="Silence notices and progress bars."
    ),
)
encoding_options = options(
    click.option(
        "--encoding",
        default="utf-8",
        metavar="CODEC",
        help="Encoding of corpora and text, such as gb18030.  [default: utf-8]",
    ),
    click.option(
        "--errors",
        type=click.Choice(["strict", "replace"]),
        default="strict",
        help="Whether broken bytes stop the command.",
    ),
)
model_option = click.option(
    "-m",
    "--model",
    type=PATH,
    metavar="NAME_OR_PATH",
    help="The model.  [default: $CWS_MODEL, ./model.cws, or general]",
)
output_option = click.option(
    "-o", "--output", type=PATH, default="-", metavar="FILE", help="Write here, whole or not at all."
)
files_argument = click.argument("files", nargs=-1, type=PATH, metavar="[FILE]...")
decode_option = click.option(
    "--decode",
    type=click.Choice(["viterbi", "posterior"]),
    default="viterbi",
    help="The likeliest path, or the one with most tags right on average.",
)
dictionary_options = options(
    click.option(
        "-u",
        "--user-dict",
        multiple=True,
        type=PATH,
        metavar="FILE",
        help="Words to prefer, in jieba's format. Repeatable.",
    ),
    click.option("--force-dict", multiple=True, type=PATH, metavar="FILE", help="Words that always win. Repeatable."),
    click.option(
        "--keep", multiple=True, type=TEXT, metavar="REGEX", help="Never cut a match, except at whitespace. Repeatable."
    ),
    click.option("--no-rules", is_flag=True, help="Drop the rules for numbers, URLs, emoji and so on."),
)


def named_model(given: str | None) -> str | None:
    """Return -m, else $CWS_MODEL, else ./model.cws, else None."""
    if given is not None:
        return given
    if from_environment := os.environ.get("CWS_MODEL"):
        notices.notify(f"using the model {from_environment}, from $CWS_MODEL")
        return from_environment
    if os.path.isfile(LOCAL_MODEL):
        notices.notify(f"using the model ./{LOCAL_MODEL}")
        return LOCAL_MODEL
    return None


def load_segmenter(model: str | None, output: str = "-", files: Sequence[str] = (), **settings: Any) -> Any:
    """Load the model with `segment`'s options, after checking that the output spares every input."""
    model = named_model(model) or DEFAULT_MODEL
    lists = {name: settings.pop(name, ()) for name in ("user_dict", "force_dict", "stopwords")}
    protect(output, [model, *(files or "-"), *(path for paths in lists.values() for path in paths)])
    opened = Model.open(model)
    opened.require_segmenter()
    settings |= {name: list(map(Path, paths)) for name, paths in lists.items() if paths}
    return load(opened, **settings)


def protect(output: str, inputs: Iterable[str | None]) -> None:
    """Refuse an output that is one of the inputs, under any name, or that could not be written."""

    def identity(path: str, stream: int) -> object:
        try:
            return (
                os.stat(stream if path == "-" else path)[1:3]
                if os.path.isfile(stream if path == "-" else path)
                else None
            )
        except OSError:
            return None

    target = identity(output, 1)
    if target and any(identity(path, 0) == target for path in inputs if path):
        raise InputError(f"{'standard output' if output == '-' else output} is also an input; write to another file")
    if output != "-" and (os.path.isdir(output) or not os.path.isdir(os.path.dirname(output) or ".")):
        raise InputError(f"{output}: cannot write a file there; name a file in a folder that exists")


def limit_threads(threads: int | None) -> None:
    """Libraries that start threads of their own read this when they are imported."""
    if threads:
        os.environ["OMP_NUM_THREADS"] = str(threads)


@contextmanager
def text_output(path: str, encoding: Encoding | None = None) -> Iterator[Callable[[str], None]]:
    with open_output(path, encoding or Encoding()) as write:
        yield lambda text: write(text.encode("utf-8", "backslashreplace"))


def show(text: str) -> None:
    with text_output("-") as write:
        write(text + "\n")


@contextmanager
def locating(path: str, lines: Sequence[int]) -> Iterator[None]:
    """Turn a fault in one of several sequences into a fault at its line."""
    try:
        yield
    except SequenceError as error:
        raise fault(path, lines[error.index], error.cause) from None


def printable(text: str) -> str:
    """Spell out control characters, which a terminal would obey."""
    return "".join(c if c.isprintable() or c in "\u200d\u3000" else ascii(c)[1:-1] for c in text)


def display_width(text: str) -> int:
    return sum(
        0 if unicodedata.category(c) in ("Mn", "Me", "Cf") else 1 + (unicodedata.east_asian_width(c) in "WF")
        for c in text
    )


def format_table(rows: Sequence[Sequence[str]], align: str) -> list[str]:
    """Line up columns. `align` has < or > for each, and its last stands for the rest."""
    cells = [list(map(printable, row)) for row in rows]
    widths = [max(map(display_width, column)) for column in zip(*cells, strict=True)]
    lines = []
    for row in cells:
        gaps = (" " * (width - display_width(cell)) for cell, width in zip(row, widths, strict=True))
        sides = align.ljust(len(row), align[-1])
        lines.append(
            "  ".join(
                cell + gap if side == "<" else gap + cell for cell, gap, side in zip(row, gaps, sides, strict=True)
            ).rstrip()
        )
    return lines
