"""Looking inside the segmentation of one line: its alternatives, and the reasons for each cut."""

from typing import NamedTuple

import numpy as np

from cws.chain.sequence import Inference
from cws.chain.topology import BMES, B, E, Lattice, M, S
from cws.errors import OptionError
from cws.jit import Array
from cws.pipeline.decoding import BANNED
from cws.pipeline.dictionary import FORBIDDEN, entry_flags, folding_table
from cws.pipeline.strings import StringWorkspace
from cws.run import FIRST, SIZE
from cws.text import marks

_TAGS_BY_CUTS = np.array([[M, E], [B, S]])  # [cut before, cut after]


class Alternative(NamedTuple):
    words: list[str]
    probability: float


class Gap(NamedTuple):
    """The gap before `text[offset]`."""

    offset: int
    is_cut: bool
    chance: float | None  # of a cut; None for a model without probabilities
    decided_by: str  # "model", "rule", "user entry" and so on
    span: str  # what the rule or the entry covers
    # What each feature adds to the score for cutting here rather than joining, in nats, with
    # every other gap as decided. Strongest first.
    evidence: list[tuple[str, float]]


def _infer(workspace: StringWorkspace, text: str) -> tuple[Inference, slice]:
    """Segment the text as one line. Return its lattice, and where in that the text lies."""
    workspace.spans(text.replace("\n", " "))
    plan, lattice, state = workspace.stages.plan, workspace.stages.lattice, workspace.stages.run.state
    # The outermost pads have a choice of state, which would repeat each path; a mark of their own removes it.
    gap_marks, penalties = np.array(lattice.marks[: state[SIZE]]), np.array(lattice.penalties)
    gap_marks[[0, -1]] = len(penalties) - 1
    penalties[-1, :-1], penalties[-1, -1] = BANNED, 0  # the last state is S, after S
    used = Lattice(np.asarray(lattice.scores)[: state[SIZE]], lattice.transitions, gap_marks, penalties)
    return Inference(plan.scorer.chain, used, plan.unit), slice(state[FIRST], state[FIRST] + len(text))


def alternatives(workspace: StringWorkspace, text: str, count: int) -> list[Alternative]:
    plan = workspace.stages.plan
    if plan.stopwords or plan.options.no_punct:
        raise OptionError("--nbest lists whole segmentations; leave out --stopwords and --no-punct")
    inference, where = _infer(workspace, text)
    found: list[Alternative] = []
    for tags, probability in inference.best_paths(count):
        ends = (np.flatnonzero(tags[where] >= E) + 1).tolist()
        spans = [span for span in zip([0, *ends], ends, strict=False) if not text[span[0]].isspace()]
        if not (plan.has_forbidden and found and _has_forbidden(workspace, spans)):
            found.append(Alternative([text[start:end] for start, end in spans], probability))
    return found


def _has_forbidden(workspace: StringWorkspace, spans: list[tuple[int, int]]) -> bool:
    plan, run = workspace.stages.plan, workspace.stages.run
    codes = run.codes[run.state[FIRST] :]
    return any(
        end > start + 1 and entry_flags(plan.entries, folding_table(), codes, start, end) & FORBIDDEN
        for start, end in spans
    )


def explain(workspace: StringWorkspace, text: str) -> list[Gap]:
    inference, where = _infer(workspace, text)
    scorer, run, unit = workspace.stages.plan.scorer, workspace.stages.run, inference.unit
    cuts = np.append(np.isin(np.asarray(run.path)[: inference.length], (B, S)), True).astype(int)
    chances = inference.tag_marginals()[:, [B, S]].sum(axis=1) if scorer.probabilistic else None
    parts = {at: scorer.contributions(run, at) for at in range(where.start, where.stop + scorer.chain.order)}
    gaps = []
    for gap in range(where.start + 1, where.stop):
        evidence: dict[str, float] = {}
        for is_cut, sign in ((1, unit), (0, -unit)):
            first = max(gap - 3, 0)
            nearby = cuts[first : gap + 4].copy()
            nearby[gap - first] = is_cut
            for at, arc in enumerate(_arcs(nearby, scorer.chain.order), first):
                if gap - 1 <= at <= gap + scorer.chain.order:
                    evidence["transitions"] = evidence.get("transitions", 0) + sign * scorer.transitions[arc]
                    for name, scores in parts.get(at, ()):
                        evidence[name] = evidence.get(name, 0) + sign * scores[arc % scorer.chain.width]
        mark, offset = run.marks[gap], gap - where.start
        chance = None if chances is None else min(float(chances[gap]), 1.0)
        span = _covered(text, run.marks[where.start :], offset)
        ranked = sorted((part for part in evidence.items() if abs(part[1]) > 1e-9), key=lambda part: -abs(part[1]))
        gaps.append(Gap(offset, bool(cuts[gap]), chance, marks.REASONS.get(mark, "model"), span, ranked))
    return gaps


def _arcs(cuts: Array, order: int) -> list[int]:
    """Return the index of the arc into each position, on the path that has these cuts."""
    tags = _TAGS_BY_CUTS[cuts[:-1], cuts[1:]]
    arcs = BMES.gold_arcs(tags)
    first_order = arcs * BMES.tags + tags
    return (first_order if order == 1 else np.roll(arcs, 1) * BMES.fan * BMES.tags + first_order).tolist()


def _covered(text: str, gap_marks: Array, offset: int) -> str:
    """Return the text that the mark at a gap belongs to: the joined stretch around it or next to it."""
    mark = gap_marks[offset]
    if mark == marks.FREE:
        return ""
    if mark in (marks.RULE_CUT, marks.TOKEN_CUT, marks.FORBIDDEN_CUT):
        return text[offset - 1 : offset + 1]
    joins = (mark + mark % 2, marks.GRAPHEME_JOIN)
    start = offset - 1 if mark % 2 and gap_marks[offset - 1] in joins else offset
    while gap_marks[start] in joins:
        start -= 1
    end = start + 1
    while gap_marks[end] in joins:
        end += 1
    return text[start:end]
