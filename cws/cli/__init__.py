"""The command line: a thin layer on the Python API, with one module for each command."""

import errno
import gc
import importlib
import signal
import sys
from typing import Any

import click

from cws import __version__, notices
from cws.errors import CwsError, OptionError

COMMANDS = {
    "segment": "Cut text into words.",
    "train": "Learn a model from a corpus.",
    "eval": "Score predictions, or a model, against gold.",
    "tag": "Label tokens: parts of speech, entities, any columns.",
    "explain": "Show why each cut was or was not made.",
    "words": "List the words that the model has never seen.",
    "convert": "Convert a corpus, or import a CRF++ model.",
    "info": "Describe a model, or list the bundled ones.",
    "hmm": "Work with general hidden Markov models.",
}
_MENDS = {
    errno.ENOENT: "check the path",
    errno.EACCES: "check its permissions, or choose another path",
    errno.EISDIR: "name a file",
    errno.ENOSPC: "free some space, or write elsewhere",
}


class _Commands(click.Group):
    """Imports a command only when it runs, and turns what users can cause into one line."""

    def list_commands(self, context: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, context: click.Context, name: str) -> Any:
        return importlib.import_module(f"{__name__}.{name}").command if name in COMMANDS else None

    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except KeyboardInterrupt:
            context.exit(130)
        except BrokenPipeError:
            context.exit(0)
        except click.UsageError as error:
            if error.format_message().startswith("Usage:"):  # a group without a subcommand shows its help
                raise
            message = f"{error.format_message()} See {error.ctx.command_path if error.ctx else 'cws'} --help."
            status = 2
        except CwsError as error:
            message, status = str(error), 2 if isinstance(error, OptionError) else 1
        except MemoryError:
            message, status = "out of memory; free some, or split the input", 1
        except OSError as error:
            mend = _MENDS.get(error.errno or 0, "mend that and try again")
            message, status = f"{error.filename or 'output'}: {(error.strerror or str(error)).lower()}; {mend}", 1
        click.echo(f"cws: error: {' '.join(message.splitlines())}", err=True)
        return context.exit(status)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="cws", message="%(prog)s %(version)s")
@click.option("-q", "--quiet", is_flag=True, help="Silence notices and progress bars.")
def main(quiet: bool) -> None:
    """Chinese word segmentation: train, segment and evaluate."""
    notices.enable(not quiet)


def run() -> None:
    """The console script."""
    # Raising lets a half-written -o file be removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(encoding="utf-8", errors="backslashreplace")
    # Commands make many objects and almost no cycles, so looking for them is mostly wasted time.
    gc.set_threshold(200_000)
    try:
        main(prog_name="cws")
    finally:
        gc.freeze()
