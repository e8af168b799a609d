import re
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from zoo.decoding.viterbi import Viterbi, learn_grammar

GRAMMAR = learn_grammar(["..MMM..", ".MM.x.MMM.", "x..", "."], {"M": (2, 3)})
ROWS = {".": 0, "M": 1, "x": 2}


def path_score(text, scores):
    moves = map("".join, pairwise(f"^{re.sub('M+', 'M', text)}$"))
    lengths = [str(len(run)) for run in re.findall("M+", text)]
    return (
        sum(GRAMMAR["moves"].get(move, -np.inf) for move in moves)
        + sum(GRAMMAR["lengths"]["M"].get(length, -np.inf) for length in lengths)
        + sum(scores[ROWS[letter], position] for position, letter in enumerate(text))
    )


def test_moves_are_the_frequencies_in_the_texts():
    assert GRAMMAR["moves"]["^x"] == pytest.approx(np.log(1 / 4), abs=1e-3)
    assert GRAMMAR["moves"]["M."] == 0 and "xM" not in GRAMMAR["moves"]
    assert GRAMMAR["lengths"]["M"]["3"] > GRAMMAR["lengths"]["M"]["2"]


@given(st.lists(st.integers(1, 7), min_size=1, max_size=4), st.integers(0, 1000))
def test_any_batch_equals_exhaustive_search(lengths, seed):
    scores = 3 * np.random.default_rng(seed).standard_normal((3, sum(lengths)))
    rows = Viterbi(GRAMMAR, ROWS).decode(scores, np.array(lengths))
    for start, end in pairwise(np.cumsum([0, *lengths])):
        texts = map("".join, product(ROWS, repeat=end - start))
        best = max(texts, key=lambda text: path_score(text, scores[:, start:end]))
        assert "".join(".Mx"[row] for row in rows[start:end]) == best
