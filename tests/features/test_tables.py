"""Quantised scoring against float scoring."""

import numpy as np
import pytest
from helpers import SAMPLE, write

import cws
from cws.chain.sequence import Inference, free_lattice
from cws.chain.topology import BMES, E
from cws.corpus.loading import sentences_of
from cws.features import packing
from cws.features.shapes import keys_of
from cws.features.template import parse_template
from cws.kinds import crf
from cws.pipeline.plan import Extras
from cws.pipeline.strings import StringWorkspace
from cws.run import FIRST, SIZE

MOST_F1_LOST = 0.0005
WIDE = "U1:%x[0,0]\nU2:%x[-2,0]/%x[-1,0]/%x[0,0]/%x[1,0]/%x[2,0]\n"
WIDE += "U3:%x[-8,1]/%x[8,0]\nUbias\nB\nB1:%x[0,0]\nB2:%x[-1,1]/%x[1,0]"


def train_keeping_floats(monkeypatch, corpus, **options):
    """Return a model, and a function that scores a text with its weights as they were before rounding."""
    kept = {}

    def pack(shapes, tables, transitions, budget):
        kept.update(
            shapes=shapes,
            transitions=transitions.astype(float),
            tables=[(t.keys, t.weights.astype(float)) for t in tables],
        )
        return packing.pack(shapes, tables, transitions, budget)

    monkeypatch.setattr(crf, "pack", pack)
    segmenter = cws.train(corpus, **options)
    workspace = StringWorkspace(segmenter.plan, Extras(), 2000)

    def score(text):
        workspace.spans(text)
        run = workspace.stages.run
        positions = np.arange(run.state[FIRST], run.state[FIRST] + len(text))
        floats = 0
        for shape, (keys, weights) in zip(kept["shapes"], kept["tables"], strict=True):
            found = keys_of(shape, run.columns, run.state[SIZE])
            for index, term in enumerate(shape.terms):
                rows = np.searchsorted(keys, found[positions + term.shift]).clip(max=len(keys) - 1)
                floats += weights[rows, index] * (keys[rows] == found[positions + term.shift])[:, None]
        return floats, np.asarray(run.scores)[positions] / segmenter.plan.scorer.steps, kept["transitions"]

    return segmenter, score


@pytest.mark.parametrize("template", [None, WIDE])
def test_each_score_is_within_rounding_of_the_float_one(template, monkeypatch, tmp_path):
    segmenter, score = train_keeping_floats(monkeypatch, SAMPLE, template=template and write(tmp_path / "t", template))
    floats, quantised, _ = score("我们明天去北京参加会议。未见之字abc12" * 20)
    error = floats - quantised
    features = len(parse_template(segmenter.info()["template"], 9).features)
    one_step_each = features / segmenter.plan.scorer.steps
    assert np.ptp(floats, axis=1).max() > 4 * one_step_each and np.ptp(error, axis=1).max() <= one_step_each


def test_rounding_costs_almost_no_f1(data, monkeypatch):
    segmenter, score = train_keeping_floats(monkeypatch, data / "msr/train.txt")
    gold, predicted = list(sentences_of(data / "msr/test.txt")), []
    for sentence in gold:
        floats, _, transitions = score(sentence.text)
        pad = [[-1e6, -1e6, -1e6, 0]]
        tags, _ = Inference(BMES, free_lattice(BMES, np.concatenate([pad, floats, pad]), transitions)).best_path()
        ends = np.flatnonzero(tags[1:-1] >= E) + 1
        predicted.append([sentence.text[start:end] for start, end in zip([0, *ends], ends, strict=False)])
    assert (
        cws.evaluate(gold, predicted).f1 - cws.evaluate(gold, model=cws.load(segmenter.model, no_rules=True)).f1
        <= MOST_F1_LOST
    )


def test_keys_wider_than_64_bits_stay_apart(tmp_path):
    template = write(tmp_path / "t", "U:" + "/".join(f"%x[{row},0]" for row in range(-4, 5)))
    corpus = [["甲一", "二", "三"], ["乙", "一二三"], ["一", "二三丙"], ["一二", "三", "丁"]]
    assert cws.train(corpus, template=template, passes=40).cut_many(map("".join, corpus)) == corpus


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("X1:%x[0,0]", "starts with U"),
        ("U:%x[9,0]", "too far"),
        ("U:%x[0,3]", "no column 3"),
        ("U:%x[0]", "only macro"),
        ("U:" + "%x[0,0]" * 33, "at most"),
    ],
)
def test_a_bad_template_names_its_line(line, cause):
    with pytest.raises(cws.InputError, match=f"mine, line 2: .*{cause}"):
        parse_template(["# fine", line], 3, "mine")
