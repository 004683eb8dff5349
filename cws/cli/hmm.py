"""`cws hmm`."""

import math

import click

from cws.cli import shared
from cws.corpus.sentence import Sentence
from cws.corpus.tokens import read_tokens
from cws.errors import InputError, OptionError
from cws.markov import HMM
from cws.notices import amount, notify
from cws.text.streams import Encoding, display_name

_MODEL_HELP = "An HMM in JSON, or a trained hmm1 or hmm2 --textbook model."
_model_option = click.option("-m", "--model", type=shared.PATH, metavar="PATH", help=_MODEL_HELP)
_seed_option = click.option("--seed", type=click.IntRange(min=0), default=0, help="[default: 0]")


@click.group("hmm")
def command() -> None:
    """Work with hidden Markov models that have any states and symbols. Decode with cws tag."""


def _load(model: str | None, output: str, files: tuple[str, ...] = ()) -> HMM:
    if not (model := shared.named_model(model)):
        raise OptionError("name the HMM with -m")
    shared.protect(output, [model, *files])
    return HMM.load(model)


def _probability(log: float) -> str:
    """Write a probability that may be too small for a float."""
    if log > -700 or log == -math.inf:
        return f"{math.exp(log):.6g}"
    exponent, rest = divmod(log / math.log(10), 1)
    return f"{10**rest:.6g}e{exponent:.0f}"


@command.command()
@shared.files_argument
@_model_option
@click.option("--best", is_flag=True, help="Print the best path's probability instead, then its states.")
@click.option("--log", is_flag=True, help="Print natural logarithms.")
@shared.output_option
@shared.encoding_options
@shared.common_options
def likelihood(
    files: tuple[str, ...],
    model: str | None,
    best: bool,
    log: bool,
    output: str,
    encoding: str,
    errors: str,
    threads: int | None,
) -> None:
    """Print the probability of each line's symbols, summed over all paths."""
    hmm = _load(model, output, files or ("-",))
    codec = Encoding.named(encoding, errors)
    spell = "{:.6f}".format if log else _probability
    with shared.text_output(output, codec) as write:
        for path in files or "-":
            for _, sentences in read_tokens(path, "text" if hmm.reads_characters else None, codec, labelled=True):
                if not best:
                    with shared.locating(path, [sentence.line for sentence in sentences]):
                        write(
                            "".join(
                                f"{spell(value)}\n"
                                for value in hmm.log_likelihoods(sentence.words for sentence in sentences)
                            )
                        )
                for sentence in sentences if best else ():
                    with shared.locating(path, [sentence.line]):
                        states, value = hmm.decode(sentence.words, log=True)
                    write(f"{spell(value)}\t{' '.join(states)}\n")


@command.command()
@_model_option
@click.option("--length", type=shared.positive, default=10, metavar="N", help="Symbols in a sequence.  [default: 10]")
@click.option(
    "-n", "--count", type=shared.positive, default=1, metavar="N", help="Sequences to generate.  [default: 1]"
)
@click.option("--unlabelled", is_flag=True, help="Print the symbols without their states.")
@_seed_option
@shared.output_option
@shared.common_options
def sample(
    model: str | None, length: int, count: int, unlabelled: bool, seed: int, output: str, threads: int | None
) -> None:
    """Generate sequences, one on each line, as symbol/state."""
    sequences = _load(model, output).sample(length, count, seed)
    with shared.text_output(output) as write:
        write(
            "".join(" ".join(pair[0] if unlabelled else "/".join(pair) for pair in pairs) + "\n" for pairs in sequences)
        )


@command.command()
@click.argument("file", type=shared.PATH, default="-")
@click.option("-m", "--model", type=shared.PATH, metavar="PATH", help=f"Where Baum-Welch starts. {_MODEL_HELP}")
@click.option("--states", type=shared.positive, metavar="N", help="Start Baum-Welch at random, with N states.")
@click.option("--order", type=click.IntRange(1, 2), metavar="1|2", help="[default: that of -m, or 1]")
@click.option(
    "--iterations", type=shared.positive, default=100, metavar="N", help="The most Baum-Welch steps.  [default: 100]"
)
@click.option("--format", type=click.Choice(["text", "pd", "columns"]), help="The input format, if it cannot be told.")
@_seed_option
@shared.output_option
@shared.encoding_options
@shared.common_options
def fit(
    file: str, model: str | None, states: int | None, order: int | None, iterations: int, format: str | None, seed: int,
    output: str, encoding: str, errors: str, threads: int | None,
) -> None:  # fmt: skip
    """Learn an HMM and print it as JSON: by counting from symbol/state sequences, else by Baum-Welch."""
    shared.protect(output, [file, model])
    start = HMM.load(model) if model else None
    if start and (states or order not in (None, start.order)):
        raise OptionError("-m fixes the states and the order; leave out --states and --order")
    batches = read_tokens(file, format, Encoding.named(encoding, errors), labelled=True)
    sentences: list[Sentence] = [sentence for _, batch in batches for sentence in batch if sentence.words]
    if not sentences:
        raise InputError(f"{display_name(file)}: there are no sequences; give one on each line")
    if all(sentence.columns for sentence in sentences) and not states:
        pairs = (list(zip(sentence.words, sentence.columns[-1], strict=True)) for sentence in sentences)
        hmm = HMM.count(pairs, order or (start.order if start else 1))
        notify(f"counted {amount(len(sentences), 'labelled sequence')}")
    elif start or states:
        sequences, history = [sentence.words for sentence in sentences], list[float]()
        start = start or HMM.random(
            states or 0, (symbol for sequence in sequences for symbol in sequence), order or 1, seed
        )
        with shared.locating(file, [sentence.line for sentence in sentences]):
            hmm = start.fit(sequences, iterations, report=history.append)
        steps = amount(len(history), "step")
        notify(f"Baum-Welch took the log likelihood from {history[0]:.4f} to {history[-1]:.4f} in {steps}")
    else:
        raise OptionError(f"{display_name(file)} has no states to count; give Baum-Welch a start with -m or --states")
    with shared.text_output(output) as write:
        write(hmm.to_json())
