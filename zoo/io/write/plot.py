"""A prediction as a Matplotlib figure."""

import numpy as np
from matplotlib import pyplot
from matplotlib.figure import Figure

from zoo.io.escape import plain
from zoo.io.write.legend import Entry, legend
from zoo.prediction import Prediction


def plot(prediction: Prediction) -> Figure:
    tracks, length = len(prediction.labels), len(prediction.sequence)
    figure, axes = pyplot.subplots(
        tracks, sharex=True, squeeze=False, figsize=(11, 0.8 + 1.2 * tracks), layout="constrained"
    )
    edges = np.arange(length + 1) + 0.5
    for axis, task in zip(axes[:, 0], prediction.labels, strict=True):
        labels = np.array(list(prediction.known_labels(task)))
        drawn: dict[Entry, list[str]] = {}
        for letter, entry in legend(prediction.tasks[task]).items():
            if letter in labels:
                drawn.setdefault(entry, []).append(letter)
        for entry, letters in drawn.items():
            heights = np.where(np.isin(labels, letters), prediction.confidence[task], 0)
            axis.stairs(heights, edges, fill=True, color=entry.colour, label=entry.name)
        axis.set(ylabel=f"{task}\nconfidence", ylim=(0, 1), xlim=(edges[0], edges[-1]))
        axis.spines[["top", "right"]].set_visible(False)
        if drawn:
            axis.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, ncols=2)
    axes[-1, 0].set_xlabel("residue")
    figure.suptitle(plain(f"{prediction.id} ({prediction.model})"), parse_math=False)
    return figure
