"""Label every residue of a protein sequence."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from zoo.core.telemetry import turn_off_telemetry
from zoo.core.version import VERSION

turn_off_telemetry()
__version__ = VERSION

if TYPE_CHECKING:
    from zoo.artifacts.registry import EXAMPLE_FASTA, build, list_models
    from zoo.core.errors import DeviceError, InputError, ZooError
    from zoo.io.read.protein import Protein
    from zoo.io.read.proteins import read_fasta, read_proteins
    from zoo.io.write.notebook import Prediction
    from zoo.model import Model, load
    from zoo.tasks import TASKS
    from zoo.tasks.base import Task
    from zoo.tasks.prediction import Segment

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
    "__version__",
    "build",
    "list_models",
    "load",
    "read_fasta",
    "read_proteins",
]
_MODULES = {
    **dict.fromkeys(("DeviceError", "InputError", "ZooError"), "core.errors"),
    **dict.fromkeys(("EXAMPLE_FASTA", "build", "list_models"), "artifacts.registry"),
    **dict.fromkeys(("read_fasta", "read_proteins"), "io.read.proteins"),
    **dict.fromkeys(("Model", "load"), "model"),
    "Prediction": "io.write.notebook",
    "Protein": "io.read.protein",
    "Segment": "tasks.prediction",
    "TASKS": "tasks",
    "Task": "tasks.base",
}


def __getattr__(name: str) -> Any:
    """Imports wait for first use, so that the commands can handle Ctrl-C while they run."""
    if name not in _MODULES:
        raise AttributeError(f"module 'zoo' has no attribute {name!r}")
    return globals().setdefault(name, getattr(import_module(f"zoo.{_MODULES[name]}"), name))


def __dir__() -> list[str]:
    return __all__
