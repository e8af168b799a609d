import re

import numpy as np
import pytest

import zoo
from tests.helpers import EXAMPLES, GLYCOPHORIN, INSULIN, UBIQUITIN, ZIPPER, random_profile

# UniProt P37840, P31109, P0A917, P0A858 and P0ADY3, and the zinc fingers of P08046.
SYNUCLEIN = (
    "MDVFMKGLSKAKEGVVAAAEKTKQGVAEAAGKTKEGVLYVGSKTKEGVVHGVATVAEKTKEQVTNVGGAVVTGVTAVAQKTVEGAGSIAA"
    "ATGFVKKDQLGKNEEGAPQEGILEDMPVDPDNEAYEMPSEEGYQDYEPEA"
)
TAIL_ANCHORED_SNARE = (
    "MSSSTPFDPYALSEHDEERPQNVQSKSRTAELQAEIDDTVGIMRDNINKVAERGERLTSIEDKADNLAVSAQGFKRGANRVRKAMWYKDL"
    "KMKMCLALVIIILLVVIIVPIAVHFSR"
)
OMPX = (
    "MKKIACLSALAAVLAFTAGTSVAATSTVTGGYAQSDAQGQMNKMGGFNLKYRYEEDNSPLGVIGSFTYTEKSRTASSGDYNKNQYYGITA"
    "GPAYRINDWASIYGVVGVGYGKFQTTEYPTYKHDTSDYGFSYGAGLQFNPMENVALDFSYEQSRIRSVDVGTWIAGVGYRF"
)
ISOMERASE = (
    "MRHPLVMGNWKLNGSRHMVHELVSNLRKELAGVAGCAVAIAPPEMYIDMAKREAEGSHIMLGAQNVDLNLSGAFTGETSAAMLKDIGAQY"
    "IIIGHSERRTYHKESDELIAKKFAVLKEQGLTPVLCIGETEAENEAGKTEEVCARQIDAVLKTQGAAAFEGAVIAYEPVWAIGTGKSATP"
    "AQAQAVHKFIRDHIAKVDANIAEQVIIQYGGSVNASNAAELFAQPDIDGALVGGASLKADAFAVIVKAAEAAKQA"
)
RIBOSOMAL_PROTEIN = (
    "MIQEQTMLNVADNSGARRVMCIKVLGGSHRRYAGVGDIIKITIKEAIPRGKVKKGDVLKAVVVRTKKGVRRPDGSVIRFDGNACVLLNNN"
    "SEQPIGTRIFGPVTRELRSEKFMKIISLAPEVL"
)
ZINC_FINGERS = (
    "MERPYACPVESCDRRFSRSDELTRHIRIHTGQKPFQCRICMRNFSRSDHLTTHIRTHTGEKPFACDICGRKFARSDERKRHTKIHLRQKD"
)


@pytest.fixture(params=["esm2_35m", "esm2_8m"])
def labels_of(request):
    return lambda sequence: request.getfixturevalue(request.param).predict(sequence).labels


def test_sides_and_strands(labels_of):
    assert re.fullmatch("I+M+O+", labels_of(TAIL_ANCHORED_SNARE)["topology"])
    assert re.fullmatch("S+(I+B+O+B+){4}I*", labels_of(OMPX)["topology"])


def test_disorder(labels_of):
    assert labels_of(SYNUCLEIN)["disorder"].count("D") > 100
    assert "D" not in labels_of(ISOMERASE)["disorder"][5:-5]
    glycophorin = labels_of(GLYCOPHORIN)
    assert ("M", "D") not in zip(glycophorin["topology"], glycophorin["disorder"], strict=True)


def partners(labels):
    return {own for own in ("dna", "rna", "metal") if "B" in labels[f"{own}_binding"]}


def test_binders_are_told_from_other_proteins(labels_of):
    assert partners(labels_of(ZINC_FINGERS)) >= {"dna", "metal"}
    assert partners(labels_of(RIBOSOMAL_PROTEIN)) == {"rna"}
    assert not partners(labels_of(ISOMERASE)) & {"dna", "rna"}
    assert not partners(labels_of(UBIQUITIN))


def test_the_default_finds_no_further_partner(esm2_35m):
    assert partners(esm2_35m.predict(ZINC_FINGERS).labels) == {"dna", "metal"}
    assert not partners(esm2_35m.predict(ISOMERASE).labels)


def test_an_interface_stays_in_a_fusion(esm2_35m):
    predictions = esm2_35m.predict_many([UBIQUITIN, ISOMERASE + "GSGS" + UBIQUITIN])
    alone, fused = (p.probabilities["protein_binding"][-76:, 0] for p in predictions)
    assert np.corrcoef(alone, fused)[0, 1] > 0.7
    assert fused.mean() == pytest.approx(alone.mean(), rel=0.25)


def test_the_geometry_of_a_helix_and_a_strand(esm2_35m):
    values, helix, strand = esm2_35m.predict(UBIQUITIN).values, slice(23, 32), slice(2, 6)
    assert np.allclose(values["phi"][helix], -63, atol=15)
    assert np.allclose(values["psi"][helix], -42, atol=15)
    assert np.allclose(values["psi"][strand], 130, atol=30)
    assert values["rsa"][25] < 0.15 < 0.4 < values["rsa"][31]  # Val26 is buried, Asp32 exposed.


def test_known_proteins_get_their_features(many_task_model):
    proteins = [GLYCOPHORIN, INSULIN, ZIPPER, UBIQUITIN]
    glycophorin, insulin, zipper, ubiquitin = (
        p.labels for p in many_task_model.predict_many(proteins)
    )
    assert re.fullmatch("S{17,25}O+M+I+", glycophorin["topology"])
    assert glycophorin["topology"][95:110] == "M" * 15
    assert re.fullmatch(r"S{22,26}\.+", insulin["topology"])
    assert zipper["coiled_coil"][8:22] == "abcdefg" * 2
    assert ubiquitin["topology"] == ubiquitin["coiled_coil"] == "." * 76


def test_every_task_has_labels_and_probabilities(many_task_model):
    prediction = many_task_model.predict(GLYCOPHORIN)
    assert [*prediction.labels, *prediction.values] == many_task_model.tasks
    assert many_task_model.tasks[:9] == list(zoo.TASKS)[:9]
    for name, task in list(zoo.TASKS.items())[: len(prediction.labels)]:
        assert prediction.probabilities[name].shape == (len(GLYCOPHORIN), len(task.letters))
        np.testing.assert_allclose(prediction.probabilities[name].sum(axis=1), 1, atol=1e-5)
    signal, topology = (prediction.probabilities[t][:, 0] for t in ("signal_peptide", "topology"))
    assert (signal == topology).all()


def test_only_heads_that_trained_on_profiles_see_one(multitask):
    bare, profiled = (multitask.predict(INSULIN, p) for p in (None, random_profile(INSULIN)))
    same = [t for t in bare.labels if (bare.probabilities[t] == profiled.probabilities[t]).all()]
    assert same == ["topology", "signal_peptide", "coiled_coil", "dna_binding"]


def test_a_language_model_refuses_a_profile(esm2_8m):
    names = "cnn, cnn_ensemble, conditioned_cnn, conditioned_cnn_ensemble, multitask, window_mlp"
    with pytest.raises(zoo.InputError, match=f"do are {names}"):
        esm2_8m.predict(UBIQUITIN, random_profile(UBIQUITIN))


def test_a_long_protein_is_labelled_alike_in_every_window(esm2_8m):
    myoglobin = EXAMPLES[2].sequence
    labels = esm2_8m.predict(myoglobin * 20).labels
    helix = [labels["ss3"].count("H", n * 153, (n + 1) * 153) for n in range(20)]
    assert min(helix) > 90 and "S" not in labels["topology"]


def test_labelling_that_overlaps_the_network_changes_nothing(esm2_8m, monkeypatch):
    proteins = [ZIPPER, GLYCOPHORIN, "M", INSULIN, UBIQUITIN] * 2
    expected = [p.labels for p in esm2_8m.predict_many(proteins)]
    monkeypatch.setattr("zoo.runtime.predictor._OVERLAP_RESIDUES", 10)
    done = []
    assert [p.labels for p in esm2_8m.predict_many(proteins, done.append)] == expected
    assert sum(done) == sum(map(len, proteins))
