"""A prediction as a Matplotlib figure."""

import numpy as np
from matplotlib import pyplot
from matplotlib.figure import Figure

from zoo.io.escape import plain
from zoo.tasks.prediction import Prediction


def plot(prediction: Prediction) -> Figure:
    tasks = prediction.own_tasks
    size = (11, 0.8 + 1.2 * len(tasks))
    figure, axes = pyplot.subplots(
        len(tasks), sharex=True, squeeze=False, figsize=size, layout="constrained"
    )
    edges = np.arange(len(prediction.sequence) + 1) + 0.5
    for axis, task in zip(axes[:, 0], tasks, strict=True):
        name = task.name
        axis.set_xlim(edges[0], edges[-1])
        axis.spines[["top", "right"]].set_visible(False)
        if name in prediction.values:
            axis.stairs(prediction.known_values(name), edges, baseline=None, color=task.colour)
            axis.set(ylabel=name, ylim=(task.low, task.high))
            continue
        letters = np.array(list(prediction.known_labels(name)))
        for label in task.labels:
            if (has_label := np.isin(letters, list(label.letters))).any():
                heights = np.where(has_label, prediction.confidence[name], 0)
                axis.stairs(heights, edges, fill=True, color=label.colour, label=label.name)
        axis.set(ylabel=f"{name}\nconfidence", ylim=(0, 1))
        if axis.patches:
            axis.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, ncols=2)
    axes[-1, 0].set_xlabel("residue")
    figure.suptitle(plain(f"{prediction.id} ({prediction.model})"), parse_math=False)
    return figure
