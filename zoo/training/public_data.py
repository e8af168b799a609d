"""The public chains that a recipe trains on, with what its teacher adds to them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from zoo.artifacts.manifest import Separation, weakest
from zoo.core.chain import Chain
from zoo.core.errors import InputError, notices
from zoo.core.features import Arrays
from zoo.data.catalogue import OURS, StandIns, held_out_sets, public_split
from zoo.data.sets import proteomes
from zoo.data.sets.common import membrane_chain
from zoo.data.splits import (
    EVERY_SUBJECT,
    Split,
    distinct,
    held_out_chains,
    homologous,
    without_homologues,
)
from zoo.families.base import Architecture
from zoo.model import load
from zoo.tasks import PROFILE, TOPOLOGY
from zoo.tasks.base import Task
from zoo.tasks.membrane_metrics import membrane_kind
from zoo.training.choice import choose_split, share_out
from zoo.training.recipes import FAST_MODEL, MultitaskRecipe, Recipe
from zoo.training.teacher import Teacher

_NATURAL_LENGTHS = range(50, 501)
"""Shorter ones are mostly fragments, and a longer one teaches no more sides for its cost."""
_SPARE = 1.5
"""So many times the natural residues are drawn, as some will turn out to be barred."""


def public_data(
    heads: Sequence[Task], recipe: Recipe, seed: int, stand_ins: StandIns
) -> tuple[Split, dict[str, Separation]]:
    """The split, and how far it and its teacher were kept from each test set."""
    split, kept_from = public_split(heads, seed, recipe.holds_out_every_test, stand_ins)
    if not isinstance(recipe, MultitaskRecipe):
        if not recipe.teacher:
            return split, kept_from
        teacher = Teacher(recipe.teacher)
        split = _taught(student_split(split, heads, teacher, stand_ins), teacher, heads)
        return split, weakest(kept_from, teacher.manifest.kept_from)
    whole, split = split, choose_split(split, heads, recipe.embedded, seed)
    if not recipe.teacher:
        return split, kept_from

    teacher, tests = Teacher(recipe.teacher), held_out_sets(stand_ins=stand_ins)
    school = _School(teacher, heads, split.validation, stand_ins, seed)
    natural: list[Chain] = []
    taught = set()
    if recipe.natural_membrane_residues:
        natural = school.membrane_proteins(recipe.natural_membrane_residues)
        taught.add(TOPOLOGY.subject)
    training = split.training + natural
    if recipe.teacher_share:
        natural += school.natural(recipe.natural_residues)
        # A larger backbone is too slow for more chains than it has embedded for itself.
        its_own = choose_split(whole, teacher.heads, teacher.embedded, seed).training
        training = school.with_lessons(split.training, its_own)
        training += school.with_lessons(natural, natural)
        taught |= {task.subject for task in school.tasks}
    untaught: dict[str, Separation] = {
        name: "full" for name, test in tests.items() if test.subject not in taught
    }
    return Split(training, split.validation), weakest(
        kept_from, {**teacher.manifest.kept_from, **untaught}
    )


def student_validation(heads: Sequence[Task], seed: int, stand_ins: StandIns = OURS) -> list[Chain]:
    """The validation chains with a profile of a teacher with this seed: it learned all others."""
    validation = public_split(heads, seed, stand_ins=stand_ins)[0].validation
    return [chain for chain in validation if chain.protein.profile is not None]


def student_split(
    papers: Split, heads: Sequence[Task], teacher: Teacher, stand_ins: StandIns
) -> Split:
    """The `papers` chains that have a profile, and all that the teacher has embedded."""
    whole = public_split(teacher.heads, teacher.seed, stand_ins=stand_ins)[0]
    its_own = choose_split(whole, teacher.heads, teacher.embedded, teacher.seed)
    profiled = [chain for part in papers for chain in part if chain.protein.profile is not None]
    chains = distinct(profiled + its_own.training + its_own.validation)

    validation = student_validation(heads, teacher.seed, stand_ins)
    # The teacher's chains of this subject are apart from those already, which saves a long search.
    own_subject = public_split(heads, teacher.seed, stand_ins=stand_ins)[0].training
    apart = {chain.protein.sequence for chain in own_subject}
    unknown = [chain for chain in chains if chain.protein.sequence not in apart]
    apart |= {chain.protein.sequence for chain in without_homologues(unknown, validation)}
    return Split([chain for chain in chains if chain.protein.sequence in apart], validation)


def _taught(split: Split, teacher: Teacher, heads: Sequence[Task]) -> Split:
    """With the teacher's lessons in the subject of `heads`, its predicted profile among them."""
    if PROFILE.name not in teacher.manifest.architecture.head_names:
        raise InputError(f"{teacher.manifest.name} predicts no profile, so it cannot teach this")
    tasks = [task.name for task in teacher.heads if task.subject == heads[0].subject]
    pairs = zip(split.training, teacher.lessons(split.training), strict=True)
    taught = [replace(chain, lessons={task: own[task] for task in tasks}) for chain, own in pairs]
    return Split(taught, split.validation)


def with_labelled_heads(architecture: Architecture, split: Split) -> Architecture:
    """Without the heads that nothing would train, as when no DSSP files are at hand."""
    heads = [head for head in architecture.heads if all(any(map(head.is_in, x)) for x in split)]
    if lost := [head.name for head in architecture.heads if head not in heads]:
        notices.warning("no chain has labels for %s (see --dssp)", ", ".join(lost))
    return architecture.changed(heads=tuple(heads))


class _School:
    """A teacher's labels obey the same rules of homology as true ones."""

    def __init__(
        self,
        teacher: Teacher,
        heads: Sequence[Task],
        validation: Sequence[Chain],
        stand_ins: StandIns,
        seed: int,
    ) -> None:
        self._teacher, self._seed = teacher, seed
        self.tasks = [head for head in heads if head.name in {own.name for own in teacher.heads}]
        self._held_out = held_out_chains([*held_out_sets(stand_ins=stand_ins).values()])
        for subject in {task.subject for task in self.tasks}:
            own = [task for task in heads if task.subject == subject and task.is_reported]
            chains = [chain for chain in validation if any(task.is_in(chain) for task in own)]
            self._held_out[subject].append(chains)

    def membrane_proteins(self, residues: int) -> list[Chain]:
        """Natural ones, found by a fast model and labelled by the teacher.

        The true labels hold few proteins with one helix, so each kind gets an equal share.
        """
        chains, kinds = self._natural(), dict[str, list[Chain]]()
        found = load(FAST_MODEL).predict_many(chain.protein for chain in chains)
        for chain, prediction in zip(chains, found, strict=True):
            if kind := membrane_kind(prediction.labels[TOPOLOGY.name]):
                kinds.setdefault(kind, []).append(chain)
        chains = self._choose(list(kinds.values()), residues, TOPOLOGY.subject)
        lessons = (own[TOPOLOGY.name] for own in self._teacher.lessons(chains))
        # Only where the teacher finds a membrane too is its lesson one certain path.
        return [
            membrane_chain(chain.protein, TOPOLOGY.spell(lesson.argmax(axis=1)))
            for chain, lesson in zip(chains, lessons, strict=True)
            if (lesson.max(axis=1) == 1).all()
        ]

    def natural(self, residues: int) -> list[Chain]:
        return self._choose([self._natural()], residues) if residues else []

    def with_lessons(self, chains: Sequence[Chain], taught: Sequence[Chain]) -> list[Chain]:
        """Each of `chains` that has a sequence of `taught` then teaches every task.

        It gets no lesson in a subject whose held-out chains it is related to.
        """
        sequences = {chain.protein.sequence for chain in taught}
        unique = distinct(chain for chain in chains if chain.protein.sequence in sequences)
        subjects = sorted({task.subject for task in self.tasks})
        groups = [(subject, own) for subject in subjects for own in self._held_out[subject]]
        related = homologous(unique, *(own for _, own in groups))
        allowed: dict[str, Arrays] = {}
        for chain, hits, own in zip(unique, related.T, self._teacher.lessons(unique), strict=True):
            barred = {subject for subject, _ in compress(groups, hits)}
            allowed[chain.protein.sequence] = {
                task.name: own[task.name] for task in self.tasks if task.subject not in barred
            }
        return [replace(c, lessons=allowed.get(c.protein.sequence, {})) for c in chains]

    def _natural(self) -> list[Chain]:
        chains = distinct(Chain(protein, {}) for protein in proteomes.natural())
        order = np.random.default_rng(self._seed).permutation(len(chains))
        return [chains[index] for index in order if len(chains[index]) in _NATURAL_LENGTHS]

    def _choose(self, kinds: list[list[Chain]], residues: int, *subjects: str) -> list[Chain]:
        """Only a draw with some to spare is searched for homologues, as all would take long."""

        def within(kinds: list[list[Chain]], budget: float) -> list[list[Chain]]:
            share_out(kinds, int(budget), lengths := dict[str, int](), None)
            return [[c for c in kind if c.protein.sequence in lengths] for kind in kinds]

        kinds = within(kinds, _SPARE * residues)
        drawn = [chain for kind in kinds for chain in kind]
        groups = [group for key in (EVERY_SUBJECT, *subjects) for group in self._held_out[key]]
        allowed = {chain.protein.sequence for chain in without_homologues(drawn, *groups)}
        kinds = [[c for c in kind if c.protein.sequence in allowed] for kind in kinds]
        return [chain for kind in within(kinds, residues) for chain in kind]
