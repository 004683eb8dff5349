"""Fast, accurate Chinese word segmentation.

>>> import cws
>>> cws.cut("商品和服务")
['商品', '和', '服务']
"""

from cws.errors import CwsError, InputError, MissingExtraError, ModelError, OptionError
lazy from cws.api import cut, load
lazy from cws.markov import HMM
lazy from cws.scoring import Scores, compare, evaluate
lazy from cws.segmenter import Segmenter, Token
lazy from cws.tagger import Tagger
lazy from cws.training import train

__version__ = "0.1.0"
__all__ = [
    "HMM", "CwsError", "InputError", "MissingExtraError", "ModelError", "OptionError", "Scores", "Segmenter",
    "Tagger", "Token", "compare", "cut", "evaluate", "load", "train",
]  # fmt: skip
