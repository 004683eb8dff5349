"""Notices and progress bars. The library is silent; the command line turns them on."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

lazy from tqdm import tqdm

_enabled = False


def enable(enabled: bool) -> None:
    global _enabled
    _enabled = enabled


def notify(message: str) -> None:
    if _enabled:
        print(f"cws: {message}", file=sys.stderr)


def amount(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def notify_terminal(message: str) -> None:
    """Say something that only a person who is waiting cares about."""
    if _enabled and sys.stderr.isatty():
        notify(message)


@contextmanager
def progress(title: str, total: int | None, unit: str, shown: bool = True) -> Iterator[Callable[[int], object]]:
    """Yield a function that advances a bar, which appears on a terminal after a second."""
    if not (_enabled and shown and sys.stderr.isatty()):
        yield lambda _: None
        return
    with tqdm(desc=title, total=total, unit=unit, unit_scale=unit == "B", delay=1, leave=False) as bar:
        yield bar.update
