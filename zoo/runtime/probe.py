"""The check that a device computes what the network should. A broken one may raise no error."""

import numpy as np
import onnxruntime as ort

from zoo.artifacts.pinned import ROUNDED_TOLERANCE, Pinned, mean_gap
from zoo.core.errors import DeviceError
from zoo.families.base import Architecture
from zoo.runtime.session import Device
from zoo.runtime.step import OnnxStep

_STEPPED_RESIDUES = 12


def check_values(
    session: ort.InferenceSession, device: Device, shape: Architecture, pinned: Pinned
) -> None:
    """On the first of the pinned rows, for the first head."""
    head, row = shape.head_names[0], {name: x[0] for name, x in pinned.inputs.items()}
    if shape.decoder == "beam":
        step, parents = OnnxStep(session, head, device), np.zeros(1, np.int32)
        positions = range(2 * shape.margin + _STEPPED_RESIDUES)
        outputs = [step(parents, **{k: x[[at]] for k, x in row.items()}) for at in positions]
        actual = np.concatenate(outputs[-_STEPPED_RESIDUES:])
    else:
        if shape.decoder == "windows":  # A tuned graph takes no padding.
            row = {name: x[x != shape.padding[name]] for name, x in row.items()}
        actual = session.run([head], {name: x[None] for name, x in row.items()})[0][0]
    gap = mean_gap(actual, pinned.expected[head][0, : len(actual)])
    if not gap <= ROUNDED_TOLERANCE:  # Also true of NaN.
        raise DeviceError(f"its probabilities for a known protein are wrong by {gap:.2g}")
