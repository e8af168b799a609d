from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import log_softmax

import zoo
from tests.helpers import random_sequence, tiny_language_model, toy_chains
from zoo.core.chain import Chain
from zoo.core.sequence import AMINO_ACIDS
from zoo.data.splits import Split
from zoo.decoding.batch import Scored
from zoo.decoding.rule import Rule
from zoo.families.keras_weights import get_weights
from zoo.families.multitask.architecture import MultitaskArchitecture
from zoo.families.rows import is_known
from zoo.tasks import PROTEIN_BINDING, SA_RELATIVE, SS8
from zoo.tasks.labelling import batch_of, label
from zoo.tasks.rule_search import RuleSearch, climb
from zoo.training.checkpoint import Run
from zoo.training.finish import write_trained
from zoo.training.natural import learn_embedding, window_pairs
from zoo.training.recipes import MultitaskRecipe
from zoo.training.rules import fit_rules
from zoo.training.samplers import ChainStream
from zoo.training.start import Start
from zoo.training.trainer import Trainer
from zoo_export.export import export

DNA = zoo.TASKS["dna_binding"]
HEADS = (SS8, DNA)
WINDOW = MultitaskArchitecture(heads=HEADS, window=5, hidden_units=16)
RECIPE = MultitaskRecipe(
    epochs=4,
    patience=4,
    pretraining_epochs=1,
    epoch_residues=12_000,
    batch_residues=256,
    learning_rate=0.02,
    dropout=0,
)


def binders(count, seed=0):
    """Every arginine binds."""
    sequences = [random_sequence(60, 500 + seed + number) for number in range(count)]
    return [
        Chain(zoo.Protein("b", s), {"dna_binding": "".join("B" if x == "R" else "." for x in s)})
        for s in sequences
    ]


SPLIT = Split(toy_chains(100) + binders(15), toy_chains(5, seed=1000) + binders(5, seed=100))


def test_large_tasks_come_first_and_then_all_get_equal_draws():
    plan, rng = Trainer(WINDOW, RECIPE, SPLIT).plan, np.random.default_rng(0)

    def labelled(epoch):
        batches = plan.batcher.batches(plan.sampler.draw(epoch, rng), rng)
        return [sum(is_known(targets[task.name]).sum() for _, targets in batches) for task in HEADS]

    history = [{"validation": score} for score in (9, 5, 4)]
    assert Run({}, history, partial_epochs=plan.sampler.partial_epochs).best_epoch == 2
    assert labelled(1) == pytest.approx([12_000, 0], rel=0.05)
    assert labelled(2) == pytest.approx([6_000, 6_000], rel=0.05)


def test_draws_run_on_across_epochs_and_favour_rare_labels():
    negatives = [Chain(c.protein, {"dna_binding": "." * 60}) for c in toy_chains(40)]
    positives = [chain for chain in binders(30) if "B" in chain.labels["dna_binding"]][:10]
    draws = ChainStream(DNA, negatives + positives, RECIPE, np.inf, [0, 7])
    drawn = Counter(map(id, draws.between(0, 1500) + draws.between(1500, 4801)))
    assert [drawn[id(chain)] for chain in negatives + positives] == [1] * 40 + [4] * 10


def test_one_stray_negative_does_not_get_half_of_the_draws():
    stray = Chain(toy_chains(1)[0].protein, {"dna_binding": "." * 60})
    draws = ChainStream(DNA, [stray, *binders(19)], RECIPE, np.inf, [0, 7])
    assert sum(chain is stray for chain in draws.between(0, 1201)) == 1


@pytest.mark.parametrize(
    "shape",
    [WINDOW, tiny_language_model(heads=HEADS, head_filters=16)],
)
def test_each_task_is_learned_from_its_own_chains(shape, tmp_path):
    start = Start(get_weights(shape.build()), has_backbone=True) if shape.backbone else Start()
    trainer = Trainer(shape, RECIPE, SPLIT, start=start)
    manifest = write_trained(tmp_path, "toy", trainer, trainer.fit(tmp_path))
    assert list(manifest.profile_rules) == (["ss8"] if shape is WINDOW else [])
    export(tmp_path, tmp_path / "onnx", "onnx")
    model, (chain,) = zoo.load(tmp_path / "onnx"), binders(1, seed=200)
    assert model.tasks == ["ss8", "ss3", "dna_binding"]
    prediction, binds = model.predict(chain.protein), DNA.true_columns([chain]) == 0
    probability = prediction.probabilities["dna_binding"][:, 0]
    assert probability[binds].min() > probability[~binds].max()
    called = zip(chain.protein.sequence, prediction.labels["dna_binding"], strict=True)
    assert {residue for residue, label in called if label == "B"} == {"R"}
    assert manifest.training["validation_accuracy"]["ss8"] > 90


def test_a_late_tasks_output_layer_is_solved_after_training(tmp_path):
    recipe = replace(RECIPE, epochs=2, learning_rate=1e-9, late_tasks={"dna_binding": 1})
    trainer = Trainer(WINDOW.changed(window=1), recipe, SPLIT, seed=0)
    trainer.plan.final_weights(trainer.fit(tmp_path).best)
    (chain,) = binders(1, seed=200)
    binding = trainer.plan.score([chain])[0].heads["dna_binding"][:, 0]
    assert chain.protein.sequence[binding.argmax()] == "R" and np.ptp(binding) > 0.05


def test_natural_windows_differ_from_their_copies_only_in_the_middle():
    real, altered = window_pairs([c.protein for c in binders(3)], 500, np.random.default_rng(0))
    assert ((real != altered) == (np.arange(13) == 6)).all()


def test_the_natural_task_puts_exchangeable_residues_together():
    rng, groups = np.random.default_rng(0), [AMINO_ACIDS[:10], AMINO_ACIDS[10:]]
    proteins = [zoo.Protein("p", "".join(rng.choice(list(groups[n % 2]), 200))) for n in range(50)]
    vectors = learn_embedding(proteins, 4, 200_000, seed=0)[:20]
    distances = np.linalg.norm(vectors[:, None] - vectors, axis=2)
    nearest = distances.argsort(axis=1)[:, 1]
    assert (nearest // 10 == np.arange(20) // 10).all()


def test_calibration_undoes_overconfidence_and_oversampling():
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(2, 40_000)) + np.array([[-2], [0]])
    truth = (logits + rng.gumbel(size=logits.shape)).argmax(axis=0)
    scores = log_softmax(2 * (logits + np.array([[1.5], [0]])), axis=0)
    search = RuleSearch(DNA, [], [], batch_of([Scored({DNA.name: scores.T})], [DNA]), {}, False)
    temperature, offsets = search.calibration(scores, scores.argmax(axis=0), truth)
    assert temperature == pytest.approx(2, abs=0.08)
    assert [row[0] - row[1] for row in offsets] == pytest.approx([-1.5, -1.5], abs=0.08)


@pytest.mark.parametrize(("run_length", "wants_viterbi"), [(20, True), (1, False)])
def test_viterbi_is_used_only_where_it_helps(run_length, wants_viterbi):
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=4000).repeat(run_length)[:4000]
    chain = Chain(
        zoo.Protein("p", "A" * 4000), {"sa_relative": zoo.TASKS["sa_relative"].spell(truth)}
    )
    heads = {"sa_relative": log_softmax(3 * np.eye(2)[truth] + rng.normal(size=(4000, 2)), axis=1)}
    rules = fit_rules([SA_RELATIVE], [chain], [chain], [Scored(heads)], may_smooth=True)
    assert bool(rules["sa_relative"].grammars) == wants_viterbi


def test_climbing_finds_the_top():
    assert climb(lambda p: -((p[0] - 1.25) ** 2) - (p[1] + 2.5) ** 2, 2) == (1.25, -2.5)


def test_an_interface_rule_ignores_length_and_calls_as_many_as_there_are():
    rng, task, chains, scored = np.random.default_rng(0), "protein_binding", [], []
    for length in [50, 200, 800] * 30:
        evidence = rng.normal(-1, 1, length)
        binds = rng.logistic(size=length) < evidence - 0.7 * np.log(length / 200)
        labels = {task: "".join(np.where(binds, "B", "."))}
        chains.append(Chain(zoo.Protein("p", "A" * length), labels))
        scored.append(Scored({task: log_softmax(np.c_[evidence, 0 * evidence], axis=1)}))
    rules = fit_rules([PROTEIN_BINDING], chains, chains, scored, may_smooth=False)
    results = label(scored, [PROTEIN_BINDING], rules)
    calls = [own["labels"][task].count("B") for own in results]
    assert sum(calls) == pytest.approx(sum(c.labels[task].count("B") for c in chains), rel=0.1)
    assert sum(calls[::3]) / 50 == pytest.approx(sum(calls[2::3]) / 800, rel=0.2)


def test_an_ss3_weight_prefers_the_likelier_class():
    batch = batch_of(
        [Scored({"ss8": np.log([[0.3, 0.3, 0.01, 0.02, 0.01, 0.01, 0.01, 0.34]])})], [SS8]
    )
    assert [SS8.decoder.choose(batch, Rule(ss3_weight=w), {})[0] for w in (0, 0.3)] == [7, 0]
