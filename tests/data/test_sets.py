import gzip

import numpy as np
import pytest

import zoo
from tests.helpers import needs_data, run_zoo
from zoo.core.features import encode
from zoo.data.sets import cb513, cullpdb, netsurfp, profiles, qi
from zoo.data.sets.zhou import read_arrays


@needs_data
@pytest.mark.parametrize(
    ("reader", "chains", "labelled"),
    [
        (cb513.without_profiles, 514, 84_765),
        (cb513.with_profiles, 493, 83_409),
        (cullpdb.read, 5_534, 1_183_318),
        (profiles.structure, 6_453, 1_287_462),
        (qi.structure, 11_794, 2_518_596),
    ],
)
def test_sizes_are_the_published_ones(reader, chains, labelled):
    read = reader()
    labels = "".join(chain.labels["ss8"] for chain in read).replace("?", "")
    assert (len(read), len(labels), set(labels)) == (chains, labelled, set("HGIEBTSC"))


@needs_data
def test_profile_columns_are_in_order_and_hydrophobic_residues_are_buried():
    test, training = cb513.with_profiles()[:50], profiles.structure()[:50]
    for chains in (test, training):
        residues, profile = map(
            np.concatenate, zip(*(encode(c.protein) for c in chains), strict=True)
        )
        assert [profile[residues == n].mean(axis=0).argmax() for n in range(20)] == list(range(20))
        assert profile.max() >= 5
    burial = np.array(list("".join(chain.labels["sa_relative"] for chain in training)))
    isoleucine, lysine = ((burial[residues == token] == "B").sum() for token in (9, 11))
    assert isoleucine > 3 * lysine


def test_netsurfp_scores_resolved_residues_inside_the_mask(tmp_path):
    path = tmp_path / "set.csv"
    path.write_text(
        "input, dssp3, dssp8, disorder, cb513_mask\n"
        "M K T A,C H H C,C G H T,0.0 1.0 1.0 1.0,1.0 1.0 1.0 0.0\n"
    )
    (chain,) = netsurfp.read_csv(path)
    assert (chain.protein.sequence, chain.labels) == ("MKTA", {"ss8": "?GH?", "disorder": "D..?"})


@pytest.fixture
def zhou_file(tmp_path):
    array = np.zeros((1, 700, 57))
    array[0, 3:, [21, 30, 56]] = 1  # No sequence.
    array[0, [0, 1, 2], [2, 9, 20]] = 1  # E, M, X.
    array[0, [0, 1, 2], [22, 27, 24]] = 1  # Coil, helix, strand.
    array[0, 0, 33:35] = 1
    array[0, :3, 35:56] = 0.5
    array[0, 0, 35 + 3] = 1 / (1 + np.exp(-4))  # E scores 4.
    array[0, 1, 35 + 20] = 1 / (1 + np.exp(3))  # Y, which comes after X, scores -3.
    with gzip.open(tmp_path / "set.npy.gz", "wb") as file:
        np.save(file, array.reshape(1, -1))
    return tmp_path / "set.npy.gz"


def test_zhou_arrays(zhou_file):
    (chain,) = read_arrays(zhou_file)
    expected = np.zeros((3, 20))
    expected[0, 6], expected[1, 18] = 4, -3
    assert chain.protein.sequence == "EMX"
    assert chain.labels == {"ss8": "CHE", "sa_relative": "EBB", "sa_absolute": "EBB"}
    np.testing.assert_allclose(chain.protein.profile, expected, atol=1e-5)
    assert "residues\t3\n" in run_zoo("evaluate", zhou_file).stdout


def test_other_arrays_are_refused(tmp_path):
    np.save(tmp_path / "a.npy", np.zeros((2, 5)))
    np.save(tmp_path / "b.npy", np.array([{}]))
    with pytest.raises(zoo.InputError, match=r"a\.npy: the shape is \(2, 5\)"):
        read_arrays(tmp_path / "a.npy")
    with pytest.raises(zoo.InputError, match=r"b\.npy: cannot be read"):
        read_arrays(tmp_path / "b.npy")
