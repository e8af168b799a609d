"""Label every residue of a protein sequence."""

from zoo.errors import DeviceError, InputError, ZooError
from zoo.io.read.fasta import read_fasta
from zoo.model import Model, load
from zoo.prediction import Prediction, Segment
from zoo.protein import Protein
from zoo.registry import EXAMPLE_FASTA, build, list_models
from zoo.tasks import TASKS, Task

__all__ = [
    "EXAMPLE_FASTA",
    "TASKS",
    "DeviceError",
    "InputError",
    "Model",
    "Prediction",
    "Protein",
    "Segment",
    "Task",
    "ZooError",
    "build",
    "list_models",
    "load",
    "read_fasta",
]
