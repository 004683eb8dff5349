"""`cws.load` and `cws.cut`."""

import re
from collections.abc import Iterable
from typing import Any, Literal, overload

from cws.errors import OptionError
from cws.files import StrPath
from cws.model import DEFAULT_MODEL, Model
from cws.pipeline.plan import Options
from cws.segmenter import Segmenter
from cws.text.wordlists import WordSource, read_user_dictionary, read_words
lazy from cws.tagger import Tagger

Patterns = str | re.Pattern[str] | Iterable[str | re.Pattern[str]]


@overload
def load(model: Literal["pos"]) -> Tagger: ...  # type: ignore[overload-overlap]
@overload
def load(
    model: StrPath | Model = ...,
    *,
    user_dict: WordSource | None = ...,
    force_dict: WordSource | None = ...,
    keep: Patterns = ...,
    stopwords: WordSource | None = ...,
    no_rules: bool = ...,
    no_punct: bool = ...,
    decode: str = ...,
) -> Segmenter: ...
def load(
    model: StrPath | Model = DEFAULT_MODEL,
    *,
    user_dict: WordSource | None = None,
    force_dict: WordSource | None = None,
    keep: Patterns = (),
    stopwords: WordSource | None = None,
    no_rules: bool = False,
    no_punct: bool = False,
    decode: str = "viterbi",
) -> Any:
    """Open a bundled model by name, or any model by path, as a `Segmenter` or a `Tagger`.

    The keywords are the options of `cws segment`. `user_dict`, `force_dict` and `stopwords` each
    take a path, or an iterable of entries (strings, written as lines of a dictionary) and
    `pathlib.Path` objects. `keep` takes one regular expression or several.

    Raises `ModelError` for a missing or damaged model, `InputError` for a bad dictionary, and
    `OptionError` for an option that has no meaning for the model.
    """
    opened = Model.open(model)
    if opened.task != "seg":
        if any((user_dict, force_dict, keep, stopwords, no_rules, no_punct)):
            raise OptionError(
                f"{opened.name} is a tagger, so dictionaries and rules have no meaning for it; leave them out"
            )
        return Tagger(opened, decode)
    try:
        patterns = tuple(re.compile(one) for one in ([keep] if isinstance(keep, str | re.Pattern) else keep))
    except (re.error, OverflowError) as error:
        raise OptionError(f"--keep is not a regular expression ({error}); mend it") from None
    entries = None if user_dict is None else read_user_dictionary(user_dict)
    forced, stopped = (() if words is None else read_words(words) for words in (force_dict, stopwords))
    return Segmenter(opened, Options(False if no_rules else None, entries, forced, patterns, stopped, no_punct, decode))


_default: Segmenter | None = None


def cut(text: str, search: bool = False) -> list[str]:
    """Return the words of a text, by the bundled default model."""
    global _default
    if _default is None:  # a cached function would add a tenth to a short call
        _default = load()
    return _default.cut(text, search)
