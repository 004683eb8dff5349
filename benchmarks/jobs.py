"""What each contender runs, in a process of its own: python -m benchmarks.jobs JOB ARGUMENT...

A job that returns a number is timed from the inside, and prints it.
"""

import json
import lzma
import sys
import time
from pathlib import Path

INNER_REPEATS = 5


def lines_of(path):
    return Path(path).read_text(encoding="utf-8").splitlines()


def fastest(function, repeats=INNER_REPEATS):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def character_features(text):
    """The ten templates that CRF++'s segmentation example made usual."""
    c = ["<", "<", *text, ">", ">"]
    return [
        [f"a{v}", f"b{w}", f"c{x}", f"d{y}", f"e{z}", f"f{v}{w}", f"g{w}{x}", f"h{x}{y}", f"i{y}{z}", f"j{w}{y}"]
        for v, w, x, y, z in zip(c, c[1:], c[2:], c[3:], c[4:], strict=False)
    ]


def word_features(words):
    w = ["<", "<", *words, ">", ">"]
    return [
        [
            f"a{v}",
            f"b{p}",
            f"c{x}",
            f"d{n}",
            f"e{z}",
            f"f{p}/{x}",
            f"g{x}/{n}",
            f"h{x[:1]}",
            f"i{x[:2]}",
            f"j{x[-1:]}",
            f"k{x[-2:]}",
            f"l{len(x)}",
        ]
        for v, p, x, n, z in zip(w, w[1:], w[2:], w[3:], w[4:], strict=False)
    ]


def crfsuite_tagger(model):
    import pycrfsuite

    tagger = pycrfsuite.Tagger()
    tagger.open(model)
    return tagger


def line_function(peer, model):
    """Return the peer's fastest way from a line to its words, joined by spaces."""
    if peer == "vaporetto":
        import vaporetto

        return vaporetto.Vaporetto.create_from_kytea_model(lzma.decompress(Path(model).read_bytes())).tokenize_to_string
    if peer == "crfsuite":
        tag = crfsuite_tagger(model).tag
        return lambda line: "".join(
            c + " " * (t in "ES") for c, t in zip(line, tag(character_features(line)), strict=True)
        )
    if peer == "crfsuite-pos":
        tag = crfsuite_tagger(model).tag
        return lambda line: " ".join(map("/".join, zip(line.split(), tag(word_features(line.split())), strict=True)))
    if peer == "ltp":
        from ltp_extension.perceptron import CWSModel

        cut = CWSModel.load(model).predict
    else:
        cut = __import__(peer).lcut if peer == "jieba" else __import__(peer).cut
    return lambda line: " ".join(cut(line))


def segment(peer, model, path):
    function = line_function(peer, model)
    with open(path, encoding="utf-8") as source, open(1, "w", 1 << 20, "utf-8", closefd=False) as output:
        for line in source:
            output.write(function(line[:-1]) + "\n" if len(line) > 1 else "\n")


def copy(path):
    """The limit: decode the UTF-8 and copy it out, in a kernel, with the same blocks."""
    from cws.jit import allocate, kernel, load, store
    from cws.pipeline.reading import decode_utf8
    from cws.text.streams import BLOCK_SIZE, open_output, read_blocks

    @kernel
    def decode_and_copy_lines(source, size, codes, output):
        at = count = 0
        while at < size:
            code, width = decode_utf8(source, at)
            while code >= 0:
                codes[count] = code
                store(output, at, load(source, at, 4))
                at, count = at + width, count + 1
                code, width = decode_utf8(source, at)
            output[at], at = source[at], at + 1

    source, codes, output = (allocate(code, 4 * BLOCK_SIZE) for code in "BiB")
    with open_output("-") as write:
        for block in read_blocks(path):
            source[: len(block)] = block
            decode_and_copy_lines(source, len(block), codes, output)
            write(output[: len(block)])


def train_crfsuite(task, corpus, model):
    import pycrfsuite

    trainer = pycrfsuite.Trainer("lbfgs", verbose=False)
    for tokens in filter(None, map(str.split, lines_of(corpus))):
        if task == "pos":
            words, _, tags = zip(*(token.rpartition("/") for token in tokens), strict=True)
            trainer.append(word_features(words), tags)
        else:
            tags = "".join("S" if len(word) == 1 else "B" + "M" * (len(word) - 2) + "E" for word in tokens)
            trainer.append(character_features("".join(tokens)), list(tags))
    # c2 = 0.5 is CRF++'s default of C = 1. With forty tags, converging would take far longer.
    trainer.set_params({"c2": 0.5} | ({"max_iterations": 100} if task == "pos" else {}))
    trainer.train(model)


def train_ltp(corpus, model):
    from ltp_extension.perceptron import CWSTrainer

    trainer = CWSTrainer()
    trainer.epoch, trainer.verbose = 10, False
    trainer.load_train_data(corpus)
    trainer.train().save(model)


def cut_loop(module, path):
    cut, texts = __import__(module).cut, lines_of(path)

    def loop():
        for text in texts:
            cut(text)

    return fastest(loop)


def cut_all(module, path):
    library, texts = __import__(module), lines_of(path)
    if module == "cws":
        segmenter = library.load()
        return fastest(lambda: segmenter.cut_many(texts))
    return fastest(lambda: [library.cut(text) for text in texts])


def hidden_markov(module, operation, model, path):
    """Time the likelihood, or ten steps of Baum-Welch, each starting from lists of symbols."""
    fields, sequences = json.loads(Path(model).read_text()), list(map(str.split, lines_of(path)))
    if module == "cws":
        hmm = __import__("cws").HMM(**fields)
        return fastest(
            lambda: hmm.log_likelihoods(sequences) if operation == "likelihood" else hmm.fit(sequences, 10, -1e9), 3
        )
    import numpy as np
    from hmmlearn.hmm import CategoricalHMM

    numbers = {symbol: number for number, symbol in enumerate(fields["symbols"])}

    def work():
        hmm = CategoricalHMM(len(fields["states"]), n_iter=10, tol=-1e9, init_params="", implementation="scaling")
        hmm.startprob_, hmm.transmat_, hmm.emissionprob_ = (
            np.array(fields[key]) for key in ("start", "transitions", "emissions")
        )
        symbols = np.array([numbers[symbol] for sequence in sequences for symbol in sequence])[:, None]
        (hmm.score if operation == "likelihood" else hmm.fit)(symbols, list(map(len, sequences)))

    return fastest(work, 3)


def bert(side, model, path):
    """Time cws, or a bare transformers loop with the same weights, precision and batch size."""
    import cws

    segmenter, texts = cws.load(model), lines_of(path)
    if side == "cws":
        return fastest(lambda: segmenter.cut_many(texts), 2)
    import torch
    import transformers

    from cws.kinds.bert.encoder import batches
    from cws.training import DEFAULT_ENCODER

    encoder, tokenizer = segmenter.plan.scorer.encoder, transformers.AutoTokenizer.from_pretrained(DEFAULT_ENCODER)

    @torch.inference_mode()
    def loop():
        for batch in batches(list(map(len, texts))):
            inputs = tokenizer(
                [list(texts[index]) for index in batch],
                is_split_into_words=True,
                padding=True,
                truncation=True,
                return_tensors="pt",
            )
            encoder.head(encoder.body(**inputs.to(encoder.device))[0].float()).argmax(-1).tolist()

    return fastest(loop, 2)


if __name__ == "__main__":
    if (seconds := globals()[sys.argv[1]](*sys.argv[2:])) is not None:
        print(seconds)
