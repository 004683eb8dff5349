import json
import shutil

import numpy as np
import pytest
from helpers import SAMPLE, refusal, run, write

import cws
from cws.scoring.significance import paired_p_value

GOLD = [["商品", "和", "服务"], ["人人", "人"]]
PRED = [["商品", "和服", "务"], ["人", "人人"]]


def test_words_match_by_span():
    scores = cws.evaluate(GOLD, PRED, vocab={"商品", "和"}, errors_top=1)
    assert (scores.correct, scores.gold_words, scores.pred_words, scores.f1) == (1, 5, 5, 0.2)
    assert (scores.oov_rate, scores.oov_recall, scores.iv_recall) == (0.6, 0, 0.5)
    assert scores.recall_by_length == {"1": 0, "2": 1 / 3}
    assert scores.errors == [{"kind": "shift", "gold": "和 服务", "pred": "和服 务", "count": 1}]


def test_the_command_gives_the_same_figures(folder):
    write("gold", "\ufeff商品  和 服务\r\n\r\n人人 人"), write("pred", "商品 和服 务\n\n人 人人\n")
    first, second = map(json.loads, run("eval", "gold", "pred", "gold", "--json").stdout.splitlines())
    assert (
        first == cws.evaluate("gold", "pred") and first["oov_rate"] is first["vocabulary"] is None and second["f1"] == 1
    )
    assert "--vocab" in run("eval", "gold", "pred").stdout


@pytest.mark.parametrize(
    "vocab", ["商品\n和\n", "商品 3 n\n和 9\n", "商品 和\n和 商品\n", "商品/n 和/c\n", "商\tB\n品\tE\n和\tS\n"]
)
def test_a_vocabulary_is_a_list_or_a_corpus(vocab, tmp_path):
    assert cws.evaluate(GOLD, GOLD, write(tmp_path / "v", vocab)).oov_rate == 0.6


def test_a_word_list_is_utf8_whatever_the_encoding(tmp_path):
    gold = write(tmp_path / "gold", "商品 和 服务 人".encode("gbk"))
    assert cws.evaluate(gold, gold, write(tmp_path / "v", "商品\n和\n"), encoding="gbk").oov_rate == 0.5


def test_meaningless_scores_are_refused(folder):
    assert "raw text" in refusal("eval", write("raw", run("convert", SAMPLE, "--to", "raw").stdout))
    assert "no entity label" in refusal("eval", write("tags", "甲\tn\n"), "tags", "--task", "ner")


def test_punctuation_may_move_to_the_next_line_but_nothing_else(folder):
    write("gold", "他 说 “\n好 ”\n")
    assert "aligned by character: 1, 2" in run("eval", "gold", "-", stdin="他 说\n“ 好 ”\n").stderr
    assert "line 1: the text differs" in refusal("eval", "gold", "-", stdin="他\n说 “ 好 ”\n")
    assert "line 2: the text differs" in refusal("eval", "gold", "-", stdin="他 说 “\n好\n")
    assert "same number of lines" in refusal("eval", "gold", "-", stdin="他 说 “\n")


def test_entities_match_by_span_and_type():
    gold, pred = (
        [list(zip("abcde", labels.split(), strict=True))] for labels in ("B-P I-P O B-L B-L", "I-P I-P O B-P B-L")
    )
    scores = cws.evaluate(gold, pred, task="ner")
    assert (scores.correct, scores.accuracy, scores.by_type["P"]["precision"], scores.by_type["L"]["recall"]) == (
        2,
        0.6,
        0.5,
        0.5,
    )


def test_equal_systems_are_called_different_one_time_in_twenty():
    rng, trials = np.random.default_rng(0), 400
    words = rng.integers(5, 20, 150)

    def system(recall=0.9):
        return np.column_stack([rng.binomial(words, recall), words, words])

    alarms = sum(paired_p_value(system(), system(), seed) < 0.05 for seed in range(trials))
    assert alarms / trials == pytest.approx(0.05, abs=0.025)  # over two standard errors
    assert paired_p_value(system(), system(0.8)) < 0.01


def test_the_page_works_in_a_browser_and_keeps_text_as_text(folder):
    playwright = pytest.importorskip("playwright.sync_api")
    if not shutil.which("chromium"):
        pytest.skip("needs chromium")
    hostile = "</script><img/src=x/onerror=document.title=1><!--$data"
    (
        write("gold", f"{hostile} 商品\n" + "商品 和 服务\n" * 100_000),
        write("<b>", f"{hostile}商品\n" + "商品 和服 务\n" * 100_000),
    )
    run("eval", "gold", "<b>", "gold", "--html", "page.html", "--errors-top", 5)
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto((folder / "page.html").as_uri())
        assert page.inner_text("#status") == "1–100 of 100001" and page.locator("img, b").count() == 0
        assert page.inner_text("li .gold >> nth=0") == f"{hostile} 商品" and page.locator("circle").count() == 2
        page.click("#next")
        assert page.inner_text("li .pred >> nth=0") == "和服 务"
        page.fill("#filter", "onerror")
        assert page.inner_text("#status") == "1–1 of 1"


def test_without_a_prediction_the_model_is_scored():
    assert json.loads(run("eval", SAMPLE, "--json").stdout)["vocabulary"] == "general"
