"""Which task a user's labels belong to."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from zoo.core.chain import UNLABELLED, Chain, Truth
from zoo.core.errors import InputError, located
from zoo.data.labelled import UNNAMED
from zoo.tasks import QI_HEADS, RSA, SS8, TASKS, AnyTask
from zoo.tasks.base import Task
from zoo.tasks.letters import LetterTask, of_letters
from zoo.tasks.numbers import NumberTask, of_numbers
from zoo.tasks.own import own_number_task, own_task

_RARE_SHARE = 0.25
_TAKEN_NAMES = "id position residue profile residues labels tokens parents real embeddings length"


def task_to_train(chains: Sequence[Chain], name: str | None) -> AnyTask:
    """One of ours if it is named, or if the labels are DSSP's. Else the labels make their own."""
    name = name or (SS8.name if _are_all_dssp(chains) else UNNAMED)
    if name in TASKS and _is_meant(TASKS[name], chains):
        return TASKS[name]
    _check_name(name)
    if _has_numbers(chains):
        numbers = np.concatenate([_numbers(chain) for chain in chains])
        if len(np.unique(known := numbers[~np.isnan(numbers)])) < 2:
            raise InputError(f"{name} needs two or more different numbers")
        return own_number_task(name, known)
    counts = Counter("".join(map(_letters, chains)).replace(UNLABELLED, ""))
    if len(counts) < 2:
        raise InputError(f"{name} needs two or more different labels, and has {''.join(counts)!r}")
    (common, _), (scarce, count), *others = counts.most_common()
    if not others and count < _RARE_SHARE * counts.total():
        return own_task(name, scarce + common, rare=scarce)
    return own_task(name, "".join(sorted(counts)))


def _is_meant(task: Task, chains: Sequence[Chain]) -> bool:
    """A name such as `disorder` is also an obvious one for a task with letters of one's own."""
    if task in QI_HEADS or _are_all_dssp(chains):
        return True
    if isinstance(task, LetterTask) and not _has_numbers(chains):
        return set("".join(map(_letters, chains))) <= {*task.letters, UNLABELLED}
    return isinstance(task, NumberTask) and _has_numbers(chains)


def _check_name(name: str) -> None:
    """It becomes a graph's output and a table's column."""
    if not re.fullmatch("[A-Za-z][A-Za-z0-9_]{0,39}", name):
        raise InputError(f"a task's name is up to 40 letters, digits and _, not {name!r}")
    taken = [*_TAKEN_NAMES.split(), *(head.name for head in QI_HEADS)]
    if name in taken or name.startswith(("past_", "next_")):
        raise InputError(f"{name!r} has another meaning here; give the task another name")


def tasks_to_score(
    chains: Sequence[Chain], tasks: Mapping[str, Task], name: str | None
) -> list[Task]:
    """Without a name: those that DSSP gives, or the narrowest task that holds the labels."""
    if name is not None and name not in tasks:
        raise InputError(f"the model has no task {name!r}; it has {', '.join(tasks)}")
    if name is not None or len(tasks) == 1:
        return [tasks[name or next(iter(tasks))]]
    if _are_all_dssp(chains):
        return [task for task in tasks.values() if any(map(task.is_in, chains))]
    breadths: dict[Task, float] = {}
    if _has_numbers(chains):
        breadths |= {task: task.high - task.low for task in of_numbers(tasks.values())}
    else:
        breadths |= {task: task.width for task in of_letters(tasks.values())}
    fitting = [task for task in breadths if _fits(chains, task)]
    fitting = [task for task in fitting if breadths[task] == min(breadths[own] for own in fitting)]
    if len(fitting) != 1:
        names = ", ".join(task.name for task in fitting) or "none of the model's tasks"
        raise InputError(f"the labels fit {names}; name their task with --task")
    return fitting


def with_tasks(chains: Sequence[Chain], tasks: Sequence[Task]) -> list[Chain]:
    """The chains with their labels as those of `tasks`."""
    named = [Chain(c.protein, {task.name: _as_task(c, task) for task in tasks}) for c in chains]
    if not (labelled := [c for c in named if any(task.is_in(c) for task in tasks)]):
        has_no_lone_chain = RSA in tasks and _are_all_dssp(chains)
        why = f"; only a DSSP file of one chain gives {RSA.name}" if has_no_lone_chain else ""
        raise InputError(f"no residue has a label{why}")
    return labelled


def _are_all_dssp(chains: Sequence[Chain]) -> bool:
    return all(UNNAMED not in chain.labels for chain in chains)


def _has_numbers(chains: Sequence[Chain]) -> bool:
    return any(isinstance(chain.labels.get(UNNAMED), np.ndarray) for chain in chains)


def _letters(chain: Chain) -> str:
    labels = chain.labels[UNNAMED if UNNAMED in chain.labels else "dssp"]
    if not isinstance(labels, str):
        raise InputError("the labels are numbers, but the task has letters")
    return labels


def _numbers(chain: Chain) -> np.ndarray:
    """A record of single digits was read as letters."""
    if isinstance(labels := chain.labels.get(UNNAMED), np.ndarray):
        return labels
    if not re.fullmatch(r"[\d?]+", labels or ""):
        raise InputError(f"record {chain.protein.id!r}: the labels are letters, not numbers")
    return np.array([x.replace(UNLABELLED, "nan") for x in labels or ""], np.float32)


def _fits(chains: Sequence[Chain], task: Task) -> bool:
    try:
        for chain in chains:
            _as_task(chain, task)
    except InputError:
        return False
    return True


def _as_task(chain: Chain, task: Task) -> Truth:
    if task.subject and UNNAMED not in chain.labels:
        return task.truth(chain)
    if isinstance(task, NumberTask):
        numbers = _numbers(chain)
        # The range of one's own task is only that of its training labels.
        outside = np.flatnonzero((numbers < task.low) | (numbers > task.high))
        if task.subject and len(outside):
            raise InputError(
                f"record {chain.protein.id!r}: {numbers[outside[0]]:g} at residue {outside[0] + 1} "
                f"is no value of {task.name} ({task.low:g} to {task.high:g})"
            )
        return numbers
    assert isinstance(task, LetterTask)
    with located(f"record {chain.protein.id!r}"):
        labels = _letters(chain).translate(str.maketrans(*task.synonyms))
        if stranger := re.search(f"[^{re.escape(task.letters + UNLABELLED)}]", labels):
            place = f"{stranger[0]!r} at residue {stranger.start() + 1}"
            raise InputError(f"{place} is no label of {task.name} ({task.letters})")
    return labels
