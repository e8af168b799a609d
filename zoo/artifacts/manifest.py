"""The description of a model folder."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, get_args

import msgspec

from zoo.artifacts.migrations import manifest_from_version_1
from zoo.core.errors import InputError
from zoo.core.files import replacing
from zoo.decoding.rule import Rule
from zoo.families import AnyArchitecture
from zoo.tasks.letters import of_letters

PRETRAINED = Path(__file__).parent.with_name("pretrained")
FORMAT_VERSION = 2
MANIFEST = "manifest.json"
WEIGHTS = "weights.safetensors"
NETWORK_GRAPH = "network.onnx"
STEP_GRAPH = "step.onnx"
TUNED_GRAPHS = {"cpu": "network.cpu.onnx", "cuda": "network.cuda.onnx"}
PINNED = "pinned.safetensors"
CARD = "card.md"
BACKBONE = "backbone.bin"

Separation = Literal["none", "partial", "full"]
"""How far a model's training was kept from a test set. Only `full` makes the set a fair test.

With `partial`, no homologue of a test chain gave the true labels of that set's tasks, but some
trained other tasks.
"""
KeptFrom = Mapping[str, Separation]


def weakest(own: KeptFrom, *earlier: KeptFrom | None) -> dict[str, Separation]:
    """A model has also seen all that trained its teacher and the weights which it began from."""
    histories = [own, *(kept_from for kept_from in earlier if kept_from is not None)]
    return {
        test: min((history[test] for history in histories), key=get_args(Separation).index)
        for test in own
        if all(test in history for history in histories)
    }


@dataclass(frozen=True)
class Manifest:
    name: str
    format: Literal["trained", "onnx", "savedmodel"]
    architecture: AnyArchitecture
    """With the whole declaration of each head."""
    parameters: int
    training: dict[str, Any]
    """The recipe, the seed and the validation scores."""
    rules: dict[str, Rule]
    """For each head, on proteins without a profile."""
    profile_rules: dict[str, Rule]
    """The same with a profile. A head that is not here never sees one."""
    kept_from: dict[str, Separation] = field(default_factory=dict)
    """By the name of the test set. Nothing is known of one that is not here."""
    members: list[str] = field(default_factory=list)
    """An ensemble's subfolders, or shipped models. Its other fields are its first member's."""
    scores: dict[str, float] = field(default_factory=dict)
    checksums: dict[str, str] = field(default_factory=dict)
    format_version: int = FORMAT_VERSION

    @property
    def has_backbone_file(self) -> bool:
        """Whether a backbone is kept apart from the other weights: in the folder or the cache."""
        return self.architecture.is_frozen or BACKBONE in self.checksums

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        """The manifest of a model folder that this or any earlier release wrote."""
        path = folder / MANIFEST
        try:
            fields = msgspec.json.decode(path.read_bytes())
            if fields["format_version"] == 1:
                fields = manifest_from_version_1(fields)
            if fields["format_version"] == FORMAT_VERSION:
                return msgspec.convert(fields, cls)
        except FileNotFoundError:
            raise InputError(f"{folder} is not a model folder: it has no {MANIFEST}") from None
        except (msgspec.DecodeError, KeyError, TypeError) as error:
            raise InputError(f"{path} is damaged: {error}") from None
        raise InputError(f"{path} was written by a newer release of zoo")

    def write(self, folder: Path) -> None:
        """With the fields that other programs need, all of which follow from the architecture."""
        shape = self.architecture
        tasks = [*shape.tasks.values(), *shape.heads]
        for_clients = {
            "tasks": list(shape.tasks),
            "heads": shape.head_names,
            "letters": {task.name: task.letters for task in of_letters(tasks)},
            "decoder": shape.decoder,
            "margin": shape.margin,
            **shape.describe(),
        }
        with replacing(folder / MANIFEST) as partial:
            partial.write_text(json.dumps(msgspec.to_builtins(self) | for_clients, indent=2) + "\n")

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
