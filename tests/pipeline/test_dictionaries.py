import pytest
from helpers import SEGMENTING_KINDS

import cws


def cut(text, **options):
    return "/".join(cws.load(**options).cut(text))


@pytest.mark.parametrize("kind", SEGMENTING_KINDS)
def test_dictionaries_work_for_every_kind(kind, trained):
    segmenter = cws.load(
        trained(kind).model, user_dict=["商品和服务", "图书馆 0"], force_dict=["天去北"], keep=r"会议。"
    )
    words = segmenter.cut("商品和服务，图书馆，我们明天去北京参加会议。")
    assert {"商品和服务", "天去北", "会议。"} <= set(words) and "图书馆" not in words


def test_context_overrules_an_entry_but_not_a_forced_one():
    assert "天才" not in cut("他要到明天才能回来", user_dict=["天才"]).split("/")
    assert "天才" in cut("他要到明天才能回来", force_dict=["天才"]).split("/")


def test_the_leftmost_entry_wins_and_then_the_longest():
    entries = ["甲乙丙丁", "甲乙丙丁戊己", "戊己庚辛壬"]
    for options in ({"user_dict": entries}, {"force_dict": entries}):
        assert cut("甲乙丙丁戊己庚辛壬", **options).startswith("甲乙丙丁戊己/")


def test_precedence():
    assert cut("abc123def", force_dict=["c1"], keep="abc123").startswith("ab/c1/")
    assert cut("订单AB-12号", keep=r"[A-Z]+-\d+", user_dict=["订单AB"]) == "订单/AB-12/号"
    assert cut("好👍🏽", force_dict=["好👍"]) == "好/👍🏽"
    assert cut("www.example.com", user_dict=["example"]) == "www.example.com"
    assert cut("《红 楼》", keep="《.*?》") == "《红/楼》"
    assert cut("python", user_dict=["python 0"]) == "python"


def test_entries_fold_width_and_script_but_not_digits_or_letters():
    assert "５Ｇ網絡" in cut("用５Ｇ網絡看", user_dict=["5G网络"]).split("/")
    assert cut("用4K网络看", force_dict=["5G网络"]) == cut("用4K网络看")


def test_forbidding_goes_on_until_no_forbidden_word_is_left():
    assert cut(
        "中华人民共和国", user_dict=[f"{'中华人民共和国'[a:b]} 0" for a in range(7) for b in range(a + 2, 8)]
    ) == "/".join("中华人民共和国")


def test_search_adds_known_parts_before_the_word():
    segmenter = cws.load(force_dict=["中华人民共和国"], user_dict=["人民共", "共和 0"])
    tokens = segmenter.tokenize("在中华人民共和国13608", search=True)
    texts = [token.text for token in tokens]
    assert (
        {"中华", "人民", "人民共", "共和国"} <= set(texts)
        and "共和" not in texts
        and texts[-2:] == ["中华人民共和国", "13608"]
    )
    assert all("在中华人民共和国13608"[start:end] == text for text, start, end, _ in tokens)


def test_stopwords_and_punctuation_are_left_out():
    assert cut("商品和服务，很好——真的！😀", stopwords=["和"], no_punct=True) == "商品/服务/很/好/真的/😀"
