"""Finding models: the shipped ones by name, others by folder."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from zoo.errors import InputError, needs_extra
from zoo.manifest import MANIFEST, Manifest

if TYPE_CHECKING:
    import keras

PRETRAINED = Path(__file__).with_name("pretrained")
EXAMPLE_FASTA = Path(__file__).with_name("example.fasta")
DEFAULT_MODEL = "esm2_8m"
DEFAULT_PROFILE_MODEL = "conditioned_cnn"
ModelName = str | os.PathLike[str]


def list_models() -> list[str]:
    return sorted(path.parent.name for path in PRETRAINED.glob(f"*/{MANIFEST}"))


def find(model: ModelName) -> tuple[Path, Manifest]:
    """A shipped model's name wins over a folder of that name, which is then `./name`."""
    folder = PRETRAINED / model if model in list_models() else Path(model)
    if not folder.is_dir():
        names = ", ".join(list_models())
        raise InputError(f"{os.fspath(model)!r} is neither a folder nor a model ({names})")
    return folder, Manifest.read(folder)


def require_profile_model(manifest: Manifest) -> None:
    if not manifest.profile_rules:
        names = ", ".join(name for name in list_models() if find(name)[1].profile_rules)
        raise InputError(f"{manifest.name} takes no profile; the models that do are {names}")


def build(model: ModelName) -> "keras.Model":
    """The Keras functional model, with its trained weights."""
    folder, manifest = find(model)
    with needs_extra("train"):
        from zoo.architecture import read_architecture
        from zoo.models.networks import build_network
        from zoo.models.weights import set_weights
        from zoo.weights import load_weights

    network = build_network(read_architecture(manifest.architecture))
    return set_weights(network, load_weights(folder, manifest))
