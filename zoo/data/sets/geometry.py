"""Accessible areas and backbone angles from CMBI's DSSP files. The set has no public download."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from zoo.core.chain import Chain
from zoo.data.sets.common import npz_chains, structure_chain
from zoo.data.sources import fetch, is_at_hand
from zoo.tasks.accessibility import relative_accessibility

_FILE = "geometry/dssp.npz"


def read() -> list[Chain]:
    """No chains, if the file is not at hand."""
    return read_npz(fetch(_FILE)) if is_at_hand(_FILE) else []


def read_npz(path: Path) -> list[Chain]:
    chains = []
    for name, own in npz_chains(path):
        # Newer versions of DSSP call some helices I that the other sets call H.
        sequence, ss8 = own["sequence"].tobytes().decode(), own["dssp"].tobytes().decode()
        chain = structure_chain(name, sequence, {"ss8": ss8.replace("I", "H")}, None)
        numbers = {angle: own[angle].astype(np.float32) for angle in ("phi", "psi")}
        if own["chains_in_entry"] == 1:  # Else the area leaves out what its partners bury.
            numbers["rsa"] = relative_accessibility(sequence, own["acc"])
        chains.append(replace(chain, labels=chain.labels | numbers))
    return chains
