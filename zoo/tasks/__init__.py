"""What a residue can be labelled with: the kinds of task, then one module a subject."""

from zoo.tasks.accessibility import SA_ABSOLUTE, SA_RELATIVE
from zoo.tasks.binding import DNA_BINDING, PROTEIN_BINDING, InterfaceTask
from zoo.tasks.coils import COILED_COIL, CoilTask
from zoo.tasks.letters import LetterTask
from zoo.tasks.membrane import (
    CLEAVAGE,
    SIGNAL_PEPTIDE,
    TOPOLOGY,
    CleavageTask,
    SignalTask,
    TopologyTask,
)
from zoo.tasks.numbers import AngleTask, NumberTask
from zoo.tasks.structure import SS3, SS8, EightClassTask, ThreeClassTask

AnyTask = (
    LetterTask | NumberTask | AngleTask | EightClassTask | ThreeClassTask
    | TopologyTask | SignalTask | CleavageTask | CoilTask | InterfaceTask
)  # fmt: skip
"""Every kind that a manifest can declare."""

HEADS = (
    SS8, SS3, SA_RELATIVE, SA_ABSOLUTE, TOPOLOGY, SIGNAL_PEPTIDE, COILED_COIL,
    DNA_BINDING, PROTEIN_BINDING, CLEAVAGE,
)  # fmt: skip
"""What a new network can be trained on. A stored model has its own copy of each."""
TASKS = {task.name: task for task in HEADS if task.is_reported}
