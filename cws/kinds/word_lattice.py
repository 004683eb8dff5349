"""What the kinds that search a lattice of words share: handing their choice to the chain."""

from abc import abstractmethod

from cws.chain.topology import B, E, M, S
from cws.jit import Array, Call, allocate, kernel
from cws.kinds.scorers import CharacterScorer
from cws.model import Model
from cws.run import FIRST, SIZE, Run, Stage
from cws.text.marks import FREE

# What each other tag costs, at 256 to a nat. It sets how readily a user's entry overrules the choice.
_DISSENT = 1024


@kernel
def is_joined(mark: int) -> bool:
    return (mark != FREE) & (mark & 1 == 0)


@kernel
def _spell(cuts: Array, state: Array, scores: Array) -> None:
    cuts[state[SIZE]] = 1
    for at in range(state[FIRST], state[SIZE]):
        tag = (S if cuts[at + 1] else B) if cuts[at] else (E if cuts[at + 1] else M)
        for other in range(4):
            scores[at, other] = 0 if other == tag else -_DISSENT


class WordLatticeScorer(CharacterScorer):
    probabilistic = False

    def __init__(self, model: Model) -> None:
        self.lexicon = model.lexicon()

    @abstractmethod
    def search(self, run: Run, cuts: Array) -> Call:
        """Return the stage that sets `cuts` to whether each position starts a word."""

    def stages(self, run: Run) -> list[Stage]:
        cuts = allocate("B", len(run.marks))
        return [self.search(run, cuts), Call(_spell, cuts, run.state, run.scores)]
