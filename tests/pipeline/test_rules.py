import json
import runpy
from pathlib import Path

import pytest
import regex
from helpers import ROOT, SEGMENTING_KINDS
from hypothesis import given
from hypothesis import strategies as st

import cws
from cws.text.rules import rules

CASES = [json.loads(line) for line in (ROOT / "tests/cases.jsonl").read_text(encoding="utf-8").splitlines()]
UNSPLIT = (
    "3.14 1,200.50 12.5% 6.02e23 1.5E-3 ３６．８ １，２００ ９９％ 2031-03-09 2030/11/27 "
    "27/11/2030 09:30:15 １２：３０ 2031-W10-3 "
    "2031-03-09T10:15:00.250+08:00 20310309T101500Z v1.2.3 3.12.0rc1 2.0.0-beta.1 192.168.0.1 MP3 H1N1 "
    "don't O'Brien Node.js "
    f"{'9' * 300}.5 Zürich cafe\u0301 Ελλάδα "
    "Москва ＡＢＣ カタカナ 한국어 inter\u00adnational zero\u200bwidth 葛\U000e0100"
).split()
WHOLE = (
    "https://example.com/a_(b)?x=1&y=2#z www.example.org ftp://me:pw@host:21/f "
    "http://[::1]:80/ a.b+c@mail.example.co.uk "
    "👨‍👩‍👧‍👦 👍🏽 🇧🇷 ❤️ 1️⃣ 🏴\U000e0067\U000e0062\U000e007f Marisol ( 「 ！ \u200b"
).split()


def cuts_of(segmenter, text):
    return {edge for token in segmenter.tokenize(text) for edge in token[1:3]}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_reported_cases(case):
    segmenter, text = cws.load(user_dict=case.get("dict")), case["text"]
    cuts = cuts_of(segmenter, text)
    assert set(case.get("whole", [])) <= set(segmenter.cut(text))
    for piece in case.get("unsplit", []):
        assert not cuts & set(range(text.index(piece) + 1, text.index(piece) + len(piece)))
    for left, right in case.get("cut", []):
        assert text.index(left + right) + len(left) in cuts


@pytest.mark.parametrize("kind", SEGMENTING_KINDS)
def test_rules_hold_for_every_kind(kind, trained):
    for piece in UNSPLIT:
        assert not cuts_of(trained(kind), f"我们{piece}和") & set(range(3, 2 + len(piece))), piece
    for piece in WHOLE:
        assert piece in trained(kind).cut(f"我们{piece}和")


@pytest.mark.parametrize(
    "expected",
    [
        "1 , 2345",
        "12 , 34",
        "100 ， 200",
        "🇧🇷 🇯🇵 🇫",
        "😀 😀",
        "见 http://a.cn/x .",
        "( www.a.cn ) ,",
        "a@b.cn , c@d.cn ;",
        "好 \u200b 好",
        "end . Next",
        "サイトは https://a.jp/x です",
        f"见 https://a.cn/?t={'a1' * 50}{'b' * 300} 。",
    ],
)
def test_where_tokens_end(expected):
    assert cws.cut(expected.replace(" ", "")) == expected.split(" ")


@given(
    st.text(
        st.sampled_from("中a1.\u0301\u200d\ufe0f\u20e3😀👍🏽🇧🇷한\u1100\u1161\u11a8कि्\u0600(—\u200c")
        | st.characters(exclude_categories=["Z", "C"])
    )
)
def test_no_cut_falls_inside_a_grapheme_cluster(text):
    assert cuts_of(cws.load(), text) <= {0} | {match.end() for match in regex.finditer(r"\X", text)}


def test_traditional_and_wide_text_is_cut_like_simplified():
    assert cws.cut("我們學校的圖書館有３００個座位") == ["我們", "學校", "的", "圖書館", "有", "３００", "個", "座位"]


def test_a_model_trained_on_traditional_text_reads_both():
    segmenter = cws.train([["我們", "學校", "的", "圖書館"], ["圖書館", "的", "問題"]])
    assert segmenter.cut_many(["圖書館的問題", "图书馆的问题"]) == [["圖書館", "的", "問題"], ["图书馆", "的", "问题"]]


def test_without_rules_only_whitespace_cuts(trained):
    assert cws.load(trained("maxmatch").model, no_rules=True).cut("商品3.14 商 品") == [
        "商品",
        "3",
        ".",
        "1",
        "4",
        "商",
        "品",
    ]


def test_the_shipped_automaton_is_the_one_that_the_patterns_give():
    built = runpy.run_path(str(Path(ROOT, "tools/build_rules.py")))["build"]().arrays
    assert all(
        built[name] == table for name, table in rules()._asdict().items() if name != "classes"
    )  # Unicode moves on
