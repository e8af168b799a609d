import re

import numpy as np

from tests.helpers import needs_data
from zoo.data.sets import binding, disorder, flip, geometry, pisces, qi, scannet, tmbed, uniswiss
from zoo.tasks import CLEAVAGE, RSA, TOPOLOGY


def test_tmbed_labels_are_respelled_and_only_membrane_proteins_have_sides(tmp_path):
    text = ">a\r\nMKTLLVAW\r\nSSU2Hh1U\r\n>b\r\nMKTW\r\nSS22\r\n>c\r\nMKTW\r\nU1Bb\r\n"
    (tmp_path / "fold.fasta").write_text(text)
    chains = tmbed.read_file(tmp_path / "fold.fasta")
    assert [TOPOLOGY.truth(chain) for chain in chains] == ["SS?OMMI?", "SS..", "?IBB"]
    assert TOPOLOGY.spell(TOPOLOGY.targets(chains[1]).argmax(axis=1)) == "SSOO"
    assert [chain.labels["signal_peptide"] for chain in chains] == ["SS?....?", "SS..", "?..."]


@needs_data
def test_the_public_sets_have_their_published_sizes():
    def size(chains):
        return len(chains), sum(map(len, chains))

    membrane = qi.membrane()
    assert size(membrane[:1457]) == (1457, 460_780) and size(membrane[1457:]) == (2816, 1_058_598)
    assert sum(not re.search("[IO]", c.labels["topology"]) for c in membrane[:1457]) == 1087
    assert size(qi.coils()) == (765, 444_138)
    assert sum(chain.labels["dna_binding"].count("B") for chain in qi.dna()) == 23_862
    assert size(binding.dna("DNA_Test_129")) == (129, 37_515)
    assert sum(chain.protein.profile is not None for chain in binding.interfaces("Test_60")) == 60
    truth, theirs = tmbed.scored_fold(), tmbed.scored_fold("cv_00.pred")
    assert len(truth) == 1265 and [c.protein.id for c in truth] == [c.protein.id for c in theirs]


@needs_data
def test_both_sources_end_a_signal_peptide_on_its_small_residue():
    for chains in (qi.membrane()[:1457], qi.membrane()[1457:], tmbed.fold(1)):
        ends = [
            c.protein.sequence[CLEAVAGE.truth(c).find("C")]
            for c in chains
            if "C" in CLEAVAGE.truth(c)
        ]
        assert ends.count("A") > 0.4 * len(ends)


@needs_data
def test_the_sets_of_the_language_models_are_read_whole_and_the_right_way_round():
    def letters(chains, task):
        return "".join(chain.labels[task] for chain in chains)

    assert letters(flip.disorder(), "disorder").count("D") == 186_876
    assert letters(pisces.read(), "ss8").count("?") > 100_000
    assert [len(disorder.caid3(name)) for name in ("pdb", "nox")] == [319, 204]
    assert (len(disorder.disprot()), len(scannet.read())) == (2246, 6173)
    assert len(uniswiss.binders("Tst")) == len(uniswiss.non_binders("Tst")) == 381
    sites = [letters(binding.metal(name, "test"), "metal_binding") for name in binding.METALS]
    merged = letters(binding.all_metals("test"), "metal_binding").count("B")
    assert 0.95 < merged / "".join(sites).count("B") <= 1

    chains = geometry.read()
    assert (len(chains), sum(map(RSA.is_in, chains))) == (6454, 2874)
    in_helix = np.array(list(letters(chains, "ss8"))) == "H"
    for angle, usual in [("phi", -63), ("psi", -42)]:
        angles = np.concatenate([chain.labels[angle] for chain in chains])
        assert abs(np.nanmedian(angles[in_helix]) - usual) < 3
