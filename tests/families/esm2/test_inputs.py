import numpy as np
import pytest

from tests.helpers import random_sequence
from zoo.core.features import tokenise
from zoo.families.esm2.inputs import END, START, to_tokens, windowed


def one(network, residues):
    return next(windowed(lambda rows: (network(row["tokens"]) for row in rows), [residues]))[1:-1]


@pytest.mark.parametrize("length", [1, 1022, 1023, 1854, 1855, 5000])
def test_windows_cover_a_protein_and_mark_only_its_real_ends(length):
    residues, seen = tokenise(random_sequence(length)), []

    def network(tokens):
        seen.append(tokens)
        return tokens[:, None].astype(np.float32)

    np.testing.assert_allclose(one(network, residues)[:, 0], to_tokens(residues)[1:-1], 1e-6)
    assert max(map(len, seen)) <= 1024 and (len(seen) == 1) == (length <= 1022)
    every = np.concatenate(seen).tolist()
    assert every.count(START) == every.count(END) == 1


def test_windows_that_disagree_leave_no_seam():
    levels = iter([0.0, 1.0, 0.0])
    blended = one(lambda tokens: np.full((len(tokens), 1), next(levels)), np.zeros(2500, int))
    assert blended.max() == 1 and np.abs(np.diff(blended[:, 0])).max() < 0.02
