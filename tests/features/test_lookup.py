import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cws.corpus.table import Column
from cws.features import columns
from cws.features.alphabet import code_points, end_to_end
from cws.features.hashing import distinct, place
from cws.features.strings import feature_keys, hash_strings
from cws.features.template import parse_template
from cws.features.trie import FIRST_LIST, SECOND_LIST, build_trie


@given(st.lists(st.integers(-(2**63), 2**63 - 1) | st.integers(0, 50).map(lambda n: n << 32)))
def test_every_key_gets_its_own_slot(values):
    keys = np.array(values, np.int64)
    unique, numbers = distinct(keys)
    _, slots, taken = place(unique)
    assert (unique[numbers] == keys).all() and len(set(taken)) == len(set(values)) and (taken < slots).all()


@given(
    st.dictionaries(st.text("ab", min_size=1, max_size=11), st.sampled_from([2, 4, 6])), st.text("ab ", max_size=600)
)
def test_lexicon_columns_match_a_plain_search(words, text):
    text = f"  {text}  "
    trie, _ = build_trie(*end_to_end(list(words)), np.array(list(words.values()), np.uint8), "i")
    found = np.zeros((columns.COLUMN_COUNT, len(text) + columns.SLACK), np.uint16)
    found[0, : len(text)] = code_points(text)
    columns.derive_matches(found, trie, np.array([2, len(text)]), np.zeros_like(found[0]))
    expected = np.zeros_like(found)
    for length in range(2, columns.LONGEST_MATCH + 1):
        for start in range(len(text) - length):
            for flag, shift in ((FIRST_LIST, 0), (SECOND_LIST, columns.SECOND)):
                if words.get(text[start : start + length], 0) & flag:
                    places = {
                        columns.BEGINS: start,
                        columns.ENDS: start + length - 1,
                        columns.THROUGH: slice(start + 1, start + length - 1),
                    }
                    for column, at in places.items():
                        expected[column + shift, at] = min(length, columns.LONGEST)
    assert (found == expected)[columns.BEGINS :, : len(text)].all()


def test_a_key_is_the_hash_of_the_expanded_string():
    template = parse_template(["U1:%x[-2,0]/%x[1,0]!"], 1)
    keys = feature_keys(template, [Column(["a/", "甲"], np.array([0, 1, 1], np.int32))], np.array([[0, 2], [2, 3]]))
    assert keys[0].tolist() == hash_strings(["U1:_B-2/甲!", "U1:_B-1/_B+1!", "U1:_B-2/_B+1!"])[:, 0].tolist()
