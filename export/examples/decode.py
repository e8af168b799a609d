"""What the Python clients share: a model folder's inputs, and its outputs as labels.

Nothing here knows a model. All comes from the folder's manifest.json.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

Arrays = dict[str, np.ndarray]
Shapes = Mapping[str, Sequence[int]]
Graph = Callable[[Arrays], Mapping[str, np.ndarray]]
_SS3_OF_SS8 = np.array(list("HHHEECCC"))


def read_folder(folder: Path) -> tuple[dict[str, Any], list[Path]]:
    """The manifest, and the folder of each network: several for an ensemble."""
    manifest = json.loads((folder / "manifest.json").read_text())
    return manifest, [folder / member for member in manifest["members"]] or [folder]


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


def likeliest(manifest: dict[str, Any], networks: Sequence[Graph], sequence: str) -> str:
    """The first head's likeliest label at each residue."""
    head, inputs = manifest["heads"][0], encode(manifest, sequence)
    scores = np.mean([network(inputs)[head] for network in networks], axis=0)[0]
    if manifest["encoding"]["input"] == "tokens":  # The start and end marks have rows too.
        scores = scores[1:-1]
    odds = np.exp(scores)
    if weight := manifest["rules"][head].get("ss3_weight"):
        odds += weight * odds @ (_SS3_OF_SS8[:, None] == _SS3_OF_SS8)
    return "".join(manifest["letters"][head][index] for index in odds.argmax(axis=1))


def beam_search(
    manifest: dict[str, Any], steps: Sequence[Graph], shapes: Sequence[Shapes], sequence: str
) -> str:
    """`shapes` are those of each step graph's inputs."""
    head, inputs = manifest["heads"][0], encode(manifest, sequence)
    states = [
        {name: np.zeros((1, *own[name][1:]), np.float32) for name in own if "past_" in name}
        for own in shapes
    ]
    parents, labels = np.zeros(1, np.int32), np.full(1, -1, np.int32)
    texts, scores = [""], np.zeros(1)
    for position in range(inputs["residues"].shape[1]):
        column = {name: x[:, [position]].repeat(len(parents), axis=0) for name, x in inputs.items()}
        column |= {"parents": parents, "labels": labels[:, None]}
        outputs = [step(column | state) for step, state in zip(steps, states, strict=True)]
        for state, own in zip(states, outputs, strict=True):
            state.update({name: own[name.replace("past_", "next_")] for name in state})
        if position >= 2 * manifest["margin"]:  # Before that, the window is still filling.
            candidates = scores[:, None] + np.mean([own[head] for own in outputs], axis=0)[:, 0]
            best = np.argsort(-candidates, axis=None, kind="stable")[: manifest["decoding"]["beam"]]
            parents, labels = np.divmod(best.astype(np.int32), candidates.shape[1])
            scores, letters = candidates.ravel()[best], manifest["letters"][head]
            texts = [texts[p] + letters[label] for p, label in zip(parents, labels, strict=True)]
    return texts[0]
