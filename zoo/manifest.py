"""The description of a model folder."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from zoo.architecture import Decoder
from zoo.errors import InputError
from zoo.files import replacing
from zoo.tasks import HEADS, Task, own_task

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
WEIGHTS = "weights.safetensors"
NETWORK_GRAPH = "network.onnx"
STEP_GRAPH = "step.onnx"
TUNED_GRAPHS = {"cpu": "network.cpu.onnx", "cuda": "network.cuda.onnx"}
PINNED = "pinned.safetensors"
CARD = "card.md"
BACKBONE = "backbone.bin"
EMBEDDINGS = "embeddings"
"""The output of a tuned graph that holds its backbone's result."""


@dataclass(frozen=True)
class Manifest:
    name: str
    format: Literal["trained", "onnx", "savedmodel"]
    tasks: list[str]
    heads: list[str]
    """The network's outputs. The other tasks follow from these."""
    letters: dict[str, str]
    """The labels of each task and head, in the order of its columns."""
    decoder: Decoder
    margin: int
    """The no-sequence tokens that the network needs on each side of a protein."""
    architecture: dict[str, Any]
    parameters: int
    training: dict[str, Any]
    """The recipe, the seed and the validation scores."""
    rules: dict[str, dict[str, Any]]
    """The fields of each head's `Rule`, for proteins without a profile."""
    profile_rules: dict[str, dict[str, Any]]
    """The same with a profile. A head that is not here never sees one."""
    encoding: dict[str, Any] = field(default_factory=dict)
    """How a sequence becomes the graphs' inputs, for programs other than this one."""
    decoding: dict[str, int] = field(default_factory=dict)
    """The decoder's settings, likewise."""
    members: list[str] = field(default_factory=list)
    """An ensemble's subfolders, or shipped models. Its other fields are its first member's."""
    scores: dict[str, float] = field(default_factory=dict)
    checksums: dict[str, str] = field(default_factory=dict)
    format_version: int = FORMAT_VERSION

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        path = folder / MANIFEST
        try:
            fields = json.loads(path.read_bytes())
            if fields["format_version"] <= FORMAT_VERSION:
                return cls(**fields)
        except FileNotFoundError:
            raise InputError(f"{folder} is not a model folder: it has no {MANIFEST}") from None
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path} is damaged: {error}") from None
        raise InputError(f"{path} was written by a newer release of zoo")

    def task_table(self, names: list[str]) -> dict[str, Task]:
        return {
            name: HEADS.get(name) or own_task(**self.architecture["own_task"]) for name in names
        }

    def write(self, folder: Path) -> None:
        with replacing(folder / MANIFEST) as partial:
            partial.write_text(json.dumps(asdict(self), indent=2) + "\n")

    def read_file(self, folder: Path, name: str) -> bytes:
        """The content of one of the model's files, if it is intact."""
        path = folder / name
        if not path.is_file() or checksum(content := path.read_bytes()) != self.checksums.get(name):
            raise InputError(f"{path} is missing or damaged: it does not match {MANIFEST}")
        return content


def checksum(content: bytes | memoryview) -> str:
    return hashlib.sha256(content).hexdigest()


def checksums(folder: Path, *names: str) -> dict[str, str]:
    """Of the named files, or of all in the folder."""
    files = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return {name: checksum((folder / name).read_bytes()) for name in names or sorted(files)}
