"""Fuzz a parser with atheris: NUMBA_BOUNDSCHECK=1 python tools/fuzz.py TARGET -max_total_time=180

Anything but a result or a `CwsError` is a finding; keep it in `tests/test_hostile_files.py`.
"""

import copy
import sys
import tempfile
from functools import cache
from pathlib import Path

SAMPLE = Path(__file__).parents[1] / "corpora/sample.pd"
TEXT = "我们明天去北京 a1.5@😀，图书馆的商品和服务"
ODD_VALUES = [
    0,
    -1,
    1,
    2,
    3,
    2**31,
    2**70,
    1e-300,
    float("nan"),
    True,
    None,
    "",
    "U:%x[8,8]",
    "hmm2",
    "pos",
    [],
    {},
    [[]],
    ["B"],
]


@cache
def scratch_folder():
    return tempfile.TemporaryDirectory()


def as_file(content):
    path = Path(scratch_folder().name, "input")
    path.write_bytes(content)
    return path


def corpus(content):
    from cws.corpus import READERS, WRITERS, read_corpus
    from cws.corpus.peoples_daily import join_names, with_entities

    for sentence in read_corpus(as_file(content[1:]), [None, *READERS][content[0] % 6]):
        if sentence.compounds is not None:
            sentence = join_names(sentence)
            with_entities(sentence)
        for write in WRITERS.values():
            write(sentence) if sentence.columns or write is not WRITERS["pd"] else None


def template(content):
    import cws

    cws.train([["商品", "和", "服务"]], template=as_file(content), passes=1).explain(TEXT)


def dictionary(content):
    import cws

    path = as_file(content)
    cws.load(models()[0].model, user_dict=path, stopwords=path).cut(
        TEXT + content.decode(errors="replace"), search=True
    )


def records(content):
    from cws.pipeline.streaming import LineError
    from cws.text.streams import UTF8

    try:
        record_workspaces()[content[0] % 2].segment(content[1:] + b"\n", UTF8)
    except LineError as error:
        raise error.locate("input", 0) from None


@cache
def record_workspaces():
    from cws.pipeline.streaming import ByteWorkspace, Layout

    return [ByteWorkspace(models()[0].plan, layout, 8192) for layout in (Layout(field="t"), Layout(column=2))]


@cache
def models():
    import cws

    segmenters = [cws.train(SAMPLE, kind) for kind in ("crf", "memm", "hmm2", "maxmatch", "bigram")]
    return segmenters + [cws.train(SAMPLE, kind, task="ner") for kind in ("crf", "hmm2")]


def places(value):
    """Yield (container, key) for everything inside nested JSON, long lists aside."""
    for key in value if isinstance(value, dict) else range(min(len(value), 8)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def model(content):
    """Edit a sound model as the bytes direct, then give it a valid checksum, as an attacker would."""
    import cws
    from cws.model import Model
    from cws.store import Archive

    archive = models()[content[0] % len(models())].model.archive
    meta, arrays = copy.deepcopy(archive.meta), dict(archive.arrays)
    for action, which, amount in zip(content[1:13:3], content[2::3], content[3::3], strict=False):
        name, (container, key) = (
            sorted(arrays)[which % len(arrays)],
            list(places(meta))[which % len(list(places(meta)))],
        )
        raw, code = bytearray(arrays[name].cast("B")) if arrays[name] else bytearray(), arrays[name].format
        if action % 4 == 0:
            container[key] = copy.deepcopy(ODD_VALUES[amount % len(ODD_VALUES)])
        elif action % 4 == 1:
            arrays[name] = arrays[name][: len(arrays[name]) * amount // 256]
        elif raw:
            stride = 1 if action % 4 == 2 else action
            raw[::stride] = bytes([amount]) * len(raw[::stride])
            arrays[name] = memoryview(raw).cast(code)
    loaded = cws.load(Model(Archive.pack(meta, arrays)))
    loaded.info(), loaded.model.words()
    if isinstance(loaded, cws.Tagger):
        loaded.analyse([("我们", "r"), ("北京", "ns"), ("新词", "x")], 2)
    else:
        (
            loaded.cut(TEXT * 20, search=True),
            loaded.explain(TEXT),
            loaded.tokenize(TEXT, confidence=True),
            loaded.nbest(TEXT, 2),
        )


TARGETS = {target.__name__: target for target in (corpus, template, dictionary, records, model)}


def attempt(target, content):
    import cws

    try:
        TARGETS[target](content or b"\0")
    except cws.CwsError:
        return "refused"
    return "used"


if __name__ == "__main__":
    import importlib
    import inspect

    import atheris

    # Numba must see kernels' own bytecode, so only the parsers' plain functions are instrumented.
    parsers = "corpus.columns corpus.conllu corpus.detect corpus.peoples_daily corpus.sentence corpus.spaced"
    for name in f"{parsers} features.template text.streams text.wordlists store model".split():
        module = importlib.import_module(f"cws.{name}")
        own = [value for value in vars(module).values() if getattr(value, "__module__", "") == module.__name__]
        methods = [method for value in own if inspect.isclass(value) for method in vars(value).values()]
        for function in filter(inspect.isfunction, own + methods):
            if function.__code__.co_filename == module.__file__:
                atheris.instrument_func(function)
    chosen = sys.argv.pop(1)
    atheris.Setup(sys.argv, lambda content: attempt(chosen, content) and None)
    atheris.Fuzz()
