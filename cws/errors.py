"""The exceptions that a user can cause. Each message is one line with the cause and the mend."""

import sys


class CwsError(Exception):
    """The base of every error that cws raises on purpose."""


class InputError(CwsError, ValueError):
    """A corpus, text, dictionary or template cannot be used."""


class SequenceError(InputError):
    """One of several sequences cannot be used. Whoever read them knows which line it came from."""

    def __init__(self, index: int, cause: str) -> None:
        super().__init__(index, cause)
        self.index, self.cause = index, cause

    def __str__(self) -> str:
        return f"sequence {self.index + 1}: {self.cause}"


class ModelError(CwsError, ValueError):
    """A model is missing, damaged, too new, or made for another task."""


class OptionError(CwsError, ValueError):
    """An option has a bad value, or no meaning for this model."""


class MissingExtraError(CwsError, ImportError):
    """A feature needs packages that the core does not install."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(feature, extra)

    def __str__(self) -> str:
        feature, extra = self.args
        pip = f"{sys.executable} -m pip"  # the pip on the path may belong to another environment
        return f'{feature} needs the {extra} extra; in your clone of cws, run: {pip} install ".[{extra}]"'
