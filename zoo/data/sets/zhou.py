"""Zhou & Troyanskaya's CullPDB and CB513 arrays, on which the paper trained and tested."""

import gzip
import zlib
from pathlib import Path

import numpy as np

from zoo.core.chain import Chain, Truth
from zoo.core.errors import InputError, located
from zoo.core.protein import Protein
from zoo.core.sequence import AMINO_ACIDS

_POSITIONS, _FEATURES = 700, 57
_RESIDUES, _RESIDUE_COLUMNS = np.array(list("ACEDGFIHKMLNQPSRTWVYX")), slice(0, 21)
_LABELS, _LABEL_COLUMNS = np.array(list("CBEGIHST")), slice(22, 30)
_EXPOSED_COLUMNS = {"sa_relative": 33, "sa_absolute": 34}
_PROFILE_COLUMNS = [35 + "ACDEFGHIKLMNPQRSTVWXY".index(letter) for letter in AMINO_ACIDS]


def read_arrays(path: Path) -> list[Chain]:
    """A `.npy` or `.npy.gz` file of (N, 700, 57) or (N, 39900) features."""
    with located(path):
        try:
            with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
                array = np.lib.format.read_array(file)
        except (OSError, ValueError, EOFError, zlib.error) as error:
            raise InputError(f"cannot be read as a NumPy array: {error}") from None
        if array.shape[1:] not in ((_POSITIONS * _FEATURES,), (_POSITIONS, _FEATURES)):
            raise InputError(f"the shape is {array.shape}, not (N, 39900) or (N, 700, 57)")
        rows = array.reshape(-1, _POSITIONS, _FEATURES)
        return [_chain(str(number), row) for number, row in enumerate(rows, 1)]


def _chain(name: str, row: np.ndarray) -> Chain:
    row = row[row[:, _RESIDUE_COLUMNS].any(axis=1)]
    sequence = "".join(_RESIDUES[row[:, _RESIDUE_COLUMNS].argmax(axis=1)])
    labels: dict[str, Truth] = {"ss8": "".join(_LABELS[row[:, _LABEL_COLUMNS].argmax(axis=1)])}
    for task, column in _EXPOSED_COLUMNS.items():
        labels[task] = "".join(np.where(row[:, column], "E", "B"))
    # The arrays hold the logistic function of the log-odds.
    squashed = row[:, _PROFILE_COLUMNS].astype(np.float64).clip(1e-7, 1 - 1e-7)
    return Chain(Protein(name, sequence, np.log(squashed / (1 - squashed))), labels)
