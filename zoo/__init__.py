"""Label every residue of a protein sequence."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from zoo.telemetry import turn_off_telemetry

turn_off_telemetry()

if TYPE_CHECKING:
    from zoo.errors import DeviceError, InputError, ZooError
    from zoo.io.read.proteins import read_fasta, read_proteins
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
    "read_proteins",
]
_MODULES = ("errors", "tasks", "protein", "prediction", "registry", "io.read.proteins", "model")


def __getattr__(name: str) -> Any:
    """Imports wait for first use, so that the commands can handle Ctrl-C while they run."""
    if name in __all__:
        for module in _MODULES:
            if found := getattr(import_module(f"zoo.{module}"), name, None):
                globals()[name] = found
                return found
    raise AttributeError(f"module 'zoo' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
