"""Figure 4 of Qi et al.: the natural-protein embedding, and its likeness to BLOSUM62."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from sklearn.decomposition import PCA

from zoo.artifacts.registry import find
from zoo.core.blosum import BLOSUM62
from zoo.core.sequence import AMINO_ACIDS
from zoo.training.natural import proteome_embedding

_GROUPS = {
    "hydrophobic": ("LMIVC", "#d55e00"),
    "aromatic": ("FWY", "#7b3294"),
    "hydrophilic": ("DEKQNR", "#0072b2"),
    "other": ("AGHPST", "#555555"),
}


def natural_embedding() -> np.ndarray:
    """What the shipped `multitask` started from."""
    manifest: Any = find("multitask")[1]
    width, windows = manifest.architecture.embedding, manifest.training["recipe"]["natural_windows"]
    return proteome_embedding(width, windows, manifest.training["seed"])


def agreement(vectors: np.ndarray, count: int) -> tuple[float, float]:
    """The percentage of the `count` nearest neighbours that BLOSUM62 shares, and its chance level.

    Amino acids that tie for BLOSUM62's last places each count for their share of those places.
    """
    size = len(AMINO_ACIDS)
    itself = np.diag(np.full(size, np.inf))
    distances = np.linalg.norm(vectors[:size, None] - vectors[:size], axis=2) + itself
    scores = BLOSUM62[:size] - itself
    cut = np.sort(scores, axis=1)[:, [-count]]
    above, tied = scores > cut, scores == cut
    credit = above + tied * (count - above.sum(1, keepdims=True)) / tied.sum(1, keepdims=True)
    shared = np.take_along_axis(credit, distances.argsort(axis=1)[:, :count], axis=1).mean()
    return round(100 * float(shared), 1), round(100 * count / (size - 1), 1)


def measure(picture: Path) -> dict[str, Any]:
    vectors = natural_embedding()[: len(AMINO_ACIDS)]
    analysis = PCA(2)
    points = analysis.fit_transform(vectors)
    figure = Figure((5.5, 4.2), layout="constrained")
    axes = figure.subplots()
    for name, (letters, colour) in _GROUPS.items():
        own = points[[AMINO_ACIDS.index(letter) for letter in letters]]
        axes.scatter(own[:, 0], own[:, 1], s=170, c=colour, alpha=0.25, linewidths=0, label=name)
        for letter, (x, y) in zip(letters, own, strict=True):
            axes.text(x, y, letter, color=colour, ha="center", va="center_baseline", weight="bold")
    first, second = analysis.explained_variance_ratio_
    axes.set(xlabel=f"Component 1 ({first:.0%} of variance)", ylabel=f"Component 2 ({second:.0%})")
    figure.legend(loc="outside upper center", ncols=4, frameon=False, columnspacing=0.8)
    figure.savefig(picture, dpi=110)
    return {"agreement": {count: agreement(vectors, count) for count in (1, 3, 5)}}
