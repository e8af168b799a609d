"""Finding models: the shipped ones by name, others by folder."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from zoo.artifacts.manifest import BACKBONE, MANIFEST, PRETRAINED, Manifest, checksum
from zoo.artifacts.weights import load_weights
from zoo.core.errors import InputError, needs_extra
from zoo.decoding.rule import Rule

if TYPE_CHECKING:
    import keras

EXAMPLE_FASTA = Path(__file__).parent.with_name("example.fasta")
DEFAULT_MODEL = "esm2_35m"
DEFAULT_PROFILE_MODEL = "cnn_ensemble"
ModelName = str | os.PathLike[str]
Member = tuple[Path, Manifest]


class Selection(NamedTuple):
    """The networks behind one loaded model."""

    name: str
    members: list[Member]
    models: tuple[str, ...]
    """Names and absolute paths, by which another process finds them."""

    @property
    def manifests(self) -> list[Manifest]:
        return [manifest for _, manifest in self.members]

    @property
    def parameters(self) -> int:
        return sum(manifest.parameters for manifest in self.manifests)

    @property
    def fingerprint(self) -> str:
        """Of all in the folders that decides a result."""
        parts = [(m.checksums, _set_in(m.rules), _set_in(m.profile_rules)) for m in self.manifests]
        return checksum(repr((self.name, parts)).encode())


def _set_in(rules: dict[str, Rule]) -> dict[str, dict[str, object]]:
    """Without the defaults, so that a new kind of setting changes no model's fingerprint."""
    defaults = vars(Rule())
    return {
        task: {key: value for key, value in vars(rule).items() if value != defaults[key]}
        for task, rule in rules.items()
    }


def list_models() -> list[str]:
    """The names of the shipped models, in alphabetical order."""
    return sorted(path.parent.name for path in PRETRAINED.glob(f"*/{MANIFEST}"))


def is_downloaded(model: ModelName) -> bool:
    """Whether its backbone is not in its folder, but fetched on first use."""
    folder, manifest = find(model)
    return manifest.architecture.is_frozen and not (folder / BACKBONE).exists()


def find(model: ModelName) -> Member:
    """A shipped model's name wins over a folder of that name, which is then `./name`."""
    folder = PRETRAINED / model if model in list_models() else Path(model)
    if not folder.is_dir():
        names = ", ".join(list_models())
        raise InputError(f"{os.fspath(model)!r} is neither a folder nor a model ({names})")
    return folder, Manifest.read(folder)


def select(models: ModelName | Sequence[ModelName], count: int | None = None) -> Selection:
    """The first `count` networks of `models`, in which an ensemble stands for its members."""
    found = [find(m) for m in ([models] if isinstance(models, str | os.PathLike) else models)]
    members = [member for folder, manifest in found for member in _members(folder, manifest)]
    if len({_what_members_share(manifest) for _, manifest in members}) != 1:
        raise InputError("an ensemble needs models with the same tasks, decoder and window")
    name = "+".join(manifest.name for _, manifest in found)
    if count is not None and count != len(members):
        if not 1 <= count < len(members):
            raise InputError(f"members must be from 1 to {len(members)} for {name}, not {count}")
        name, members = f"{name}:{count}", members[:count]
    paths = (f.name if f.parent == PRETRAINED else str(f.absolute()) for f, _ in found)
    return Selection(name, members, tuple(paths))


def _what_members_share(manifest: Manifest) -> str:
    shape = manifest.architecture
    heads = [(head.name, getattr(head, "letters", head.width)) for head in shape.heads]
    return repr((shape.decoder, shape.margin, heads, *manifest.profile_rules))


def find_member(ensemble: Path, name: str) -> Member:
    return find(name if name in list_models() else ensemble / name)


def _members(folder: Path, manifest: Manifest) -> list[Member]:
    return [find_member(folder, name) for name in manifest.members] or [(folder, manifest)]


def require_profile_model(manifest: Manifest) -> None:
    if not manifest.profile_rules:
        names = ", ".join(name for name in list_models() if find(name)[1].profile_rules)
        raise InputError(f"{manifest.name} takes no profile; the models that do are {names}")


def build(model: ModelName) -> "keras.Model":
    """Make the Keras functional model, with its trained weights. Needs the `[train]` extra.

    Args:
        model: A shipped model's name, or the folder of a trained or exported one. An ensemble
            gives one model that averages its members.

    Example:
        >>> zoo.build("cnn").summary()
    """
    selection = select(model)
    with needs_extra("train"):
        from zoo.families.ensemble import build_ensemble
        from zoo.families.keras_weights import set_weights

    networks = [
        set_weights(manifest.architecture.build(), load_weights(folder, manifest))
        for folder, manifest in selection.members
    ]
    return networks[0] if len(networks) == 1 else build_ensemble(networks)
