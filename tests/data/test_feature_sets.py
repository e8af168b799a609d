import re

from tests.helpers import needs_data
from zoo.data import feature_sets as sets


def test_tmbed_labels_are_respelled_and_only_membrane_proteins_have_sides(tmp_path):
    text = ">a\r\nMKTLLVAW\r\nSSU2Hh1U\r\n>b\r\nMKTW\r\nSS22\r\n>c\r\nMKTW\r\nU1Bb\r\n"
    (tmp_path / "fold.fasta").write_text(text)
    chains = sets.read_tmbed(tmp_path / "fold.fasta")
    assert [chain.labels["topology"] for chain in chains] == ["SS?OMMI?", "SS..", "?IBB"]
    assert [chain.labels["signal_peptide"] for chain in chains] == ["SS?....?", "SS..", "?..."]


@needs_data
def test_the_public_sets_have_their_published_sizes():
    def size(chains):
        return len(chains), sum(map(len, chains))

    membrane = sets.qi_membrane()
    assert size(membrane[:1457]) == (1457, 460_780) and size(membrane[1457:]) == (2816, 1_058_598)
    assert sum(not re.search("[IO]", c.labels["topology"]) for c in membrane[:1457]) == 1087
    assert size(sets.qi_coils()) == (765, 444_138)
    assert sum(chain.labels["dna_binding"].count("B") for chain in sets.qi_dna()) == 23_862
    assert size(sets.dna_set("DNA_Test_129")) == (129, 37_515)
    assert sum(chain.protein.profile is not None for chain in sets.ppi_set("Test_60")) == 60
    truth, tmbed = sets.tmbed_test(), sets.tmbed_test("cv_00.pred")
    assert len(truth) == 1265 and [c.protein.id for c in truth] == [c.protein.id for c in tmbed]


@needs_data
def test_both_sources_end_a_signal_peptide_on_its_small_residue():
    for chains in (sets.qi_membrane()[:1457], sets.qi_membrane()[1457:], sets.tmbed_fold(1)):
        ends = [
            c.protein.sequence[c.truth("cleavage").find("C")]
            for c in chains
            if "C" in c.truth("cleavage")
        ]
        assert ends.count("A") > 0.4 * len(ends)
