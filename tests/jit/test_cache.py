import ctypes
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import COMMAND, ROOT, run

from cws.jit import allocate, calls, kernel
from cws.jit.loader import BOUNDS_CHECKED

SUM = "from cws.features.trie import extend; print(extend(1, 2)); import sys; print('numba' in sys.modules)"


def probe(cache, cwd=ROOT):
    """Return a kernel's result in a new process, and whether that had to compile it."""
    output = subprocess.check_output(
        [sys.executable, "-c", SUM], env=os.environ | {"CWS_CACHE": str(cache)}, cwd=cwd, text=True
    )
    return int(output.split()[0]), output.split()[1] == "True"


def test_a_damaged_or_foreign_entry_is_rebuilt(tmp_path):
    value, compiled = probe(tmp_path)
    assert compiled and probe(tmp_path) == (value, False)
    (entry,) = tmp_path.iterdir()
    entry.write_bytes(entry.read_bytes()[:-9] + bytes(range(9)))
    assert probe(tmp_path) == (value, True)
    if os.name == "posix":
        entry.chmod(0o666)
        assert probe(tmp_path) == (value, True)
    assert probe(tmp_path) == (value, False)


def test_changed_source_is_compiled_again(tmp_path):
    shutil.copytree(ROOT / "cws", tmp_path / "cws", ignore=shutil.ignore_patterns("__pycache__"))
    before, _ = probe(tmp_path / "cache", tmp_path)
    source = tmp_path / "cws/features/trie.py"
    source.write_text(source.read_text().replace("key + symbol", "key + symbol + 1"))
    assert probe(tmp_path / "cache", tmp_path)[0] != before


def test_an_unusable_cache_only_costs_time(tmp_path):
    (tmp_path / "file").touch()
    assert probe(tmp_path / "file/cache") == (probe(tmp_path / "cache")[0], True)


@pytest.mark.skipif(BOUNDS_CHECKED, reason="slow, and the same")
def test_several_first_runs_at_once(tmp_path):
    (tmp_path / "in").write_bytes("商品和服务\n".encode())
    environment = os.environ | {"CWS_CACHE": str(tmp_path / "cache")}
    runs = [
        subprocess.Popen([*COMMAND, "segment", tmp_path / "in"], env=environment, stdout=-1, stderr=-1)
        for _ in range(8)
    ]
    assert {process.communicate() for process in runs} == {("商品 和 服务\n".encode(), b"")}


@pytest.mark.parametrize(
    ("arguments", "absent"),
    [
        (["segment"], "numba numpy torch transformers tqdm"),
        (["--help"], "numba numpy llvmlite"),
        (["info"], "numba numpy llvmlite"),
        (["convert", "corpora/sample.pd"], "numba numpy llvmlite"),
        (["eval", "corpora/sample.txt", "corpora/sample.txt", "-m", "general"], "numba llvmlite"),
    ],
)
def test_commands_import_only_what_they_need(arguments, absent, monkeypatch):
    monkeypatch.chdir(ROOT)
    run(*arguments, stdin="商品")
    imported = {
        line.rpartition("|")[2].strip()
        for line in run(*arguments, stdin="商品", PYTHONPROFILEIMPORTTIME="1").stderr.splitlines()
    }
    assert "click" in imported and not imported & set(absent.split())


@pytest.mark.skipif(not BOUNDS_CHECKED, reason="needs NUMBA_BOUNDSCHECK=1")
@pytest.mark.parametrize("index", [-1, 3])
def test_bounds_checks_see_a_stray_index(index):
    @kernel
    def read(values, at):
        return values[at]

    with pytest.raises(IndexError):
        read(allocate("i", 3), index)


def test_threads_that_race_get_the_one_method_definition(monkeypatch):
    both_inside, addressof = threading.Barrier(2, timeout=10), ctypes.addressof
    monkeypatch.setattr(ctypes, "addressof", lambda value: (both_inside.wait(), addressof(value))[1])
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(calls._method_definition, [1, 1])
    assert first is second
