"""What the Python clients share: a model folder's inputs, and its outputs as labels.

Nothing here knows a model. All comes from the folder's manifest.json.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

Arrays = dict[str, np.ndarray]
Graph = Callable[[Arrays], Mapping[str, np.ndarray]]
_SS3_OF_SS8 = np.array(list("HHHEECCC"))


def encode(manifest: dict[str, Any], sequence: str) -> Arrays:
    """A batch of one protein, without a profile."""
    encoding, margin = manifest["encoding"], manifest["margin"]
    ids = [encoding["ids"][letter] for letter in sequence.upper()]
    row = np.array([encoding["start"]] * margin + ids + [encoding["end"]] * margin, np.int32)
    if len(row) > manifest["decoding"].get("window", len(row)):
        raise SystemExit("this protein needs overlapping windows; use zoo predict")
    inputs = {encoding["input"]: row[None]}
    if "default_profile" in encoding:
        inputs["profile"] = np.array(encoding["default_profile"], np.float32)[row][None]
    return inputs


def likeliest(manifest: dict[str, Any], network: Graph, sequence: str) -> str:
    """The first head's likeliest label at each residue."""
    head = manifest["heads"][0]
    scores = np.asarray(network(encode(manifest, sequence))[head])[0]
    if manifest["encoding"]["input"] == "tokens":  # The start and end marks have rows too.
        scores = scores[1:-1]
    odds = np.exp(scores)
    if weight := manifest["rules"][head].get("ss3_weight"):
        odds += weight * odds @ (_SS3_OF_SS8[:, None] == _SS3_OF_SS8)
    return "".join(manifest["letters"][head][index] for index in odds.argmax(axis=1))


def beam_search(
    manifest: dict[str, Any], step: Graph, shapes: Mapping[str, Sequence[int]], sequence: str
) -> str:
    """`shapes` are those of the step graph's inputs."""
    head, inputs = manifest["heads"][0], encode(manifest, sequence)
    pasts = [name for name in shapes if name.startswith("past_")]
    state = {name: np.zeros((1, *shapes[name][1:]), np.float32) for name in pasts}
    parents, labels = np.zeros(1, np.int32), np.full(1, -1, np.int32)
    texts, scores = [""], np.zeros(1)
    for position in range(inputs["residues"].shape[1]):
        column = {name: x[:, [position]].repeat(len(parents), axis=0) for name, x in inputs.items()}
        outputs = step({**column, **state, "parents": parents, "labels": labels[:, None]})
        state = {name: outputs[name.replace("past_", "next_")] for name in pasts}
        if position >= 2 * manifest["margin"]:  # Before that, the window is still filling.
            candidates = scores[:, None] + np.asarray(outputs[head])[:, 0]
            best = np.argsort(-candidates, axis=None, kind="stable")[: manifest["decoding"]["beam"]]
            parents, labels = np.divmod(best.astype(np.int32), candidates.shape[1])
            scores, letters = candidates.ravel()[best], manifest["letters"][head]
            texts = [texts[p] + letters[label] for p, label in zip(parents, labels, strict=True)]
    return texts[0]
