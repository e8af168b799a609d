"""The model that a run begins from."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from zoo.artifacts.manifest import Separation
from zoo.artifacts.registry import ModelName, find
from zoo.artifacts.weights import load_weights, own_weights
from zoo.core.errors import InputError
from zoo.families.base import Architecture


class Start(NamedTuple):
    """With no arguments, a run from scratch."""

    weights: Mapping[str, np.ndarray] = {}
    has_backbone: bool = False
    """Whether `weights` include a backbone, to be used in place of the published one."""
    name: str | None = None
    kept_from: Mapping[str, Separation] | None = None
    architecture: Architecture | None = None

    @classmethod
    def of(cls, model: ModelName, architecture: Architecture) -> "Start":
        folder, manifest = find(model)
        theirs = manifest.architecture
        if manifest.members or theirs.lineage != architecture.lineage:
            raise InputError(f"{manifest.name} has another architecture, so --start cannot use it")
        has_backbone = theirs.backbone is not None and not theirs.is_frozen
        weights = (load_weights if has_backbone else own_weights)(folder, manifest)
        return cls(weights, has_backbone, manifest.name, manifest.kept_from, theirs)

    def fitted(self, wanted: Architecture) -> Architecture:
        """A head on a backbone keeps the size that these weights have, whatever today's is."""
        if self.architecture is None or wanted.backbone is None:
            return wanted
        return self.architecture.changed(heads=wanted.heads, frozen=wanted.is_frozen)


FROM_SCRATCH = Start()
