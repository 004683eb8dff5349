"""Fast, accurate Chinese word segmentation.

>>> import cws
>>> cws.cut("商品和服务")
['商品', '和', '服务']
"""

import importlib
from typing import TYPE_CHECKING, Any

from cws.errors import CwsError, InputError, MissingExtraError, ModelError, OptionError

if TYPE_CHECKING:
    from cws.api import cut, load
    from cws.markov import HMM
    from cws.scoring import Scores, compare, evaluate
    from cws.segmenter import Segmenter, Token
    from cws.tagger import Tagger
    from cws.training import train

__version__ = "0.1.0"
__all__ = [
    "HMM", "CwsError", "InputError", "MissingExtraError", "ModelError", "OptionError", "Scores", "Segmenter",
    "Tagger", "Token", "compare", "cut", "evaluate", "load", "train",
]  # fmt: skip

# Imported on first use, so that each command pays only for what it needs.
_HOMES = {
    "cut": "api", "load": "api", "HMM": "markov", "Scores": "scoring", "compare": "scoring", "evaluate": "scoring",
    "Segmenter": "segmenter", "Token": "segmenter", "Tagger": "tagger", "train": "training",
}  # fmt: skip

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'cws' has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(f"cws.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
