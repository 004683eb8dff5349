import itertools
import random

import pytest
from helpers import SAMPLE, SAMPLE_TAGGED, SEGMENTING_KINDS, sentences, write

import cws
from cws.corpus import read_corpus


@pytest.mark.parametrize("kind", SEGMENTING_KINDS)
def test_each_kind_learns_saves_and_repeats_itself(kind, trained, tmp_path):
    trained(kind).save(tmp_path / "a")
    cws.train(SAMPLE_TAGGED, kind).save(tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert cws.evaluate(SAMPLE, model=tmp_path / "a").f1 > 0.9
    assert set(cws.load(tmp_path / "a").model.words()) == set(itertools.chain(*sentences(SAMPLE)))


def test_the_seed_matters(trained):
    assert trained(seed=1).model.archive.arrays["weights"] != trained().model.archive.arrays["weights"]


@pytest.mark.parametrize("kind", ["crf", "memm", "hmm1", "hmm2"])
@pytest.mark.parametrize("task", ["pos", "ner"])
def test_taggers_learn(kind, task, trained):
    assert cws.evaluate(SAMPLE_TAGGED, model=trained(kind, task=task)).accuracy > 0.9


@pytest.mark.parametrize("kind", ["crf", "memm", "hmm1", "hmm2"])
def test_columns_are_not_folded(kind):
    tokens, draw = ["w1", "w2", "ｗ1", "书", "書"], random.Random(0)
    corpus = [[(token, f"<{token}>") for token in draw.choices(tokens, k=5)] for _ in range(100)]
    assert cws.train(corpus, kind, task="columns").tag(tokens) == [f"<{token}>" for token in tokens]


def test_a_dev_set_stops_training_early():
    corpus = sentences(SAMPLE)
    facts = cws.train(corpus[:30], dev=corpus[30:]).info()["training"]
    stopped = cws.train(corpus[:30], dev=corpus[30:], passes=facts["passes"])
    assert facts["passes"] < 27 and stopped.info()["training"]["dev_score"] == facts["dev_score"] > 0.5


@pytest.mark.parametrize(
    ("direction", "expected"),
    [("forward", "研究生 命 起源"), ("backward", "研究 生命 起源"), ("both", "研究 生命 起源")],
)
def test_directions_of_longest_match(direction, expected, trained):
    assert trained("maxmatch", direction=direction).cut("研究生命起源") == expected.split()


def test_the_bigram_model_uses_context(trained):
    assert trained("bigram").cut_many(["研究生命的起源", "大学的研究生"]) == [
        ["研究", "生命", "的", "起源"],
        ["大学", "的", "研究生"],
    ]


def test_label_bias(tmp_path):
    """After r, each state has one successor, so a MEMM cannot use the letter that tells rib from rob."""
    rib, rob = [("r", "1"), ("i", "2"), ("b", "3")], [("r", "4"), ("o", "5"), ("b", "3")]
    options = {"task": "columns", "template": write(tmp_path / "t", "U:%x[0,0]\nB"), "optimizer": "lbfgs"}
    crf, memm = (cws.train([rib] * 90 + [rob] * 10, kind, **options) for kind in ("crf", "memm"))
    assert crf.tag(["r", "o", "b"]) == ["4", "5", "3"]
    assert memm.tag(["r", "o", "b"])[0] == "1"


def test_model_labelled_words_stay_out_of_the_vocabulary():
    segmenter = cws.train(SAMPLE, model_labelled=[["量子", "纠缠", "很", "奇妙"]] * 5)
    assert segmenter.cut("量子纠缠很奇妙") == ["量子", "纠缠", "很", "奇妙"] and "纠缠" not in segmenter.model.words()


def test_adapting_learns_the_new_and_keeps_the_old(trained):
    adapted = cws.train(
        [["我", "们", "在", "图书", "馆", "学习"], ["我", "们", "的", "图书", "馆"]] * 10, init=trained()
    )
    assert adapted.cut("我们在图书馆") == ["我", "们", "在", "图书", "馆"]
    assert (
        adapted.cut("上海的经济发展得很快") == trained().cut("上海的经济发展得很快") and "上海" in adapted.model.words()
    )


def test_an_adapted_model_keeps_its_template_through_another_adapting(trained, tmp_path):
    template = write(tmp_path / "t", "U1:%x[0,0]\nU2:%x[0,0]/%x[1,0]\nB\nB1:%x[0,1]")
    twice = cws.train(sentences(SAMPLE)[:2], init=cws.train(sentences(SAMPLE)[:2], init=trained(template=template)))
    assert twice.info()["template"] == template.read_text().split() and cws.evaluate(SAMPLE, model=twice).f1 > 0.95


def test_adapting_can_add_a_second_lexicon(trained):
    assert len(cws.train(SAMPLE, init=trained(), lexicon=["量子"]).info()["template"]) > len(
        trained().info()["template"]
    )


def test_a_lexicon_takes_entries_with_frequencies():
    plain, counted = (cws.train(SAMPLE, lexicon=entries) for entries in (["量子", "纠缠"], [("量子", 3), ("纠缠", 1)]))
    assert counted.model.archive.arrays == plain.model.archive.arrays


def test_adapting_a_tagger_adds_labels(trained):
    adapted = cws.train([[("喝", "v"), ("茶", "drink")]] * 20, init=trained(task="pos"))
    assert adapted.tag(["喝", "茶"]) == ["v", "drink"] and adapted.tag(["上海", "的", "经济"]) == ["ns", "u", "n"]


@pytest.mark.parametrize("task", ["seg", "pos"])
def test_max_size_prunes(task):
    draw = random.Random(0)
    corpus = [
        [(word, draw.choice("abc")) for word in draw.choices(list(itertools.chain(*sentences(SAMPLE))), k=20)]
        for _ in range(300)
    ]
    size = cws.train(corpus, task=task).info()["bytes"] * 0.9
    assert 0.9 * size < cws.train(corpus, task=task, max_size=size / 1e6).info()["bytes"] <= size


def test_posterior_decoding_gives_legal_labels(trained):
    tagger = cws.load(trained("hmm2", task="ner").model, decode="posterior")
    for sentence in read_corpus(SAMPLE_TAGGED):
        tags = ["O", *tagger.tag(list(zip(sentence.words, sentence.columns[0], strict=True))[::-1])]
        assert all(before[1:] == tag[1:] for before, tag in itertools.pairwise(tags) if tag[0] == "I")


@pytest.mark.parametrize(
    "options",
    [
        {"model": "hmm1", "lexicon": ["甲乙"]},
        {"direction": "both"},
        {"cost": 2},
        {"model": "bigram", "task": "pos"},
        {"model": "svm"},
        {"passes": 0},
    ],
)
def test_meaningless_options_are_refused(options):
    with pytest.raises(cws.OptionError):
        cws.train(SAMPLE, **options)
