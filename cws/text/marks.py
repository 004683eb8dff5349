"""Marks on the gap before a character. Odd marks cut, even ones join, and the higher mark wins."""

FREE = 0
RULE_CUT = 1
SOFT_JOIN = 2  # between scripts, as in MP3: a default that a user's entry may overrule
TOKEN_CUT = 3  # at the end of a URL, an address or an emoji
RULE_JOIN = 4
ENTRY_CUT, ENTRY_JOIN = 5, 6
KEEP_CUT, KEEP_JOIN = 7, 8
FORCED_CUT, FORCED_JOIN = 9, 10
FORBIDDEN_CUT = 11  # only ever put on a gap that is free or softly joined
GRAPHEME_JOIN = 12
MARK_COUNT = 16

REASONS = {
    RULE_CUT: "rule",
    SOFT_JOIN: "rule",
    TOKEN_CUT: "rule",
    RULE_JOIN: "rule",
    FORBIDDEN_CUT: "forbidden entry",
    ENTRY_CUT: "user entry",
    ENTRY_JOIN: "user entry",
    KEEP_CUT: "kept pattern",
    KEEP_JOIN: "kept pattern",
    FORCED_CUT: "forced entry",
    FORCED_JOIN: "forced entry",
    GRAPHEME_JOIN: "grapheme cluster",
}
