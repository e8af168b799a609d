"""PSIPRED's two formats, each of which holds one protein."""

import numpy as np

from zoo.tasks import SS3
from zoo.tasks.prediction import Prediction

TASK = SS3.name
_LINE = 60


def ss2(prediction: Prediction) -> str:
    rows = zip(
        prediction.sequence,
        prediction.labels[TASK],
        prediction.probabilities[TASK].tolist(),
        strict=True,
    )
    return "# PSIPRED VFORMAT (zoo)\n\n" + "".join(
        f"{position:4d} {residue} {label}  {coil:6.3f} {helix:6.3f} {strand:6.3f}\n"
        for position, (residue, label, (helix, strand, coil)) in enumerate(rows, 1)
    )


def horiz(prediction: Prediction) -> str:
    sequence, labels = prediction.sequence, prediction.labels[TASK]
    # As in PSIPRED, the digit is the label's lead over the next class, in tenths.
    others = np.where(np.eye(3, dtype=bool)[SS3.encode(labels)], 0, prediction.probabilities[TASK])
    lead = prediction.confidence[TASK] - others.max(axis=1)
    digits = "".join(map(str, (lead * 10).clip(0, 9).astype(int).tolist()))
    blocks = ["# PSIPRED HFORMAT (zoo)\n"]
    for start in range(0, len(sequence), _LINE):
        part = slice(start, min(start + _LINE, len(sequence)))
        ruler = "".join(f"{mark:10d}" for mark in range(start + 10, part.stop + 1, 10))
        blocks.append(f"\nConf: {digits[part]}\nPred: {labels[part]}\n  AA: {sequence[part]}\n")
        blocks.append(f"      {ruler}\n\n")
    return "".join(blocks)
