"""PSIPRED's two formats, each of which holds one protein."""

import numpy as np

from zoo.core.errors import InputError
from zoo.core.precision import rounded, thousandths
from zoo.io.escape import plain
from zoo.tasks import SS3
from zoo.tasks.prediction import Prediction

TASK = SS3.name
_LINE = 60


def ss2(prediction: Prediction) -> str:
    rows = zip(
        prediction.sequence,
        prediction.labels[TASK],
        rounded(_probabilities(prediction)).tolist(),
        strict=True,
    )
    return f"# PSIPRED VFORMAT ({_source(prediction)})\n\n" + "".join(
        f"{position:4d} {residue} {label}  {coil:6.3f} {helix:6.3f} {strand:6.3f}\n"
        for position, (residue, label, (helix, strand, coil)) in enumerate(rows, 1)
    )


def horiz(prediction: Prediction) -> str:
    sequence, labels = prediction.sequence, prediction.labels[TASK]
    # As in PSIPRED, the digit is the label's lead over the next class, in tenths.
    others = np.where(np.eye(3, dtype=bool)[SS3.encode(labels)], 0, _probabilities(prediction))
    lead = thousandths(prediction.confidence[TASK]) - thousandths(others.max(axis=1))
    digits = "".join(map(str, (lead // 100).clip(0, 9).tolist()))
    blocks = [f"# PSIPRED HFORMAT ({_source(prediction)})\n"]
    for start in range(0, len(sequence), _LINE):
        part = slice(start, min(start + _LINE, len(sequence)))
        ruler = "".join(f"{mark:10d}" for mark in range(start + 10, part.stop + 1, 10))
        blocks.append(f"\nConf: {digits[part]}\nPred: {labels[part]}\n  AA: {sequence[part]}\n")
        blocks.append(f"      {ruler}\n\n")
    return "".join(blocks)


def _source(prediction: Prediction) -> str:
    return plain(f"zoo {prediction.version}, {prediction.model}")


def _probabilities(prediction: Prediction) -> np.ndarray:
    if np.isnan(table := prediction.probabilities[TASK]).any():
        raise InputError(
            f"record {prediction.id!r} was saved without each class's probability, "
            "which PSIPRED's formats need; predict it again"
        )
    return table
