"""The tables of docs/models.md: bin/bench models"""

import time

import cws
from cws.corpus.loading import sentences_of
from cws.corpus.peoples_daily import with_entities
from cws.corpus.sentence import labelled_spans
from cws.text.wordlists import read_words

LONGEST_NAME = 20


def _header(*names):
    print(f"\n| {' | '.join(names)} |\n|---|{'--:|' * (len(names) - 1)}")


def _row(name, *fractions, last=""):
    print(f"| {name} | {' | '.join(f'{100 * value:.2f}' for value in fractions)} |{last}", flush=True)


def models(inputs):
    corpus, test = inputs.data / "msr/train.txt", inputs.data / "msr/test.txt"
    _header("Model", "P", "R", "F1", "OOV recall", "IV recall", "Training")
    kinds = ("maxmatch", "bigram", "hmm1", "hmm2", "memm", "crf")
    for kind, textbook in [("hmm1", True), ("hmm2", True), *((kind, False) for kind in kinds)]:
        cws.train("corpora/sample.txt", kind, textbook=textbook)  # compile
        start = time.perf_counter()
        model = cws.train(corpus, kind, textbook=textbook)
        seconds, scores = time.perf_counter() - start, cws.evaluate(test, model=model)
        figures = (scores[key] for key in ("precision", "recall", "f1", "oov_recall", "iv_recall"))
        _row(f"`{kind}{' --textbook' * textbook}`", *figures, last=f" {seconds:.1f} s |")

    tagged = list(sentences_of(inputs.data / "pku/peoples-daily-199801.pos.txt.xz"))
    cut = len(tagged) * 9 // 10
    _header("Model", "POS accuracy", "Entity F1")
    for kind in ("hmm1", "hmm2", "memm", "crf"):
        scores = [cws.evaluate(tagged[cut:], model=cws.train(tagged[:cut], kind, task=task)) for task in ("pos", "ner")]
        _row(f"`{kind}`", scores[0].accuracy, scores[1].f1)

    names = {
        word: label
        for label, listing in (("L", "diming"), ("P", "lishimingren"))
        for word in read_words(inputs.data / f"wordlists/thuocl/THUOCL_{listing}.txt")
    }
    rows = [_by_character(with_entities(sentence), names) for sentence in tagged]
    _header("Columns", "P", "R", "F1")
    for name, count in (("characters", 1), ("plus word boundary and POS", 3), ("plus a word list", 4)):
        narrowed = [[(*row[:count], row[-1]) for row in sentence] for sentence in rows]
        scores = cws.evaluate(narrowed[cut:], model=cws.train(narrowed[:cut], task="columns"), task="ner")
        _row(name, scores.precision, scores.recall, scores.f1)


def _by_character(sentence, names):
    """Return (character, place in word, POS, place in a listed name, entity label) rows."""

    def places(length):
        return "S" if length == 1 else "B" + "M" * (length - 2) + "E"

    text, (tags, labels) = sentence.text, sentence.columns
    listed, entities = ["-"] * len(text), ["O"] * len(text)
    for length in range(2, LONGEST_NAME):  # longer names overwrite shorter ones
        for start in range(len(text) - length + 1):
            if kind := names.get(text[start : start + length]):
                listed[start : start + length] = [place + kind for place in places(length)]
    for first, last, kind in labelled_spans(labels):
        start, end = (len("".join(sentence.words[:count])) for count in (first, last))
        entities[start:end] = [f"B-{kind}"] + [f"I-{kind}"] * (end - start - 1)
    inside = [(place, tag) for word, tag in zip(sentence.words, tags, strict=True) for place in places(len(word))]
    return [
        (character, *within, name, entity)
        for character, within, name, entity in zip(text, inside, listed, entities, strict=True)
    ]
