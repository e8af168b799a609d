"""The scores of a set of predictions, by each task's own metrics."""

from collections.abc import Sequence

from zoo.core.chain import Chain
from zoo.tasks.base import Scores
from zoo.tasks.prediction import Prediction


def score_tasks(chains: Sequence[Chain], predictions: Sequence[Prediction]) -> dict[str, Scores]:
    """For each predicted task that some of the chains have a truth for."""
    first, report = predictions[0], {}
    for name in [*first.labels, *first.values]:
        task = first.tasks[name]
        own = [index for index, chain in enumerate(chains) if task.is_in(chain)]
        if own:
            report[name] = task.evaluate([chains[i] for i in own], [predictions[i] for i in own])
    return report
