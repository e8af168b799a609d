"""`zoo.Prediction`: a prediction that can also show itself."""

from typing import TYPE_CHECKING

from zoo.core.errors import needs_extra
from zoo.io.write.html import notebook_view
from zoo.tasks import prediction

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame


class Prediction(prediction.Prediction):
    """What a model says about one protein. `labels`, `probabilities` and `values` are by task."""

    def to_dataframe(self) -> "DataFrame":
        """A row a residue, indexed by position, with each task's label and confidence or value."""
        with needs_extra("notebook"):
            import pandas as pd

        columns: dict[str, object] = {"residue": list(self.sequence)}
        for task, labels in self.labels.items():
            columns |= {task: list(labels), f"{task}_confidence": self.confidence[task]}
        columns |= self.values | {f"{task}_probability": x for task, x in self.probability.items()}
        return pd.DataFrame(columns, pd.RangeIndex(1, len(self.sequence) + 1, name="position"))

    def plot(self) -> "Figure":
        """A track a task: colour is the label and height its confidence."""
        with needs_extra("notebook"):
            from zoo.io.write.plot import plot

        return plot(self)

    def _repr_html_(self) -> str:
        return notebook_view(self)
