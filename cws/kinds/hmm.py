"""Training hidden Markov models to segment, by counting. Their logarithms fill the same tables as a CRF's."""

import numpy as np

from cws.chain.topology import BMES, Chain, S
from cws.features.columns import CLASS_NAMES, COLUMN_COUNT, EDGE
from cws.features.hashing import distinct
from cws.features.packing import ShapeWeights, pack
from cws.features.shapes import shapes_of
from cws.features.template import parse_template
from cws.jit import Array
from cws.kinds.characters import Characters
from cws.kinds.job import Job, Trained
from cws.kinds.tabular import pads_for
from cws.learn.counting import Parameters, count_parameters, kneser_ney

_CLASSIC = ["U:%x[0,0]", "Ustart:%x[-1,0]", "Uend:%x[1,0]"]
_CLASSIC_SECOND = ["U:%x[0,0]", "Ustart:%x[-1,0]", "Usecond:%x[-2,0]"]
_PAIRED = ["U1:%x[0,0]", "U2:%x[-1,0]/%x[0,0]", "U3:%x[-2,0]/%x[-1,0]/%x[0,0]"]
_PAIRS = BMES._replace(order=2, per_arc=True)


def train(job: Job) -> Trained:
    chain = _PAIRS if job.kind == "hmm2" else BMES
    characters = Characters(job, pads_for(chain.order, chain.per_arc, job.kind))
    arrays = characters.arrays()
    if job.kind == "hmm2" and not job.textbook:
        lines, (tables, transitions) = _PAIRED, _paired(characters)
    else:
        parameters = _count(characters, chain.order)
        lines, (tables, transitions) = _CLASSIC_SECOND if chain.order == 2 else _CLASSIC, _classic(parameters, chain)
        arrays |= parameters.arrays()
    meta, packed = pack(shapes_of(parse_template(lines, COLUMN_COUNT)), tables, transitions)
    return {**meta, "template": lines, "order": chain.order, "per_arc": chain.per_arc}, arrays | packed


def _arc_tags(chain: Chain) -> tuple[Array, Array, Array]:
    """Return, for each arc, the tag two back (in second order), the tag before, and the tag."""
    arcs = [divmod(arc, chain.states) for arc in range(chain.fan * chain.states)]
    sources = np.array([chain.source(*arc) for arc in arcs])
    oldest = np.array([BMES.source(*divmod(source, BMES.tags)) for source in sources])
    return oldest, sources % BMES.tags, np.arange(len(arcs)) % BMES.tags


def _count(characters: Characters, order: int) -> Parameters:
    """Count with add-one smoothing, over the transitions that BMES allows."""
    allowed = np.zeros((BMES.tags, BMES.tags))
    allowed[_arc_tags(BMES)[1:]] = 1
    shape = BMES.tags, len(characters.alphabet.characters)
    spans = characters.spans + np.array([1, -1])  # without the pads
    return count_parameters(characters.tags, characters.ids, spans, shape, order, (allowed[S], allowed, 1.0))


def _classic(parameters: Parameters, chain: Chain) -> tuple[list[ShapeWeights], Array]:
    """Lines lie between pads tagged S, so the pad's rows swap its transitions for the start's and the end's."""
    with np.errstate(divide="ignore"):
        start, first, emissions, second = (None if p is None else np.log(p).clip(-30) for p in parameters)
    assert start is not None and first is not None and emissions is not None
    oldest, before, tag = _arc_tags(chain)
    transitions = first[before, tag] if second is None else second[oldest, before, tag]
    weights = np.zeros((emissions.shape[1], 3, chain.width), np.float32)
    weights[:, 0] = emissions.T[:, tag[: chain.width]]
    weights[EDGE, 1] = (start - first[S])[tag[: chain.width]]
    if second is None:
        weights[EDGE, 0], weights[EDGE, 2] = 0, np.where(first[:, S] > -30, -first[:, S], 0)
    else:
        weights[EDGE, 0], weights[EDGE, 2] = -transitions, first[before, tag] - transitions
    return [ShapeWeights(np.arange(len(weights)), weights)], transitions


def _paired(characters: Characters) -> tuple[list[ShapeWeights], Array]:
    """Let each (character, tag) pair depend on the two before it, with interpolated Kneser-Ney.

    As in an ARPA file, log P is the lowest order's, plus a back-off weight for each context seen,
    plus a correction for each n-gram seen. Those sum by shape: characters, pairs and triples.
    """
    ids, tags, size = characters.ids.astype(np.int64), characters.tags, len(characters.alphabet.characters)
    arcs = BMES.gold_arcs(tags)
    _, before, tag = _arc_tags(_PAIRS)
    sources = np.array([_PAIRS.source(*divmod(lane, 8)) for lane in range(16)])
    events = np.sort((ids[:-2] | ids[1:-1] << 16 | ids[2:] << 32) << 4 | (arcs[1:-1] * 8 + arcs[2:] * 4 + tags[2:]))
    firsts = np.flatnonzero(np.diff(events, prepend=-1))
    triples, lanes, counts = events[firsts] >> 4, events[firsts] & 15, np.diff(firsts, append=len(events))

    pairs, numbers = distinct(
        np.concatenate([(triples & 0xFFFFFFFF) << 3 | sources[lanes], triples >> 16 << 3 | lanes & 7])
    )
    contexts, suffixes = np.split(numbers, 2)
    continuations, states = np.bincount(suffixes, minlength=len(pairs)), pairs & 7
    previous, current = (pairs >> 3 & 0xFFFF) * 4 + before[states], (pairs >> 19) * 4 + tag[states]

    emissions = np.bincount(current, minlength=size * 4).reshape(size, 4) + 0.1
    rare = np.flatnonzero(np.bincount(ids, minlength=size)[len(CLASS_NAMES) :] == 1) + len(CLASS_NAMES)
    np.add.at(
        emissions, characters.alphabet.classes[rare], emissions[rare] / max(len(rare), 1) ** 0.5
    )  # stand-ins for the unseen
    emissions /= emissions.sum(axis=0)
    follows = np.bincount(before[states] * 4 + tag[states], minlength=16).reshape(4, 4) + 0.1
    follows /= follows.sum(axis=1, keepdims=True)

    lowest = follows[before[states], tag[states]] * emissions.ravel()[current]
    by_pair, pair_gain, pair_backoff = kneser_ney(continuations, previous, size * 4, lowest)
    _, triple_gain, triple_backoff = kneser_ney(counts, contexts, len(pairs), by_pair[suffixes])
    singles = (np.log(emissions) + pair_backoff.reshape(size, 4))[:, None, tag].astype(np.float32, order="C")
    doubles = _table(pairs >> 3, pair_gain + triple_backoff, states, states + 8)
    return [ShapeWeights(np.arange(size), singles), doubles, _table(triples, triple_gain, lanes)], np.log(
        follows[before, tag]
    )


def _table(sorted_keys: Array, values: Array, *lanes: Array) -> ShapeWeights:
    is_new = np.diff(sorted_keys, prepend=-1) != 0
    weights, rows = np.zeros((int(is_new.sum()), 1, _PAIRS.width), np.float32), np.cumsum(is_new) - 1
    for lane in lanes:
        weights[rows, 0, lane] = values
    return ShapeWeights(sorted_keys[is_new], weights)
