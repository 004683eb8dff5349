import gc
import multiprocessing
import os
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import SAMPLE, sentences

import cws
from cws.chain.topology import BMES, B, E, M, S
from cws.pipeline.plan import Extras
from cws.pipeline.strings import StringWorkspace
from cws.run import FIRST

TEXTS = ["".join(words) for words in sentences(SAMPLE)]
CHAIN_KINDS = ["crf", "memm", "hmm1", "hmm2"]
ROUNDING = 1e-6


def test_the_first_example(folder, trained):
    trained("hmm1").save("model.cws")
    assert cws.cut("商品和服务") == ["商品", "和", "服务"] and cws.load().info()["name"] == "general"
    assert cws.load("pos").tag(["我", "喜欢", "北京"]) == ["r", "v", "ns"]


def test_surrogates_newlines_and_other_types():
    assert cws.cut("商品\ud800\r\n\n服务") == ["商品", "\ud800", "服务"] and cws.cut("") == []
    for wrong in (b"bytes", None, ["a"]):
        with pytest.raises(TypeError, match="expected a str"):
            cws.cut(wrong)
    with pytest.raises(TypeError):
        cws.load().cut_many("one text")


def test_segmenters_do_not_affect_each_other_across_threads():
    segmenters = [cws.load(), cws.load(force_dict=["明天"[1] + "去"])]
    jobs = [(segmenter, text * times) for segmenter in segmenters for text in TEXTS for times in (1, 400)] * 3
    expected = [segmenter.cut(text) for segmenter, text in jobs]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda job: job[0].cut(job[1]), jobs)) == expected
    assert segmenters[0].cut(TEXTS[1]) != segmenters[1].cut(TEXTS[1])


def test_cut_many_keeps_order_across_threads():
    assert cws.load().cut_many(iter([*TEXTS, ""] * 500), threads=3) == [*map(cws.cut, TEXTS), []] * 500


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_forked_workers_do_not_share_buffers():
    expected = list(map(cws.cut, TEXTS * 500))
    with multiprocessing.get_context("fork").Pool(3) as pool:
        assert pool.map(cws.cut, TEXTS * 500) == expected


def test_pickles(trained):
    bundled = cws.load(user_dict=["商品和服务"], keep="明天去")
    assert len(pickle.dumps(bundled)) < 1000
    for segmenter in (bundled, trained()):
        assert pickle.loads(pickle.dumps(segmenter)).cut_many(TEXTS) == segmenter.cut_many(TEXTS)
    assert pickle.loads(pickle.dumps(trained(task="pos"))).tag(["我们"]) == ["r"]


def test_cutting_leaks_no_objects_and_survives_reentry():
    segmenter, inner = cws.load(), []
    expected = segmenter.cut_many(TEXTS)

    def reenter(*_):
        inner.append(segmenter.cut("商品和服务"))

    thresholds = gc.get_threshold()
    gc.callbacks.append(reenter)
    gc.set_threshold(1)
    try:
        assert [segmenter.cut(text) for text in TEXTS * 5] == expected * 5
    finally:
        gc.callbacks.remove(reenter)
        gc.set_threshold(*thresholds)
    assert inner and all(words == ["商品", "和", "服务"] for words in inner)
    blocks = sys.getallocatedblocks()
    for text in TEXTS * 200:
        segmenter.cut(text)
    assert sys.getallocatedblocks() - blocks < 100


@pytest.mark.parametrize("kind", CHAIN_KINDS)
def test_confidence_is_the_share_of_all_paths_that_hold_the_word(kind, trained):
    text = "商品和服 务。"
    paths = trained(kind).nbest(text, 100)
    assert len(paths) == 8 and sum(path.probability for path in paths) == pytest.approx(1, abs=ROUNDING)
    assert paths[0].words == trained(kind).cut(text)
    for token in trained(kind).tokenize(text, confidence=True):
        assert token.confidence == pytest.approx(
            sum(path.probability for path in paths if token.text in path.words), abs=ROUNDING
        )


@pytest.mark.parametrize("kind", CHAIN_KINDS)
def test_posterior_decoding_follows_the_marginals(kind, trained):
    segmenter = cws.load(trained(kind).model, decode="posterior")
    assert cws.evaluate(SAMPLE, model=segmenter).f1 > 0.9 and "3.14" in segmenter.cut("是3.14吗")


@pytest.mark.parametrize("kind", CHAIN_KINDS)
def test_explanations_add_up_to_the_decoders_scores(kind, trained):
    segmenter, text = trained(kind), "我们研究未知的生命"
    workspace, scorer = StringWorkspace(segmenter.plan, Extras(), 100), segmenter.plan.scorer
    workspace.spans(text)
    run = workspace.stages.run

    def path_score(cuts):
        cuts = np.array([1] * run.state[FIRST] + cuts + [1] * 3)
        tags = np.array([[M, E], [B, S]])[cuts[:-1], cuts[1:]]
        arcs = BMES.gold_arcs(tags) * 4 + tags
        arcs += (scorer.chain.order == 2) * np.roll(BMES.gold_arcs(tags), 1) * 8
        return (
            sum(scorer.transitions[arc] + run.scores[at, arc % scorer.chain.width] for at, arc in enumerate(arcs))
            * segmenter.plan.unit
        )

    gaps = segmenter.explain(text)
    cuts = [1] + [int(gap.is_cut) for gap in gaps]
    for gap in gaps:
        with_cut, without = (path_score([*cuts[: gap.offset], choice, *cuts[gap.offset + 1 :]]) for choice in (1, 0))
        assert sum(nats for _, nats in gap.evidence) == pytest.approx(with_cut - without, abs=ROUNDING)


def test_explanations_name_rules_and_entries():
    gaps = cws.load(user_dict=["有家小店"]).explain("在有家小店花3.14元")
    assert {("user entry", "有家小店"), ("rule", "3.14")} <= {(gap.decided_by, gap.span) for gap in gaps}


def test_models_without_probabilities_say_so(trained):
    with pytest.raises(cws.OptionError, match="no meaning"):
        trained("maxmatch").tokenize("商品", confidence=True)
