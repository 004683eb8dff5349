"""The segmentation rules, and their compilation into `cws/text/rules.bin`: python tools/build_rules.py

Each code point gets a class. ASCII and its full-width forms are classes of their own, and every
other class is written in patterns as one example of it.
"""

import string
from array import array
from pathlib import Path

import interegular
import regex

from cws.store import Archive
from cws.text import rules
from cws.text.folding import FULL_WIDTH_SHIFT
from cws.text.marks import FREE, GRAPHEME_JOIN, RULE_CUT, RULE_JOIN, SOFT_JOIN, TOKEN_CUT

ASCII = "".join(map(chr, range(ord("!"), ord("~") + 1)))


def wide(characters: str) -> str:
    return "".join(chr(ord(character) + FULL_WIDTH_SHIFT) for character in characters)


def both(characters: str) -> str:
    return characters + wide(characters)


# The first pattern that matches a code point names its class. What is left is a symbol.
HAN, LETTER, KANA, DIGIT, SYMBOL, DASH, STOP = "中", "é", "の", "٣", "±", "—", "。"
EMOJI, FLAG, MARK, JOINER, INVISIBLE = "😀", "🇧", "\u0301", "\u200d", "\u00ad"
KEYCAP, APOSTROPHE, PREFIX, MINUS, PER_MILLE = "\u20e3", "’", "\u0600", "−", "‰"
CLASS_PATTERNS = {
    " ": r"[\s\x1c-\x1f]",
    **{c: regex.escape(c) for c in both(ASCII) + JOINER + KEYCAP + APOSTROPHE + MINUS},
    PER_MILLE: "[‰‱]",
    MARK: r"[\p{GCB=Extend}\p{GCB=SpacingMark}\p{GCB=V}\p{GCB=T}\p{M}]",
    PREFIX: r"\p{GCB=Prepend}",
    FLAG: r"\p{Regional_Indicator}",
    EMOJI: r"\p{Extended_Pictographic}",
    HAN: r"[\p{Han}\p{Ideographic}○\U00020000-\U0003FFFF]",
    INVISIBLE: r"[\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}]",
    KANA: r"[\p{L}&&[\p{scx=Hiragana}\p{scx=Katakana}\p{Hangul}\p{Bopomofo}\p{Thai}]]",
    LETTER: r"\p{L}",
    DIGIT: r"\p{Nd}",
    STOP: r"[\p{Ps}\p{Pe}\p{Pi}\p{Pf}\p{Terminal_Punctuation}¡¿︐-︖]",
    DASH: r"\p{P}",
    SYMBOL: r"(?s:.)",
}
EXAMPLES = list(CLASS_PATTERNS)

LETTERS = both(string.ascii_letters) + LETTER  # KANA stands for scripts that, like Han, run into a URL unspaced
DIGITS = both(string.digits) + DIGIT
EXTENDERS = MARK + JOINER + KEYCAP
STOPS = both("!\"'(),.:;?[]{}") + STOP + APOSTROPHE
LONERS = " " + STOPS + INVISIBLE + EMOJI + FLAG  # these stick to no neighbour
PUNCTUATION = both(string.punctuation) + STOP + APOSTROPHE + DASH + INVISIBLE
TRAITS = {
    rules.EXTENDS: EXTENDERS,
    rules.PUNCTUATION: PUNCTUATION,
    rules.HAN: HAN,
    rules.LETTER: LETTERS + KANA,
    rules.DIGIT: DIGITS,
}


def one_of(characters: str) -> str:
    return "[" + regex.sub(r"[\\\]\[^-]", r"\\\g<0>", characters) + "]"


def either_width(text: str) -> str:
    return "".join(one_of(both(character)) for character in text)


X = one_of(EXTENDERS)
L = f"({one_of(LETTERS)}{X}*)"
D = one_of(DIGITS)
DOT, COLON, HYPHEN, SLASH = map(either_width, ".:-/")
SIGN = one_of(both("+-") + MINUS)

LETTER_RUN = f"{L}(({INVISIBLE}{X}*)*{L})*"
# don't, O'Brien, Node.js and example.com are words; a capital after a dot starts a new sentence.
WORD = f"([dDlLO]['{APOSTROPHE}])?{LETTER_RUN}((['{APOSTROPHE}]|\\.)[a-z]{X}*(({INVISIBLE}{X}*)*{L})*)*"
LONG_WORD = f"{L}{L}{WORD}"

# The full-width comma also separates the items of a list, so it groups full-width digits only.
GROUPED = f"{D}{{1,3}}(,{D}{{3}})+|[０-９]{{1,3}}(，[０-９]{{3}})+"
NUMBER = f"({D}+|{GROUPED})({DOT}{D}+)*({one_of(both('eE'))}{SIGN}?{D}+)?{one_of(both('%') + PER_MILLE)}?"
ZONE = f"({either_width('Z')}|{SIGN}{D}{{2}}({COLON}?{D}{{2}})?)"
CLOCK = f"{D}{{1,2}}{COLON}{D}{{2}}({COLON}{D}{{2}}({DOT}{D}+)?)?"
TIME = f"{CLOCK}({either_width('Z')}|{either_width('+')}{D}{{2}}{COLON}{D}{{2}})?"
DATE = "|".join(
    f"{D}{{4}}{mark}{D}{{1,2}}({mark}{D}{{1,2}})?|{D}{{1,2}}{mark}{D}{{1,2}}{mark}({D}{{2}}|{D}{{4}})"
    for mark in (HYPHEN, SLASH)
)
ISO_DAY = f"{D}{{4}}({HYPHEN}{D}{{2}}{HYPHEN}{D}{{2}}|{D}{{4}}|-?W{D}{{2}}(-?{D})?)"
ISO_CLOCK = f"({CLOCK}(,{D}+)?|{D}{{2}}({D}{{2}}({D}{{2}}({DOT}{D}+)?)?)?)"
ISO_MOMENT = f"{ISO_DAY}({either_width('T')}{ISO_CLOCK}{ZONE}?)?"
STAGE = r"([-.]?(alpha|beta|rc|RC|dev|post|pre|SNAPSHOT)(\.?[0-9]+)*|[ab][0-9]+|\.x)"
VERSION = f"{one_of(both('vV'))}?{D}+({DOT}{D}+)+{STAGE}*(\\+[a-z]+[0-9]*(\\.[0-9]+)*)?"

ALNUM = string.ascii_letters + string.digits + LETTER
URL_END = one_of(ALNUM + MARK + "/#=&%+_~-@$")
URL_MIDDLE = one_of(ALNUM + MARK + "/#=&%+_~-@$" + ".,;:!?*'|")
URL_BRACKETS = f"\\({URL_MIDDLE}*\\)|\\[{URL_MIDDLE}*\\]"  # a bracket belongs only if it is closed
LABEL = one_of(ALNUM + MARK + "_-") + "+"
HOST = f"({LABEL}(\\.{LABEL})*|\\[[0-9a-fA-F:]+\\])(:[0-9]+)?"
USER = one_of(ALNUM + "._%+:-") + "+@"
PATH = f"(/|[/?#]({URL_MIDDLE}|{URL_BRACKETS})*({URL_END}|{URL_BRACKETS}))"
URL = f"([a-zA-Z][a-zA-Z0-9+]*://(({USER})?{HOST}{PATH}?|{PATH})|[wW]{{3}}\\.{HOST}{PATH}?)"
EMAIL = f"{one_of(ALNUM + '_')}{one_of(ALNUM + MARK + '._%+-' + chr(39))}*@({LABEL}\\.)+[a-zA-Z{LETTER}]{{2,}}"

PICTURE = f"{EMOJI}{X}*"
EMOJI_SEQUENCE = f"{PICTURE}({JOINER}{PICTURE})*|{FLAG}{FLAG}?{X}*|[0-9#*]{MARK}?{KEYCAP}{X}*"

EVERYTHING = "".join(EXAMPLES)
# (pattern, the mark inside it, the neighbours that it is cut from). The longest match wins, then the first.
TOKENS = [
    (EMOJI_SEQUENCE, GRAPHEME_JOIN, EVERYTHING),
    (f"({URL}|{EMAIL}){X}*", RULE_JOIN, EVERYTHING),
    (LONG_WORD, RULE_JOIN, HAN),  # shorter runs do form words with Han characters: T恤, 卡拉OK
    (WORD, RULE_JOIN, ""),
    (f"{KANA}{X}*(({INVISIBLE}{X}*)*{KANA}{X}*)*", RULE_JOIN, ""),
    (f"({NUMBER}|{TIME}|{DATE}|{ISO_MOMENT}|{VERSION}){X}*", RULE_JOIN, ""),
]


def pair_mark(left: str, right: str) -> int:
    if " " in (left, right):
        return RULE_CUT
    if INVISIBLE not in (left, right) and (right in EXTENDERS or left == PREFIX):
        return GRAPHEME_JOIN
    if left in LONERS + EXTENDERS or right in LONERS:
        return RULE_CUT
    if any({left, right} <= set(run) for run in (LETTERS, KANA, DIGITS)):
        return RULE_JOIN
    return SOFT_JOIN if left in LETTERS + KANA and right in LETTERS + KANA + DIGITS * (left != KANA) else FREE


def build_automaton() -> tuple[array[int], bytes]:
    """Run the tokens' automata side by side. Return the moves, and the token that each state accepts."""
    machines = [interegular.parse_pattern(pattern).to_fsm().reduce() for pattern, _, _ in TOKENS]
    states = [(None,) * len(machines), tuple(machine.initial for machine in machines)]
    numbers = {state: number for number, state in enumerate(states)}
    live = [{state for state in machine.states if machine.islive(state)} for machine in machines]
    moves, accepted = array("H"), bytearray()
    for state in states:  # the list grows as states are found
        for example in EXAMPLES:
            steps = (m.map.get(s, {}).get(m.alphabet[example]) for m, s in zip(machines, state, strict=True))
            target = tuple(step if step in alive else None for step, alive in zip(steps, live, strict=True))
            if target not in numbers:
                numbers[target] = len(states)
                states.append(target)
            moves.append(numbers[target])
        moves.extend([rules.DEAD] * (256 - len(EXAMPLES)))
        finals = (kind for kind, (m, s) in enumerate(zip(machines, state, strict=True), 1) if s in m.finals)
        accepted.append(next(finals, 0))
    return moves, bytes(accepted)


def classify_code_points() -> bytes:
    everything = "".join(map(chr, range(0x110000)))
    classes = bytearray(len(everything))
    for number, pattern in reversed(list(enumerate(CLASS_PATTERNS.values()))):
        for match in regex.finditer(f"(?V1)(?:{pattern})+", everything):
            classes[match.start() : match.end()] = bytes([number]) * len(match[0])
    return bytes(classes)


def by_class(values: list[int]) -> bytes:
    return bytes(values).ljust(256, b"\0")


def build() -> Archive:
    moves, accepted = build_automaton()
    opens = [rules.OPENS_TOKEN * (moves[rules.START * 256 + number] != rules.DEAD) for number in range(len(EXAMPLES))]
    pairs = [
        by_class([pair_mark(left, c) | flag for c, flag in zip(EXAMPLES, opens, strict=True)]) for left in EXAMPLES
    ]
    edges = [by_class([TOKEN_CUT * (c in neighbours) for c in EXAMPLES]) for _, _, neighbours in TOKENS]
    tables = rules.Rules(
        classes=classify_code_points(),
        traits=by_class([sum(bit for bit, members in TRAITS.items() if c in members) for c in EXAMPLES]),
        pairs=b"".join(pairs),
        moves=moves,
        tokens=accepted,
        insides=bytes([FREE, *(inside for _, inside, _ in TOKENS)]),
        edges=b"".join([by_class([]), *edges]),
    )
    return Archive.pack({}, tables._asdict())


if __name__ == "__main__":
    build().save(Path(rules.__file__).with_name("rules.bin"))
