import gzip
import json
import lzma
from compression import zstd
from pathlib import Path

import pytest
from helpers import SAMPLE, SAMPLE_TAGGED, refusal, run, write

import cws

pytestmark = pytest.mark.usefixtures("folder")


def test_the_three_commands_in_an_empty_folder():
    run("train", "--model", "hmm2", SAMPLE)
    segmented = run("segment", stdin=run("convert", SAMPLE, "--to", "raw").stdout)
    assert segmented.stderr == "cws: using the model ./model.cws\n"
    scores = json.loads(run("eval", SAMPLE, write("pred", segmented.stdout), "--json").stdout)
    assert scores["f1"] > 0.95 and scores["oov_rate"] == 0 and scores["vocabulary"] == "model.cws"
    first = Path("model.cws").read_bytes()
    assert "model.cws.bak" in run("train", SAMPLE).stderr and Path("model.cws.bak").read_bytes() == first
    assert "$CWS_MODEL" in run("segment", CWS_MODEL="general").stderr and not run("segment", "-q").stderr


def test_version_and_info():
    assert run("--version").stdout == f"cws {cws.__version__}\n"
    assert (
        "general (default)" in run("info").stdout
        and json.loads(run("info", "general", "--json").stdout)["kind"] == "crf"
    )


@pytest.mark.parametrize(
    ("options", "stdin", "stdout"),
    [
        ([], "\ufeff商品和服务\r\n\n 好", "商品 和 服务\n\n好\n"),
        (["-d", "｜"], "商品和服务", "商品｜和｜服务\n"),
        (
            ["--to", "jsonl"],
            "商品 和\n\n",
            '{"words": ["商品", "和"], "spans": [[0, 2], [3, 4]]}\n{"words": [], "spans": []}\n',
        ),
        (["--to", "bmes"], "商品和", "商\tB\n品\tE\n和\tS\n\n"),
        (
            ["--to", "conllu"],
            "商品 和",
            "# text = 商品 和\n1\t商品" + "\t_" * 8 + "\n2\t和" + "\t_" * 7 + "\tSpaceAfter=No\n\n",
        ),
        (["--column", 2], "商品和\t商品和\t x\r\n\n", "商品和\t商品 和\t x\r\n\n"),
        (["--field", "t"], '{"n":1.50, "t" :"商品和"}', '{"n":1.50, "t" :"商品 和"}\n'),
        (["--errors", "replace"], "商品".encode() + b"\xff", "商品 \ufffd\n"),
    ],
)
def test_outputs(options, stdin, stdout):
    assert run("segment", *options, stdin=stdin, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0").stdout == stdout


def test_nbest_and_confidence():
    record = json.loads(run("segment", "--nbest", 2, "--confidence", stdin="商品和服务").stdout)
    assert (
        record["nbest"][0]["words"] == record["words"] and len(record["nbest"]) == 2 and min(record["confidence"]) > 0.5
    )


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16"])
def test_encodings_and_compression(encoding):
    write("in.xz", lzma.compress("商品和服务\n".encode(encoding)))
    run("segment", "in.xz", "in.xz", "--encoding", encoding, "-o", "out.gz")
    assert gzip.decompress(Path("out.gz").read_bytes()).decode(encoding) == "商品 和 服务\n" * 2


def test_zstandard():
    run("segment", write("in.zst", zstd.compress("商品和服务\n".encode()) * 2), "-o", "out.zst")
    assert zstd.decompress(Path("out.zst").read_bytes()).decode() == "商品 和 服务\n" * 2
    for damaged in (b"plain text", Path("out.zst").read_bytes()[:-3]):
        assert "bad.zst: cannot decompress" in refusal("segment", write("bad.zst", damaged))


def test_segment_into_tag_into_entities():
    tagged = run("tag", stdin=run("segment", stdin="我们去北京\n\n").stdout).stdout
    assert tagged == "我们/r 去/v 北京/ns\n\n"
    run("train", SAMPLE_TAGGED, "--task", "ner", "-o", "ner.cws")
    assert run("tag", "-m", "ner.cws", stdin=tagged).stdout == "我们/O 去/O 北京/B-LOC\n\n"
    assert run("tag", "-m", "ner.cws", stdin="去\tv\tO\n北京\tns\tO\n").stdout == "去\tv\tO\tO\n北京\tns\tO\tB-LOC\n\n"
    assert "line 1: the model reads 2 columns" in refusal("tag", "-m", "ner.cws", stdin="去 北京")


def test_tagging_conllu_keeps_the_other_fields():
    sentence = "# sent_id = 1\n1\t去\t去\t{}\tVV\t_\t0\troot\t_\tA=b\n2\t北京\t北京\t{}\tNNP\t_\t1\tobj\t_\t_\n\n"
    assert run("tag", stdin=sentence.format("VERB", "_")).stdout == sentence.format("v", "ns")


def test_latin_words_and_addresses_are_tagged_as_foreign():
    tagged = run("tag", stdin="他 用 Kotlin 访问 https://example.org/a ， 邮箱 是 li@example.org").stdout
    assert [token[-3:] for token in tagged.split() if token[0].isascii()] == ["/nx"] * 3


def test_explain_lines_up_and_has_no_colour_in_a_pipe():
    from cws.cli.shared import display_width

    output = run("explain", "商品a和3.14").stdout
    assert "\x1b" not in output and "rule: 3.14" in output
    assert (
        len(
            {
                display_width(line[: line.index(" cut " if "|" in line else " join ")])
                for line in output.splitlines()[3:]
            }
        )
        == 1
    )


def test_words_writes_a_dictionary():
    assert run("words", stdin="记者蔺晓涵报道。\n据蔺晓涵介绍，2031年很好。\n" * 2).stdout == "蔺晓涵 4\n"


@pytest.mark.parametrize(
    ("arguments", "content", "expected"),
    [
        (["train", "absent"], "", "absent: no such file"),
        (["train", "in"], "\n", "in: the corpus is empty"),
        (["train", "in"], "商品和服务\n我们明天去\n", "probably raw text"),
        (
            ["train", "in"],
            "甲 乙\n".encode() + "商品 和".encode("gbk"),
            "in, line 2: these bytes are not utf-8; name its encoding with --encoding",
        ),
        (["train", SAMPLE, "--template", "in"], "U:%x[0,99]", "in, line 1: there is no column 99"),
        (["train", "in", "-o", "./in"], "甲 乙", "also an input"),
        (["segment", "in", "-o", "in"], "甲", "also an input"),
        (["segment", "-u", "in", "-o", "in"], "甲", "also an input"),
        (["segment", "in", "-o", "out"], b"ok\n" * 99_999 + b"\xff", "in, line 100000: these bytes"),
        (
            ["segment", "in", "-o", "out", "--encoding", "gbk"],
            b"ok\n" * 99_999 + b"\xff\xff",
            "in, line 100000: these bytes are not gbk",
        ),
        (["segment", "in", "--field", "t"], '{"t": ""}\n{"u": {"t": ""}}', "in, line 2: there is no field 't'"),
        (["segment", "in", "--field", "t"], '{"t": "a"', "in, line 1: this is not a JSON object"),
        (["segment", "in", "--column", 2], "甲", "in, line 1: there is no column 2"),
        (["train", "in"], '{"words": ["甲", "乙"]}\n', "look like JSON"),
        (["train", "in"], "商品/ 和/ 服务\n我们 / 明天 / 去\n", "seems to divide its words"),
        (["train", "in", "--task", "ner", "-o", "out"], "# id = 1\n甲\tO\n乙\tO\n丙\tO", "remove the # lines"),
        (["convert", "in", "-o", "out"], "version: 100\ncost-factor: 1\n", "--format crfpp-model"),
        (["tag", "in", "-o", "out"], "我在北京学习。\n", "pipe it through cws segment"),
        (["segment", "-m", "in"], "甲", "in: not a cws model"),
        (["segment", "-m", "pos"], "", "use it with cws tag"),
        (["convert", "in", "--to", "pd", "-o", "out"], "甲 乙", "no tags"),
        (["convert", "in", "--format", "crfpp-model", "-o", "out"], "version: 100", "crf_learn -t"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_gives_one_line_and_writes_nothing(arguments, content, expected, folder):
    before = write("in", content).read_bytes()
    assert expected in refusal(*arguments)
    assert [path.name for path in folder.iterdir()] == ["in"] and Path("in").read_bytes() == before


@pytest.mark.parametrize(
    "arguments",
    [
        ["segment", "--what"],
        ["segment", "--keep", "("],
        ["segment", "--encoding", "rot13"],
        ["segment", "--confidence", "--to", "text"],
        ["train", SAMPLE, "--task", "pos"],
        ["convert", SAMPLE_TAGGED, "--entities", "--to", "text"],
        ["train", SAMPLE, "--init", "general"],
    ],
)
def test_bad_usage(arguments):
    assert refusal(*arguments, status=2).startswith("cws: error: ")
