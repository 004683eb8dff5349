"""The comparisons. Each suite prints one table."""

import os
import tempfile
from pathlib import Path

import cws
from benchmarks import chart
from benchmarks.inputs import MB
from benchmarks.timing import Timing, heading, in_turn, job, measure, ours, row
from cws.text.folding import FULL_WIDTH_SHIFT


def _f1(inputs, command):
    """Score a command that takes a file of raw text last, on the PKU test file."""
    gold, pred = inputs.data / "pku/test.txt", inputs.folder / "pred.txt"
    if "ltp" in command or "crfsuite" in command:  # they fold no widths, and the training file is full-width
        narrow, widen = (
            gold.read_text("utf-8"),
            {code: code + FULL_WIDTH_SHIFT for code in range(ord("!"), ord("~") + 1)},
        )
        gold = inputs.file("wide-test.txt", lambda: narrow.translate(widen))
    measure([*command, inputs.unsegmented(gold)], output=pred)
    pred.write_text(pred.read_text("utf-8").replace("\\", ""), "utf-8")  # Vaporetto escapes slashes
    return 100 * cws.evaluate(gold, pred, format="text").f1


def _vaporetto(inputs):
    return job("segment", "vaporetto", inputs.data / "peers/pku.kytea.xz", peer="CWS_VAPORETTO")


def _own_model(inputs, kind):
    path = inputs.folder / f"{kind}.cws"
    return path, ours("train", "--model", kind, inputs.data / "pku/train.txt", "-o", path)


def train(inputs):
    heading("Training on PKU, one core")
    corpus, (model, command) = inputs.data / "pku/train.txt", _own_model(inputs, "crf")
    commands = [command, *(_own_model(inputs, kind)[1] for kind in ("hmm1", "hmm2"))]
    in_turn(commands, 1)  # compile
    crf, *counted = in_turn(commands)
    f1 = _f1(inputs, ours("segment", "-m", model))
    for peer, name, arguments in (
        ("ltp", "LTP, 10 passes", ["train_ltp"]),
        ("crfsuite", "CRFsuite", ["train_crfsuite", "seg"]),
    ):
        theirs = measure(job(*arguments, corpus, inputs.folder / f"{peer}.bin"))
        their_f1 = _f1(inputs, job("segment", peer, inputs.folder / f"{peer}.bin"))
        row("`train` (CRF)", crf, name, theirs, f"F1 {f1:.2f} against {their_f1:.2f}; {crf.peak_mb:.0f} MB")
    for kind, timing in zip(("hmm1", "hmm2"), counted, strict=True):
        row(f"`train --model {kind}`", timing, "our CRF", crf)
    large = measure(ours("train", inputs.tenfold(), "-o", inputs.folder / "tenfold.cws"))
    row(
        "`train` on ten times PKU",
        large,
        notes=f"{large.seconds / crf.seconds:.1f} times as long; {large.peak_mb:.0f} MB",
    )


def segment(inputs):
    heading("Segmenting 200 MB, whole process")
    text, commands = inputs.mixed(200), {"cws general": ours("segment", "-j", 1)}
    for kind in ("crf", "hmm1", "hmm2"):
        model, command = _own_model(inputs, kind)
        measure(command)
        commands[f"cws {kind}"] = ours("segment", "-j", 1, "-m", model)
    commands |= {"Vaporetto": _vaporetto(inputs), "rjieba": job("segment", "rjieba", "-")}
    scores = {name: _f1(inputs, command) for name, command in commands.items()}
    copy = job("copy", text, peer=None)
    measure(copy)
    *timings, limit = in_turn([*([*command, text] for command in commands.values()), copy])
    times = dict(zip(commands, timings, strict=True))
    # The slow peers get 10 MB, less the time that they take to start. The trained ones need the train suite.
    for name, peer in (("jieba", "jieba"), ("LTP", "ltp"), ("CRFsuite", "crfsuite")):
        if peer == "jieba" or (inputs.folder / f"{peer}.bin").exists():
            command = job("segment", peer, inputs.folder / f"{peer}.bin")
            scores[name] = _f1(inputs, command)
            start, whole = (
                measure([*command, path]).seconds
                for path in (inputs.file("one.txt", lambda: "商品和服务\n"), inputs.mixed(10))
            )
            times[name] = Timing(start + (whole - start) * 20, 0)

    def compare(label, name, peer, timing=None):
        timing = timing or times[name]
        row(
            label,
            timing,
            peer,
            times[peer],
            f"{200 / timing.seconds:.0f} MB/s; F1 {scores[name]:.2f} against {scores[peer]:.2f}",
        )

    for peer in [name for name in times if not name.startswith("cws")]:
        compare("`segment -j 1`", "cws general", peer)
    (both,) = in_turn([ours("segment", text)], one_core=False)
    compare(f"`segment`, {os.cpu_count()} cores, {both.peak_mb:.0f} MB", "cws general", "Vaporetto", both)
    compare("`segment -j 1`, closed `crf`", "cws crf", "Vaporetto")
    for kind in ("hmm1", "hmm2"):
        compare(f"`segment -j 1`, `{kind}`", f"cws {kind}", "rjieba")
    row(
        "`segment -j 1`",
        times["cws general"],
        "decoding and copying only",
        limit,
        f"the limit is {200 / limit.seconds:.0f} MB/s",
    )
    if len(times) == len(commands) + 3:
        points = [
            (name, 200 / times[name].seconds, scores[name], name not in ("cws general", "jieba", "rjieba"))
            for name in times
        ]
        Path("docs/speed.svg").write_text(chart.draw(points), "utf-8")


def texts(inputs):
    heading("Other kinds of text, 100 MB, one core")
    for name, path in inputs.kinds_of_text().items():
        timing, theirs = in_turn([ours("segment", "-j", 1, path), [*_vaporetto(inputs), path]])
        row(name, timing, "Vaporetto", theirs, f"{100 / timing.seconds:.0f} MB/s")


def calls(inputs):
    heading("Short inputs")
    line = inputs.file("one.txt", lambda: "商品和服务\n")
    commands = [ours("segment", line), [os.environ["CWS_PEERS"], "-m", "jieba", line]]
    timing, theirs = in_turn(commands, 11, one_core=False)
    row("one line, whole process", timing, "`python -m jieba`", theirs)
    with tempfile.TemporaryDirectory() as empty:
        row("the first run, which compiles", measure(commands[0], environment={"CWS_CACHE": empty}))
    for label, name, path, one_core in (
        ("`cws.cut` on clauses", "cut_loop", inputs.clauses(), True),
        ("`cut_many` on sentences, one core", "cut_all", inputs.sentences(), True),
        ("`cut_many` on sentences", "cut_all", inputs.sentences(), False),
    ):
        timing, theirs = in_turn(
            [job(name, "cws", path, peer=None), job(name, "rjieba", path)], inner=True, one_core=one_core
        )
        row(
            label,
            timing,
            "`rjieba.cut` in a loop",
            theirs,
            f"{1e6 * timing.seconds / len(path.read_bytes().splitlines()):.2f} µs each",
        )


def options(inputs):
    heading("Options, 200 MB of text, one core")
    text, line = inputs.mixed(200), inputs.file("one.txt", lambda: "商品和服务\n")
    million = ["-u", inputs.dictionary(MB)]
    variants = {
        "`--to jsonl`": ["--to", "jsonl", text],
        "`--field`": ["--field", "text", inputs.records()],
        "`--search`": ["--search", text],
        "`-u`, 10,000 entries": ["-u", inputs.dictionary(10_000), text],
        "`--confidence`": ["--confidence", text],
    }
    commands = [
        ours("segment", "-j", 1, *arguments)
        for arguments in ([text], [line], [*million, line], [*million, text], *variants.values())
    ]
    plain, start, loading, loaded, *timings = in_turn(commands, 11)  # close times, which noise can reorder
    for name, timing in zip(variants, timings, strict=True):
        row(name, timing, "plain `segment`", plain)
    running, plain_running = (
        Timing(whole.seconds - part.seconds, 0) for whole, part in ((loaded, loading), (plain, start))
    )
    row(
        "`-u`, a million entries, once loaded",
        running,
        "plain `segment`",
        plain_running,
        f"loading takes {loading.seconds:.1f} s",
    )


def corpora(inputs):
    heading("Corpus tools, 1.1 million words, one core")
    gold, pred = inputs.data / "pku/train.txt", inputs.folder / "pku-pred.txt"
    measure(ours("segment", inputs.unsegmented(gold)), output=pred)
    commands = {
        "`eval`": ours("eval", gold, pred, "-m", "general"),
        "`convert` from `pd`": ours("convert", inputs.data / "pku/peoples-daily-199801.pos.txt.xz"),
        "`convert --to conllu`": ours("convert", gold, "--to", "conllu"),
        "`convert --to bmes`": ours("convert", gold, "--to", "bmes"),
    }
    for format in ("conllu", "bmes"):
        measure(commands[f"`convert --to {format}`"], output=inputs.folder / f"pku.{format}")
        commands[f"`convert` from `{format}`"] = ours("convert", inputs.folder / f"pku.{format}")
    theirs, *timings = in_turn([job("segment", "jieba", "-", inputs.unsegmented(gold)), *commands.values()])
    for name, timing in zip(commands, timings, strict=True):
        row(name, timing, "jieba segmenting it", theirs, f"{timing.peak_mb:.0f} MB")


def insight(inputs):
    heading("Looking inside and adapting, whole process")
    for size, corpus in (("small", Path("corpora/sample.txt")), ("large", inputs.data / "pku/train.txt")):
        raw, pred, scrap = inputs.unsegmented(corpus), inputs.folder / "insight.txt", inputs.folder / "scrap"
        measure(ours("segment", raw), output=pred)
        shown = raw.read_text("utf-8")[: 15 if size == "small" else 2000]
        commands = {
            "`segment --confidence`": ours("segment", "--confidence", raw),
            "`segment --nbest 3`": ours("segment", "--nbest", 3, raw),
            "`words`": ours("words", raw),
            "`eval` of two, `--errors-top`, `--html`": ours(
                "eval", corpus, pred, corpus, "--errors-top", 20, "--html", scrap
            ),
            "`train --init general`": ours("train", corpus, "--init", "general", "-o", scrap),
            "`explain`": ours("explain", shown),
        }
        for name, command in commands.items():
            amount = (
                f"{len(shown):,} characters" if name == "`explain`" else f"{len(corpus.read_bytes().split()):,} words"
            )
            row(name, min(measure(command, one_core=False) for _ in range(2)), notes=amount)


def tagging(inputs):
    heading("Tagging, one core")
    train_part, test_part, test_words, words = inputs.tagged()
    model, peer_model, pred = inputs.folder / "pos.cws", inputs.folder / "crfsuite-pos.bin", inputs.folder / "pred.txt"
    timing = min(measure(ours("train", "--task", "pos", train_part, "-o", model)) for _ in range(2))
    theirs = measure(job("train_crfsuite", "pos", train_part, peer_model))
    taggers, accuracies = [ours("tag", "-m", model), job("segment", "crfsuite-pos", peer_model)], []
    for command in taggers:
        measure([*command, test_words], output=pred)
        accuracies.append(100 * cws.evaluate(test_part, pred, task="pos").accuracy)
    row(
        "`train --task pos`",
        timing,
        "CRFsuite, 100 iterations",
        theirs,
        "accuracy {:.2f} against {:.2f}".format(*accuracies),
    )
    timing, theirs = in_turn([[*command, words] for command in taggers])
    row("`tag`, 1.1 million words", timing, "CRFsuite", theirs)


def markov(inputs):
    heading("General HMMs, 200,000 symbols, one core")
    for states, count, length in ((3, 10_000, 20), (30, 20, 10_000)):
        for operation, label in (("likelihood", "likelihood"), ("fit", "ten Baum-Welch steps")):
            arguments = operation, *inputs.markov(states, count, length)
            timing, theirs = in_turn(
                [job("hidden_markov", "cws", *arguments, peer=None), job("hidden_markov", "hmmlearn", *arguments)],
                1,
                inner=True,
            )
            row(f"{label}, {states} states, length {length:,}", timing, "hmmlearn", theirs)


def bert(inputs):
    heading("BERT-CRF")
    model = inputs.folder / "bert.cws"
    if not model.exists():  # speed does not depend on what the encoder has learned
        measure(ours("train", "--model", "bert-crf", "corpora/sample.txt", "--passes", 1, "-o", model), one_core=False)
    text = inputs.file(
        "bert.txt",
        lambda: "\n".join(inputs.unsegmented(inputs.data / "pku/test.txt").read_text("utf-8").split("\n")[::5]),
    )
    timing, theirs = in_turn(
        [job("bert", side, model, text, peer=None) for side in ("cws", "bare")], inner=True, one_core=False
    )
    row(
        "`cut_many`",
        timing,
        "a bare transformers loop",
        theirs,
        f"{len(text.read_text('utf-8')) / timing.seconds:,.0f} characters a second",
    )


SUITES = {
    suite.__name__: suite for suite in (train, segment, texts, calls, options, corpora, insight, tagging, markov, bert)
}
