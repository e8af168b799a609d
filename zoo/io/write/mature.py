"""FASTA of the proteins that have a signal peptide, without it."""

from zoo.io.write.three_line import title
from zoo.tasks import SIGNAL_PEPTIDE
from zoo.tasks.membrane_metrics import signal_length
from zoo.tasks.prediction import Prediction

TASK = SIGNAL_PEPTIDE.name


def record(prediction: Prediction) -> str:
    cut = signal_length(prediction.known_labels(TASK))
    mature = prediction.sequence[cut:]
    return f"{title(prediction)}\n{mature}\n" if cut and mature else ""
