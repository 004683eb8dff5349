"""The commands and recipes in the docs run, and print what the docs show."""

import doctest
import os
import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT, SAMPLE, run, sentences, write

import cws

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("[cm]*/*.md"))]
needs_bash = pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")


@pytest.fixture(autouse=True)
def like_a_clone(folder, monkeypatch):
    shutil.copytree(ROOT / "corpora", folder / "corpora")
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"])


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def recipe(title, *needs, language="python"):
    for package in needs:
        pytest.importorskip(package)
    code = blocks((ROOT / "docs/recipes.md").read_text("utf-8").partition(f"## {title}")[2], language)[0]
    names = {}
    return code if language != "python" else exec(code, names) or names


@needs_bash
@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```console" in page.read_text("utf-8")], ids=lambda page: page.name
)
def test_commands_print_what_is_shown(page):
    for session in blocks(page.read_text("utf-8"), "console"):
        for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", session, re.MULTILINE):
            printed = subprocess.check_output(
                ["bash", "-o", "pipefail", "-c", command.replace("bin/cws", "cws")], encoding="utf-8"
            )
            assert printed == re.sub(r"(?m)^cws: .*\n", "", shown), command  # notices go to stderr, and hold timings


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_python_examples_hold(page):
    text = page.read_text("utf-8")
    assert all((page.parent / target).exists() for target in re.findall(r"\]\(([^)#:]+)[#)]", text))
    assert not doctest.testfile(str(page), module_relative=False, encoding="utf-8").failed


def test_scikit_learn():
    vectorizer = pickle.loads(pickle.dumps(recipe("scikit-learn", "sklearn")["vectorizer"]))
    assert {"商品", "和", "服务"} <= set(vectorizer.vocabulary_) and "。" not in vectorizer.vocabulary_
    assert vectorizer.transform(["商品和服务"]).nnz == 3


def test_spacy(trained):
    names = recipe("spaCy", "spacy")
    assert names["doc"].text == "商品和服务  很好\n" and [token.text for token in names["doc"]][:3] == [
        "商品",
        "和",
        "服务",
    ]
    trained().save("own.cws")
    names["config"]["nlp"]["tokenizer"] |= {"model": "own.cws", "user_dict": str(write("own.txt", "商品和服务"))}
    names["spacy"].blank("xx", config=names["config"]).to_disk("saved")
    Path("own.cws").unlink(), Path("own.txt").unlink()
    assert [token.text for token in names["spacy"].load("saved")("商品和服务很好")] == ["商品和服务", "很", "好"]


def test_sqlite():
    search = recipe("SQLite")["search"]
    assert search("人民") == ["中华人民共和国成立了"] and search("和服") == search('"') == []


def test_spark_gives_what_the_command_gives(monkeypatch):
    segment = recipe("PySpark", "pyspark", "pyarrow", "pandas")["segment"]
    if not shutil.which("java"):
        pytest.skip("needs Java")
    from pyspark.sql import SparkSession

    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    texts = [*map("".join, sentences(SAMPLE)), "", "a 👍🏽 3.14"]
    with SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false").getOrCreate() as spark:
        rows = segment(spark.createDataFrame([(text,) for text in texts], "text string")).collect()
    assert [" ".join(row.words) for row in rows] == run("segment", stdin="\n".join(texts)).stdout.splitlines()


def test_moving_from_jieba():
    names = recipe("Moving from jieba")
    assert names["spans"][-1] == ("杨枝甘露", 5, 9) and ("北京", "ns") in names["pairs"] and "甘露" in names["parts"]
    assert names["many"] == [cws.load(user_dict=["杨枝甘露"]).cut(names["text"])] * 2


@needs_bash
def test_shell_completion():
    script = (
        recipe("Shell completion", language="bash")
        + 'COMP_WORDS=(cws segment --conf); COMP_CWORD=2; _cws_completion cws; echo "$COMPREPLY"'
    )
    assert subprocess.check_output(["bash", "-c", script], text=True) == "--confidence\n"
