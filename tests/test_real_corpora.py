"""Accuracy on the real corpora, which CWS_DATA names."""

import functools
import itertools
import json
import re

import numpy as np
import pytest
from helpers import run, sentences

import cws
from cws.corpus.loading import sentences_of

CRF_TEST_DECIMALS = 1e-4


@functools.cache
def closed(corpus, kind="crf", **options):
    return cws.train(corpus / "train.txt", kind, **options)


def f1(gold, model):
    return 100 * cws.evaluate(gold, model=model).f1


@pytest.mark.parametrize(
    ("corpus", "kind", "least"),
    [
        ("msr", "crf", 96.0),
        ("pku", "crf", 95.6),
        ("msr", "hmm2", 95.0),
        ("pku", "hmm2", 94.7),
        ("msr", "memm", 95.0),
        ("msr", "maxmatch", 90.8),
        ("msr", "bigram", 92.0),
    ],
)
def test_closed_models(data, corpus, kind, least):
    assert f1(data / corpus / "test.txt", closed(data / corpus, kind)) >= least


@pytest.mark.parametrize(("kind", "published"), [("hmm1", 79.42), ("hmm2", 79.16)])
def test_textbook_hmms(data, kind, published):
    assert f1(data / "msr/test.txt", closed(data / "msr", kind, textbook=True)) == pytest.approx(published, abs=1.5)


def test_a_word_list_that_holds_the_training_words(data):
    assert (
        f1(data / "msr/test.txt", closed(data / "msr", lexicon=data / "sighan-originals/msr_training_words.utf8"))
        >= 97.0
    )


@pytest.mark.parametrize(
    ("model", "gold", "least"),
    [
        ("general", "pku/test.txt", 95.3),
        ("pku", "pku/test.txt", 96.2),
        ("msr", "msr/test.txt", 97.3),
        ("ud", "ud/gsdsimp-test.txt", 95.7),
    ],
)
def test_bundled_models(data, model, gold, least):
    assert f1(data / gold, model) >= least


def test_traditional_text_scores_like_simplified(data):
    assert f1(data / "ud/gsd-test.txt", "general") == pytest.approx(
        f1(data / "ud/gsdsimp-test.txt", "general"), abs=1.0
    )


@pytest.mark.parametrize("corpus", ["msr", "pku"])
def test_rules_cost_almost_nothing(data, corpus):
    model, gold = closed(data / corpus), data / corpus / "test.txt"
    assert f1(gold, cws.load(model.model, no_rules=True)) - f1(gold, model) <= 0.05


def test_the_bakeoffs_baseline(data):
    words = data / "sighan-originals/pku_training_words.utf8"
    scores = cws.evaluate(data / "pku/test.txt", vocab=words, model=cws.train(words, "maxmatch", textbook=True))
    figures = [scores[key] for key in ("precision", "recall", "f1", "oov_rate", "oov_recall", "iv_recall")]
    assert figures == pytest.approx(
        [0.843, 0.907, 0.874, 0.058, 0.069, 0.958], abs=0.001
    )  # published to three decimals


@pytest.mark.parametrize(("suffix", "encoding"), [("utf8", "utf-8"), ("txt", "gbk")])
def test_the_official_msr_pair(data, suffix, encoding, folder):
    originals = data / "sighan-originals"
    run("segment", "-m", "msr", originals / f"msr_test.{suffix}", "--encoding", encoding, "-o", "pred")
    scored = run("eval", originals / f"msr_test_gold.{suffix}", "pred", "--encoding", encoding, "--json")
    assert json.loads(scored.stdout)["f1"] > 0.97 and "16 were aligned by character: 442, 443" in scored.stderr


@pytest.mark.parametrize(("corpus", "share"), [("msr", 0.5), ("pku", 0.48)])
def test_confidence_is_calibrated_and_points_at_errors(data, corpus, share):
    rated = []
    for words in sentences(data / corpus / "test.txt"):
        ends = np.cumsum([0, *map(len, words)]).tolist()
        spans = set(itertools.pairwise(ends))
        rated += [
            (token.confidence, token[1:3] in spans)
            for token in closed(data / corpus).tokenize("".join(words), confidence=True)
        ]
    confidence, right = np.array(sorted(rated, key=lambda pair: pair[0])).T
    assert (
        np.abs(np.bincount(np.minimum(confidence * 10, 9).astype(int), confidence - right)).sum() / len(right) <= 0.01
    )
    assert (1 - right[: len(right) // 20]).sum() / (1 - right).sum() >= share


def test_adapting(data):
    assert (
        f1(data / "ud/gsdsimp-test.txt", cws.train(sentences(data / "ud/gsdsimp-train.txt")[:500], init="general"))
        >= 92.5
    )
    corpus = sentences(data / "pku/train.txt")
    cut = len(corpus) * 9 // 10
    base = cws.train(corpus[:cut])
    assert (
        f1(data / "pku/test.txt", base) - f1(data / "pku/test.txt", cws.train(corpus[cut : cut + 500], init=base))
        <= 0.1
    )


def test_new_words_are_real_and_help(data):
    model, gold = closed(data / "msr"), sentences(data / "msr/test.txt")
    found = [word.text for word in model.new_words(map("".join, gold))]
    assert len(set(found[:100]) & {word for words in gold for word in words}) >= 80
    assert f1(gold, cws.load(model.model, user_dict=found)) >= f1(gold, model)


@pytest.mark.parametrize(("task", "kind", "least"), [("pos", "hmm1", 0.92), ("pos", "crf", 0.95), ("ner", "crf", 0.88)])
def test_tagging(data, task, kind, least):
    corpus = list(sentences_of(data / "pku/peoples-daily-199801.pos.txt.xz"))
    cut = len(corpus) * 9 // 10
    assert (
        cws.evaluate(corpus[cut:], model=cws.train(corpus[:cut], kind, task=task))[
            "f1" if task == "ner" else "accuracy"
        ]
        >= least
    )


def test_lbfgs_reaches_crfpps_optimum(data):
    model = cws.train(
        data / "crfpp/train.tsv",
        task="columns",
        template=data / "crfpp/template",
        optimizer="lbfgs",
        cost=2,
        min_count=2,
    )
    facts = model.info()["training"]
    assert facts["weights"] == 30_112 and facts["objective"] == pytest.approx(746.770, abs=0.01)


@pytest.mark.parametrize(("option", "reference"), [("-v2", "test.v2.out"), ("-n3", "test.n3.out")])
def test_an_imported_model_gives_crf_tests_output(data, option, reference, folder):
    run("convert", data / "crfpp/model.txt", "--format", "crfpp-model", "-o", "imported.cws")
    outputs = (
        run("tag", "-m", "imported.cws", option, data / "crfpp/test.tsv").stdout,
        (data / "crfpp" / reference).read_text("utf-8"),
    )
    ours, theirs = (re.split(r"(\d\.\d{6})", output) for output in outputs)
    assert ours[::2] == theirs[::2] and list(map(float, ours[1::2])) == pytest.approx(
        list(map(float, theirs[1::2])), abs=CRF_TEST_DECIMALS
    )
