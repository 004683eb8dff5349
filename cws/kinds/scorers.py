"""What a kind of model provides when it runs."""

from abc import ABC, abstractmethod
from array import array

from cws.chain.topology import BMES, Chain
from cws.jit import Array
from cws.run import Run, Stage
lazy from cws.corpus.table import TokenTable

IMPOSSIBLE = -1e9  # log 0, kept finite so that sums stay comparable


class CharacterScorer(ABC):
    """Fills in `Run.scores`. It is made from a `Model`, and checks all that its kernels will trust."""

    chain: Chain = BMES
    transitions: Array = array("i", [0] * 8)
    steps: float = 256.0  # integer scores to a nat
    pads: int = 2  # enough that no line's scores depend on its neighbours
    run_length: int = 2048
    probabilistic: bool = True  # if not, it searches under the marks itself, and again when they change
    threaded: bool = True

    @abstractmethod
    def stages(self, run: Run) -> list[Stage]: ...

    def contributions(self, run: Run, position: int) -> list[tuple[str, list[int]]]:
        """Return named parts of a position's scores, which add up to them."""
        return [("model", [run.scores[position, lane] for lane in range(self.chain.width)])]


class TokenScorer(ABC):
    """Scores the tags of tokens. It is made from a `Model`."""

    chain: Chain
    transitions: Array

    @abstractmethod
    def scores(self, table: TokenTable) -> Array:
        """Return [token, width] scores, in the type of `transitions`."""
