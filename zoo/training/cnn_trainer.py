"""Training Busia & Jaitly's networks, with scheduled sampling for the conditioned one."""

from collections.abc import Sequence

import numpy as np

from zoo.architecture import ConvArchitecture
from zoo.data.chain import Chain
from zoo.data.splits import Split
from zoo.evaluation.metrics import share_correct
from zoo.features import NO_LABEL, Arrays, encode
from zoo.models.cnn import build_cnn
from zoo.models.layers import KernelLimit
from zoo.models.weights import get_weights
from zoo.runtime.beam import DEFAULT_BEAM
from zoo.runtime.labelling import Batch, Scored
from zoo.tasks import TASKS
from zoo.training.decoding import KerasDecoder, mix_labels
from zoo.training.examples import Example, Rows, augment, batches_of, to_rows
from zoo.training.initialise import initialise
from zoo.training.recipes import CnnRecipe
from zoo.training.rules import true_labels
from zoo.training.scoring import score_chains
from zoo.training.trainer import Start, Trainer, masked_loss

SIDE_TASKS = (TASKS["sa_relative"], TASKS["sa_absolute"])


class CnnTrainer(Trainer):
    architecture: ConvArchitecture
    recipe: CnnRecipe
    tries_viterbi = False

    def __init__(
        self, architecture: ConvArchitecture, recipe: CnnRecipe, split: Split, seed: int
    ) -> None:
        super().__init__(architecture, recipe, split, seed)
        (self.task,), self.head = architecture.tasks, architecture.heads[0]
        self.score_name = "likelihood %" if self.task.rare else "accuracy"
        side_tasks = [task for task in SIDE_TASKS if recipe.side_task_weight and task != self.task]
        self.tasks = [self.task, *side_tasks]
        limit = KernelLimit(recipe.max_norm, recipe.centred_kernels)
        self.model = build_cnn(architecture, side_tasks, recipe.dropout, limit)
        self.decoder = KerasDecoder(architecture) if architecture.conditioned else None
        examples = self.draw_epoch(np.random.default_rng(0))
        truth = [example.targets[self.head] for example in examples]
        steps = len(self.pack(examples, truth if self.decoder else None))
        weights = {task.name: recipe.side_task_weight for task in side_tasks} | {self.head: 1.0}
        self._compile(masked_loss, weights, steps)

    def score(self, chains: Sequence[Chain], beam: int = DEFAULT_BEAM) -> list[Scored]:
        if self.decoder is None:
            return score_chains(self.model, self.architecture, chains)
        self.decoder.set_weights(get_weights(self.model))
        paths = self.decoder.search([encode(chain.protein) for chain in chains], beam)
        return [Scored({self.head: outputs}, labels) for labels, outputs in paths]

    def validate(self) -> float:
        chains = self.split.validation
        truth, batch = true_labels(chains, self.task), Batch(self.score(chains, beam=1))
        if self.task.rare:  # Never calling a rare label is hard to beat for accuracy.
            known = np.flatnonzero(truth != NO_LABEL)
            return 100 * float(np.exp(batch.scores[self.head][truth[known], known].mean()))
        labels = batch.scores[self.head].argmax(axis=0)
        return 100 * share_correct(truth, labels)

    def draw_epoch(self, rng: np.random.Generator) -> list[Example]:
        """Every chain that has a profile and a draw of the others, shuffled and augmented."""
        drawn = [chain for chain in self.split.training if chain.protein.profile is not None]
        bare = [chain for chain in self.split.training if chain.protein.profile is None]
        wanted = round(self.recipe.bare_chain_share * len(drawn)) if drawn else len(bare)
        drawn += [bare[index] for index in rng.permutation(len(bare))[:wanted]]
        return [
            augment(drawn[i], self.tasks, self.recipe, rng) for i in rng.permutation(len(drawn))
        ]

    def pack(self, examples: Sequence[Example], contexts: list[np.ndarray] | None) -> list[Rows]:
        """Without the last row, whose padding would wreck batch normalisation for a step."""
        rows = to_rows(examples, self.architecture.margin, self.recipe.batch_residues, contexts)
        return batches_of(rows, np.arange(max(1, len(rows[1][self.head]) - 1)), size=1)

    def _initialise(self, weights: Arrays, start: Start, rng: np.random.Generator) -> None:
        initialise(weights, self.architecture, self.recipe, self.split.training, start, rng)

    def _batches(self, epoch: int, rng: np.random.Generator) -> list[Rows]:
        examples = self.draw_epoch(rng)
        if self.decoder is None:
            return self.pack(examples, None)
        self.decoder.set_weights(get_weights(self.model))
        samples = self.decoder.sample([example.features for example in examples], rng)
        rate = self.recipe.sampling_rate(int(self.model.optimizer.iterations.numpy()))
        contexts = [
            mix_labels(example.targets[self.head], sample, rate, rng)
            for example, sample in zip(examples, samples, strict=True)
        ]
        return self.pack(examples, contexts)
