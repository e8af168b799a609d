"""Which of many tasks a reader needs to see first."""

from collections.abc import Sequence

from zoo.tasks.accessibility import RSA, SA_ABSOLUTE, SA_RELATIVE
from zoo.tasks.base import Task
from zoo.tasks.membrane import SIGNAL_PEPTIDE, TOPOLOGY
from zoo.tasks.structure import PHI, PSI, SS3, SS8

HEADINGS = {
    "id": "Protein",
    "description": "Description",
    "length": "Length",
    "class": "Class",
    "cleavage_site": "Signal ends",
    "membrane_helices": "TM helices",
    "membrane_strands": "TM strands",
    "coiled_coils": "Coiled coils",
    "disorder": "Disordered",
    "helix": "Helix",
    "strand": "Strand",
}
"""The columns of the summary that matter most, with plain names."""
FEW_TASKS = 3
"""No more than these can all be shown in full."""
_GIVES_WAY_TO: dict[str, tuple[Task, ...]] = {
    SS3.name: (SS8,),
    PHI.name: (SS8,),
    PSI.name: (SS8,),
    SA_RELATIVE.name: (RSA,),
    SA_ABSOLUTE.name: (RSA, SA_RELATIVE),
    SIGNAL_PEPTIDE.name: (TOPOLOGY,),
}


def at_a_glance(tasks: Sequence[Task]) -> list[Task]:
    """Of many tasks, those that no other one says much the same as."""
    names = {task.name for task in tasks} if len(tasks) > FEW_TASKS else set()
    return [
        task
        for task in tasks
        if not any(other.name in names for other in _GIVES_WAY_TO.get(task.name, ()))
    ]
