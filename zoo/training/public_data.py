"""The public chains that a recipe trains on, with what its teacher adds to them."""

from collections.abc import Sequence
from dataclasses import replace

from zoo.artifacts.manifest import Separation, weakest
from zoo.core.chain import Chain
from zoo.core.errors import InputError, notices
from zoo.data.catalogue import OURS, StandIns, held_out_sets, public_split
from zoo.data.splits import (
    Split,
    distinct,
    without_homologues,
)
from zoo.families.base import Architecture
from zoo.tasks import PROFILE, TOPOLOGY
from zoo.tasks.base import Task
from zoo.training.choice import choose_split
from zoo.training.recipes import MultitaskRecipe, Recipe
from zoo.training.school import School
from zoo.training.teacher import Teacher


def public_data(
    heads: Sequence[Task], recipe: Recipe, seed: int, stand_ins: StandIns
) -> tuple[Split, dict[str, Separation]]:
    """The split, and how far it and its teacher were kept from each test set."""
    split, kept_from = public_split(heads, seed, recipe.holds_out_every_test, stand_ins)
    if not isinstance(recipe, MultitaskRecipe):
        if not recipe.teacher:
            return split, kept_from
        teacher = Teacher(recipe.teacher)
        if PROFILE.name not in teacher.manifest.architecture.head_names:
            raise InputError(
                f"{teacher.manifest.name} predicts no profile, so it cannot teach this; "
                "take esm2_150m, or a model that was trained with its recipe"
            )
        split = _taught(student_split(split, heads, teacher, stand_ins), teacher, heads)
        return split, weakest(kept_from, teacher.manifest.kept_from)
    whole, split = split, choose_split(split, heads, recipe.embedded, seed)
    if not recipe.teacher:
        return split, kept_from

    teacher, tests = Teacher(recipe.teacher), held_out_sets(stand_ins=stand_ins)
    school = School(teacher, heads, split.validation, stand_ins, seed)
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
