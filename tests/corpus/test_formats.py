import pytest
from helpers import SAMPLE, SAMPLE_TAGGED, sentences, write

import cws
from cws.corpus import WRITERS, read_corpus
from cws.corpus.peoples_daily import join_names, with_entities
from cws.corpus.sentence import labelled_spans


@pytest.fixture
def read(tmp_path):
    return lambda content, format=None: list(read_corpus(write(tmp_path / "corpus", content), format))


@pytest.mark.parametrize("format", ["text", "pd", "conllu", "bmes", "columns"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_each_format_is_written_recognised_and_read(format, line_end, read):
    content = "\ufeff" + "".join(map(WRITERS[format], read_corpus(SAMPLE_TAGGED))).replace("\n", line_end)
    assert [sentence.words for sentence in read(content)] == sentences(SAMPLE)


def test_one_column_of_words(read):
    assert [sentence.words for sentence in read("".join(map(WRITERS["columns"], read_corpus(SAMPLE))))] == sentences(
        SAMPLE
    )


def test_spacing_is_forgiving(read):
    assert [sentence.words for sentence in read("甲乙  丙\u3000丁 \n\n\ufeff戊 己")] == [
        ["甲乙", "丙", "丁"],
        [],
        ["戊", "己"],
    ]


def test_peoples_daily(read):
    (sentence,) = read("19980101-01-001-006/m [[中央/n 台/n]/nt 记者/n]nz [/w 1/2/m 那{na4}/rz ]/w")
    assert sentence.words == ["中央", "台", "记者", "[", "1/2", "那", "]"]
    assert sentence.compounds == [(0, 2, "nt"), (0, 3, "nz")]


def test_names_join_in_pairs(read):
    (sentence,) = read(
        "林/nr 小雨/nr 周/nr 远/nr 和/c 欧阳/nr 晴/nr 马克思/nr 恩格斯/nr 到/v [周/nr 远/nr 中学/n]nt 北京/ns"
    )
    assert join_names(sentence).words == [
        "林小雨",
        "周远",
        "和",
        "欧阳晴",
        "马克思",
        "恩格斯",
        "到",
        "周远",
        "中学",
        "北京",
    ]
    entities = labelled_spans(with_entities(sentence).columns[-1])
    assert entities == [
        (0, 2, "PER"),
        (2, 4, "PER"),
        (5, 7, "PER"),
        (7, 8, "PER"),
        (8, 9, "PER"),
        (10, 13, "ORG"),
        (13, 14, "LOC"),
    ]


def test_conllu_takes_ranges_and_skips_empty_nodes(read):
    rows = [
        ("1-2", "甲乙", "_"),
        ("1", "甲", "_"),
        ("2", "乙", "_"),
        ("2.1", "空", "_"),
        ("3", "#", "SpaceAfter=No"),
        ("4", "_", "_"),
    ]
    (sentence,) = read(
        "# text\n" + "".join(f"{index}\t{form}" + "\t_" * 7 + f"\t{misc}\n" for index, form, misc in rows)
    )
    assert (sentence.words, sentence.text) == (["甲乙", "#", "_"], "甲乙 #_")


def test_a_stray_label_opens_a_span():
    assert labelled_spans(["I-A", "I-B", "O", "B-A", "E-A", "I-A", "S-A"]) == [
        (0, 1, "A"),
        (1, 2, "B"),
        (3, 5, "A"),
        (5, 6, "A"),
        (6, 7, "A"),
    ]


@pytest.mark.parametrize(
    "content",
    [
        "甲/n 乙/v\n丙 丁\n",
        "甲_NN 乙_VV\n",
        "# text = 甲乙\n" + "1\t甲乙\tO\t-\t-\n" * 3,
        "甲 乙\n" * 400 + "甲/n 乙/v\n",
        "甲 B-PER\n乙 O\n丙 O\n",
        "甲乙 n\n丙丁 v\n",
        "1\t甲乙\tO\n2\t丙丁\tO\n",
    ],
)
def test_tags_are_never_taken_for_words_silently(content, read):
    with pytest.raises(cws.InputError, match="--format"):
        read(content)
    assert read(content, "text")


@pytest.mark.parametrize(
    ("content", "format"),
    [("甲 B\n乙 x E\n", "columns"), ("甲/n\n乙\n", "pd"), ("甲 B\n乙 Q\n", "bmes"), ("#\n1\t甲\n", "conllu")],
)
def test_a_malformed_line_is_named(content, format, read):
    with pytest.raises(cws.InputError, match="corpus, line 2: "):
        read(content, format)
