"""The texts that are timed, made once from the data folder."""

import json
import lzma
import random
import re
import sys
from functools import cached_property
from pathlib import Path

import cws
from cws.text.wordlists import read_words

MB = 10**6


class Inputs:
    def __init__(self, data, folder):
        self.data, self.folder = data, folder
        folder.mkdir(parents=True, exist_ok=True)

    def file(self, name, make):
        path = self.folder / name
        if not path.exists():
            path.with_suffix(".partial").write_bytes(make().encode())
            path.with_suffix(".partial").rename(path)
        return path

    def raw(self, pattern="*"):
        return "".join(
            lzma.decompress(path.read_bytes()).decode() for path in sorted(self.data.glob(f"raw/{pattern}.xz"))
        )

    def repeated(self, name, megabytes, make):
        def fill():
            content = make().encode()
            content *= megabytes * MB // len(content) + 1
            return content[: content.rfind(b"\n", 0, megabytes * MB) + 1].decode()

        return self.file(f"{name}-{megabytes}.txt", fill)

    def mixed(self, megabytes):
        """All sources. A file smaller than their sum takes lines from all of them."""
        step = max(19 // megabytes, 1)
        return self.repeated("mixed", megabytes, lambda: "\n".join(self.raw().split("\n")[::step]) + "\n")

    def kinds_of_text(self):
        def mostly_ascii():
            code = [
                line
                for path in sorted(Path(sys.base_prefix).glob("lib/python*/*.py"))
                for line in path.read_text("utf-8").split("\n")
            ]
            return "".join(
                f"{line} {text[:6]}\n"
                for line, text in zip(filter(str.strip, code), self.raw("tech_*").split("\n"), strict=False)
            )

        makers = {
            "chat lines": lambda: self.raw("dialog_*"),
            "long paragraphs": lambda: self.raw("wiki_cmrc*"),
            "mostly ASCII": mostly_ascii,
            "Traditional": lambda: self.raw("*_trad*"),
        }
        return {name: self.repeated(name.replace(" ", "-"), 100, make) for name, make in makers.items()}

    def records(self):
        lines = self.mixed(200).read_text("utf-8").split("\n")
        return self.file(
            "records.jsonl",
            lambda: "".join(
                json.dumps({"id": n, "text": text}, ensure_ascii=False) + "\n" for n, text in enumerate(lines)
            ),
        )

    def clauses(self):
        return self.file(
            "clauses.txt",
            lambda: "\n".join(
                [c for c in re.findall("[^，。！？\n]+[，。！？]", self.raw()) if 12 <= len(c) <= 18][::2]
            ),
        )

    def sentences(self):
        return self.file("sentences.txt", lambda: "\n".join(re.findall("[^。！？\n]+[。！？]", self.raw())[::2]))

    @cached_property
    def listed_words(self):
        return sorted(
            set(read_words([self.data / "wordlists/cedict-simplified.txt", *self.data.glob("wordlists/thuocl/*.txt")]))
        )

    def dictionary(self, size):
        """Real words and, once those run out, compounds of them."""

        def make():
            draw = random.Random(0)
            words = dict.fromkeys(draw.sample(self.listed_words, min(size, len(self.listed_words))))
            while len(words) < size:
                words["".join(draw.choices(self.listed_words, k=2))] = None
            return "".join(f"{word}\t5\n" for word in words)

        return self.file(f"dictionary-{size}.txt", make)

    def tenfold(self):
        """Ten copies of PKU. In each, rare words are respelt, so the vocabulary grows by Heaps' law."""

        def make():
            draw, text = random.Random(0), (self.data / "pku/train.txt").read_text("utf-8")
            words = re.findall(r"\S+", text)
            vocabulary, characters, copies = list(dict.fromkeys(words)), "".join(words), [text]
            for copy in range(1, 10):
                growth = round(len(vocabulary) * ((copy + 1) ** 0.6 - copy**0.6))
                fresh = {word: "".join(draw.choices(characters, k=max(len(word), 2))) for word in vocabulary[-growth:]}
                copies.append(re.sub(r"\S+", lambda match, fresh=fresh: fresh.get(match[0], match[0]), text))
            return "".join(copies)

        return self.file("tenfold.txt", make)

    def unsegmented(self, corpus):
        return self.file(f"{corpus.parent.name}-{corpus.stem}.raw", lambda: corpus.read_text("utf-8").replace(" ", ""))

    def tagged(self):
        """People's Daily as word/tag: nine tenths, the last tenth, and the words of the whole."""
        from cws.corpus.loading import sentences_of

        corpus = list(sentences_of(self.data / "pku/peoples-daily-199801.pos.txt.xz"))
        cut = len(corpus) * 9 // 10

        def spell(part, tags):
            rows = (map("/".join, zip(s.words, s.columns[0], strict=True)) if tags else s.words for s in part)
            return lambda: "".join(" ".join(row) + "\n" for row in rows)

        parts = {
            "pos-train": (corpus[:cut], True),
            "pos-test": (corpus[cut:], True),
            "pos-test-words": (corpus[cut:], False),
            "pos-words": (corpus, False),
        }
        return [self.file(f"{name}.txt", spell(*part)) for name, part in parts.items()]

    def markov(self, states, count, length):
        hmm = cws.HMM.random(states, [f"x{n}" for n in range(50)])
        model = self.file(f"hmm-{states}.json", hmm.to_json)
        return model, self.file(
            f"hmm-{states}.txt",
            lambda: "".join(" ".join(s for s, _ in pairs) + "\n" for pairs in hmm.sample(length, count)),
        )
