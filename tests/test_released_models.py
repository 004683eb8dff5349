"""A model that a release saved opens in every later one. Never rebuild these; add a folder for a new format."""

import json
import lzma

import pytest
from helpers import ROOT

import cws

WORDS = "研究生 们 明天 到 青岚 图书馆 讨论 陌生 的 商品 和 服务".split()


@pytest.mark.parametrize("path", sorted(ROOT.glob("tests/released/*/*.xz")), ids=lambda path: "/".join(path.parts[-2:]))
def test_it_answers_as_it_did(path, tmp_path):
    (tmp_path / "model").write_bytes(lzma.decompress(path.read_bytes()))
    model = cws.load(tmp_path / "model")
    answer = model.tag(WORDS) if isinstance(model, cws.Tagger) else model.cut("".join(WORDS))
    assert " ".join(answer) == json.loads(path.with_name("answers.json").read_bytes())[path.name]
    assert len(model.model.words()) == model.info()["corpus"]["vocabulary"]
