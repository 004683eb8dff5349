"""Damaged and crafted files give an error or a result, never a crash. `tools/fuzz.py` explores further."""

import runpy
import struct

import pytest
from helpers import ROOT
from hypothesis import given, settings
from hypothesis import strategies as st

import cws

FUZZ = runpy.run_path(str(ROOT / "tools/fuzz.py"))
FOUND = [
    ("model", b"\x00\x02\x00\x80"),  # characters that are no code points
    ("model", b"\x00\x01\x00\x00"),  # fewer characters than ids
]


@pytest.mark.parametrize("target", FUZZ["TARGETS"])
@settings(max_examples=150)
@given(content=st.binary(min_size=1, max_size=40))
def test_random_input_is_used_or_refused(target, content):
    assert FUZZ["attempt"](target, content) in ("used", "refused")


@pytest.mark.parametrize(("target", "content"), FOUND)
def test_what_fuzzing_found(target, content):
    assert FUZZ["attempt"](target, content) in ("used", "refused")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda content: content[:-1], "truncated or damaged"),
        (lambda content: content[:10], "truncated or damaged"),
        (lambda content: content[:-99] + b"\x55" + content[-98:], "truncated or damaged"),
        (lambda content: content[:8] + struct.pack("<I", 2) + content[12:], "newer"),
        (lambda content: b"", "not a cws model"),
    ],
)
def test_a_damaged_model_is_named(damage, cause, trained, tmp_path):
    (tmp_path / "m").write_bytes(damage(bytes(trained().model.archive.content)))
    with pytest.raises(cws.ModelError, match=f"m: .*{cause}"):
        cws.load(tmp_path / "m")
