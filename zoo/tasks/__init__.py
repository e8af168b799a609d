"""What a residue can be labelled with: the kinds of task, then one module a subject."""

from zoo.tasks.accessibility import RSA, SA_ABSOLUTE, SA_RELATIVE
from zoo.tasks.binding import (
    BINDS_DNA,
    BINDS_RNA,
    DNA_BINDING,
    METAL_BINDING,
    PROTEIN_BINDING,
    RNA_BINDING,
    BindingTask,
    GateTask,
    InterfaceTask,
)
from zoo.tasks.coils import COILED_COIL, CoilTask
from zoo.tasks.disorder import DISORDER, RegionTask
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
from zoo.tasks.profile import PROFILE, ProfileTask
from zoo.tasks.structure import PHI, PSI, SS3, SS8, EightClassTask, ThreeClassTask

AnyTask = (
    LetterTask | NumberTask | AngleTask | EightClassTask | ThreeClassTask
    | TopologyTask | SignalTask | CleavageTask | CoilTask
    | BindingTask | InterfaceTask | GateTask | RegionTask | ProfileTask
)  # fmt: skip
"""Every kind that a manifest can declare."""

QI_HEADS = (
    SS8, SS3, SA_RELATIVE, SA_ABSOLUTE, TOPOLOGY, SIGNAL_PEPTIDE, COILED_COIL,
    DNA_BINDING, PROTEIN_BINDING, CLEAVAGE,
)  # fmt: skip
"""The nine tasks of Qi et al., and the head that helps to decode one of them."""
HEADS: tuple[AnyTask, ...] = (
    *QI_HEADS, DISORDER, RNA_BINDING, METAL_BINDING, RSA, PHI, PSI, BINDS_DNA, BINDS_RNA, PROFILE,
)  # fmt: skip
"""What a new network can be trained on. A stored model has its own copy of each."""
TASKS = {task.name: task for task in HEADS if task.is_reported}
