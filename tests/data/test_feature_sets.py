import re

from tests.helpers import needs_data
from zoo.data.sets import binding, qi, tmbed
from zoo.tasks import CLEAVAGE


def test_tmbed_labels_are_respelled_and_only_membrane_proteins_have_sides(tmp_path):
    text = ">a\r\nMKTLLVAW\r\nSSU2Hh1U\r\n>b\r\nMKTW\r\nSS22\r\n>c\r\nMKTW\r\nU1Bb\r\n"
    (tmp_path / "fold.fasta").write_text(text)
    chains = tmbed.read_file(tmp_path / "fold.fasta")
    assert [chain.labels["topology"] for chain in chains] == ["SS?OMMI?", "SS..", "?IBB"]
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
