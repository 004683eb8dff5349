"""What holds for any text, dictionary, block size and number of threads."""

import json

import pytest
from helpers import SEGMENTING_KINDS
from hypothesis import given, settings
from hypothesis import strategies as st

import cws
from cws.pipeline import streaming
from cws.pipeline.plan import Extras
from cws.pipeline.streaming import Layout, Stream
from cws.text.streams import UTF8

FAMILIAR = st.sampled_from('商品和服务我们明天，。 \t\r\n1.a@/:-"\\\u200d\u0301😀𠮷\x00')
TEXT = st.text(FAMILIAR | st.characters(exclude_categories=["Cs"], exclude_characters="\ufeff"), max_size=60)
ENTRIES = st.lists(
    st.text("商品和服务1a. ", min_size=1, max_size=4).map(lambda word: f"{word}\t") | st.just("服务 0"), max_size=5
)


@pytest.fixture(scope="module")
def through(tmp_path_factory):
    path = tmp_path_factory.mktemp("stream") / "in"

    def segment(segmenter, content, layout=None, threads=1, block_size=1 << 17):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        output = bytearray()
        Stream(segmenter.plan, layout or Layout(), threads, output.extend, int).segment(path, UTF8, block_size)
        return output.decode()

    return segment


@pytest.mark.parametrize("kind", SEGMENTING_KINDS)
@settings(max_examples=60)
@given(text=st.text(FAMILIAR | st.characters()), preferred=ENTRIES, forced=ENTRIES)
def test_words_are_slices_that_cover_the_text(kind, trained, text, preferred, forced):
    segmenter = cws.load(trained(kind).model, user_dict=preferred, force_dict=forced)
    tokens = segmenter.tokenize(text)
    assert "".join("".join(token.text for token in tokens).split()) == "".join(text.split())
    assert [text[token.start : token.end] for token in tokens] == segmenter.cut(text)
    assert all(token.text == token.text.strip() != "" for token in tokens)


@pytest.mark.parametrize("kind", SEGMENTING_KINDS)
@settings(max_examples=40)
@given(text=st.lists(TEXT).map("\n".join), entries=ENTRIES, threads=st.integers(1, 3), block_size=st.integers(1, 80))
def test_blocks_threads_and_neighbouring_lines_change_nothing(
    kind, trained, through, monkeypatch, text, entries, threads, block_size
):
    monkeypatch.setattr(streaming, "_WORTH_A_THREAD", 0)
    segmenter, lines = cws.load(trained(kind).model, user_dict=entries), text.split("\n")
    alone = [segmenter.cut(line) for line in lines]
    assert segmenter.cut_many(lines) == alone
    expected = "".join(" ".join(words) + "\n" for words in alone)
    assert through(segmenter, text + "\n") == through(segmenter, text + "\n", None, threads, block_size) == expected


@given(TEXT, st.booleans())
def test_json_lines_say_what_tokenize_says(through, text, search):
    segmenter = cws.load()
    output = through(segmenter, text + "\n", Layout(Extras(search, True), as_json=True))
    for line, record in zip(text.split("\n"), map(json.loads, output.split("\n")[:-1]), strict=True):
        tokens = segmenter.tokenize(line, search, confidence=True)
        assert (record["words"], record["spans"]) == (
            [token.text for token in tokens],
            [[token.start, token.end] for token in tokens],
        )
        assert record["confidence"] == pytest.approx([token.confidence for token in tokens], abs=1e-4)  # four decimals


JSON = st.recursive(
    st.none() | st.floats() | TEXT,
    lambda inner: st.lists(inner) | st.dictionaries(st.just("文") | TEXT, inner),
    max_leaves=5,
)


@given(TEXT.filter(lambda text: "\n" not in text), JSON, JSON, st.booleans())
def test_a_field_is_replaced_and_the_rest_kept(through, text, before, after, escaped):
    record = {"a": before, "文": text, "文字": after}
    output = through(cws.load(), json.dumps(record, ensure_ascii=escaped), Layout(field="文", delimiter='"'))
    assert output == json.dumps(record | {"文": '"'.join(cws.cut(text))}, ensure_ascii=escaped) + "\n"


@given(
    st.binary(max_size=12)
    | st.lists(st.sampled_from(b'\xe0\xed\xf0\xf4\x80\x8f\x90\x9f\xa0\xbf\xc0\xc2{}":,\\ut\t\n')).map(bytes)
)
def test_exactly_the_bytes_that_python_refuses_are_refused(through, content):
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        with pytest.raises(cws.InputError, match=f"line {content.count(10, 0, error.start) + 1}: .*--encoding"):
            through(cws.load(), content)
    else:
        assert "".join(through(cws.load(), content).split()) == "".join(text.split())


def test_long_lines_among_short_ones(through):
    lines = ["商品和服务", "我们明天去北京。" * 40_000, "1" * 300_000, "好"] * 2
    layout = Layout(as_json=True)
    records = list(map(json.loads, through(cws.load(), "\n".join(lines), layout, threads=3).splitlines()))
    assert [record["words"] for record in records] == cws.load().cut_many(lines)
    assert records[1]["spans"][-1] == [319_999, 320_000]


def test_output_that_outgrows_its_buffer(through):
    assert through(cws.load(), "好，" * 5000, Layout(delimiter="x" * 1000)) == ("x" * 1000).join("好，" * 5000) + "\n"
