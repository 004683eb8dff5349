"""BERT-CRF, with a tiny encoder made on the spot."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import SAMPLE, SAMPLE_TAGGED, refusal, write

import cws
from cws.chain.sequence import Inference, free_lattice
from cws.chain.topology import BMES

torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
fitting = pytest.importorskip("cws.kinds.bert.fitting")


@pytest.fixture(scope="module", autouse=True)
def learn_from_nothing():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fitting, "ENCODER_RATE", 3e-3)
        patch.setattr(fitting, "HEAD_RATE", 1e-2)
        yield


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    vocabulary = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *sorted(set("".join(Path(SAMPLE).read_text("utf-8").split()))),
    ]
    transformers.BertTokenizer(str(write(folder / "vocab.txt", "\n".join(vocabulary)))).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {
        "hidden_size": 32,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "intermediate_size": 64,
        "max_position_embeddings": 36,
    }
    transformers.BertModel(transformers.BertConfig(vocab_size=len(vocabulary), **sizes)).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def model(encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    cws.train(SAMPLE, "bert-crf", encoder=shutil.copytree(encoder, folder / "gone"), passes=150).save(
        folder / "bert.cws"
    )
    shutil.rmtree(folder / "gone")
    return folder / "bert.cws"


def test_it_learns_and_needs_only_its_own_file(model):
    assert cws.evaluate(SAMPLE, model=model).f1 > 0.9


def test_offsets_rules_and_dictionaries_hold_across_windows(model):
    segmenter, text = cws.load(model, force_dict=["天去北"]), "我们明天去北京 see https://a.cn/x 👍🏽𠮷İ。" * 9
    tokens = segmenter.tokenize(text, confidence=True)
    assert "".join(token.text for token in tokens) == text.replace(" ", "")
    assert [sum(token.text == word for token in tokens) for word in ("天去北", "https://a.cn/x", "👍🏽")] == [9, 9, 9]
    assert segmenter.nbest(text, 3)[0].words == [token.text for token in tokens]


def test_entities(encoder):
    assert (
        cws.evaluate(
            SAMPLE_TAGGED, model=cws.train(SAMPLE_TAGGED, "bert-crf", task="ner", encoder=encoder, passes=150)
        ).f1
        > 0.7
    )


def test_an_interrupted_run_resumes_to_the_same_model(encoder, tmp_path, monkeypatch):
    options = {"encoder": encoder, "passes": 6}
    whole = cws.train(SAMPLE, "bert-crf", **options)
    steps, backpropagate = [], fitting._backpropagate

    def interrupt_once(*arguments):
        steps.append(None)
        if len(steps) == 4:
            raise KeyboardInterrupt
        backpropagate(*arguments)

    monkeypatch.setattr(fitting, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(fitting, "_backpropagate", interrupt_once)
    with pytest.raises(KeyboardInterrupt):
        cws.train(SAMPLE, "bert-crf", checkpoint=tmp_path / "state", **options)
    resumed = cws.train(SAMPLE, "bert-crf", checkpoint=tmp_path / "state", **options)
    assert len(steps) == 7 and resumed.model.archive.content == whole.model.archive.content


def test_the_gradient_matches_finite_differences():
    rng, tags = np.random.default_rng(0), np.array([0, 1, 2, 3, 3])
    point, direction = ([rng.normal(size=(5, 4)), rng.normal(size=(2, 4))] for _ in range(2))

    def loss(step):
        scores, arcs = (values + step * change for values, change in zip(point, direction, strict=True))
        gold = scores[range(5), tags].sum() + arcs[BMES.gold_arcs(tags)[1:], tags[1:]].sum()
        return Inference(BMES, free_lattice(BMES, scores, arcs)).log_partition - gold

    slope = sum(map(np.vdot, fitting.crf_gradient(BMES, *point, tags), direction, strict=True))
    assert slope == pytest.approx((loss(1e-5) - loss(-1e-5)) / 2e-5, abs=1e-6)  # the error of a central difference


def test_what_is_missing_is_named(folder):
    (folder / "empty").mkdir()
    assert "--encoder" in refusal("train", "--model", "bert-crf", "--encoder", "empty", SAMPLE)
    write("torch.py", "raise ImportError")
    assert 'pip install ".[bert]"' in refusal("train", "--model", "bert-crf", SAMPLE)
