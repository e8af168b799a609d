"""What the Python clients share: a model folder's inputs, and its outputs as every task's labels.

Nothing here knows a model or a task. The folder's manifest.json describes the networks, and its
`decoding` package, which needs only NumPy, is the code with which zoo decodes them.
"""

import argparse
import json
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

Arrays = dict[str, np.ndarray]
Manifest = dict[str, Any]


class Graph(NamedTuple):
    run: Callable[[Arrays], Mapping[str, np.ndarray]]
    shapes: Mapping[str, Sequence[int]]
    """Of its inputs."""


OpenGraph = Callable[[Path, bool], Graph]
"""Given a network's folder, and whether its step graph is wanted."""


def main(open_graph: OpenGraph) -> None:
    parser = argparse.ArgumentParser(description="Print the first task's labels for a sequence.")
    parser.add_argument("folder", type=Path, help="from zoo-export")
    parser.add_argument("sequence", type=str.upper)
    parser.add_argument("--json", action="store_true", help="print the results of every task")
    arguments = parser.parse_args()
    if not (arguments.sequence.isascii() and arguments.sequence.isalpha()):
        parser.error("a sequence is made of letters")
    if not (arguments.folder / "decoding").is_dir():
        parser.error(f"{arguments.folder} has no decoding package; make a copy with zoo-export")
    sys.path.insert(0, str(arguments.folder))
    results = predict(arguments.folder, open_graph, arguments.sequence)
    if arguments.json:
        print(json.dumps(results, default=np.ndarray.tolist))
    elif results["labels"]:
        print(next(iter(results["labels"].values())))
    else:
        print(*next(iter(results["values"].values())))


def predict(folder: Path, open_graph: OpenGraph, sequence: str) -> dict[str, Any]:
    """The `labels`, `probabilities` and `values` of a protein without a profile, by task."""
    from decoding.batch import Batch, Scored
    from decoding.kinds import decoder_for
    from decoding.rule import Rule, shared_rules

    manifest = _read_manifest(folder)
    members = [folder / member for member in manifest["members"]] or [folder]
    has_steps = manifest["decoder"] == "beam"
    graphs = [open_graph(member, has_steps) for member in members]
    if has_steps:
        labels, outputs = _beam_search(manifest, graphs, sequence)
        scored = Scored({manifest["heads"][0]: outputs}, labels)
    else:
        scored = Scored(_outputs(manifest, graphs, sequence))

    rules = [
        {task: Rule(**fields) for task, fields in _read_manifest(member)["rules"].items()}
        for member in members
    ]
    decoders = [decoder_for(head) for head in manifest["architecture"]["heads"]]
    return next(Batch([scored], decoders).by_protein(shared_rules(rules)))


def _read_manifest(folder: Path) -> Manifest:
    return json.loads((folder / "manifest.json").read_bytes())


def _encode(manifest: Manifest, sequence: str, margin: int) -> Arrays:
    encoding = manifest["encoding"]
    ids = [encoding["ids"][letter] for letter in sequence]
    row = np.array([encoding["start"]] * margin + ids + [encoding["end"]] * margin, np.int32)
    inputs = {encoding["input"]: row}
    if "default_profile" in encoding:
        inputs["profile"] = np.array(encoding["default_profile"], np.float32)[row]
    return inputs


def _outputs(manifest: Manifest, graphs: Sequence[Graph], sequence: str) -> Arrays:
    """The (L, width) outputs of each head, averaged over an ensemble."""
    from decoding.windows import blend, window_spans

    heads, margin = manifest["heads"], manifest["margin"]
    inputs = _encode(manifest, sequence, margin)

    def run(span: slice) -> Arrays:
        outputs = [graph.run({k: x[None, span] for k, x in inputs.items()}) for graph in graphs]
        return {head: np.mean([own[head][0] for own in outputs], axis=0) for head in heads}

    if manifest["decoder"] != "windows":
        return run(slice(None))
    window, overlap = manifest["decoding"]["window"], manifest["decoding"]["overlap"]
    spans = window_spans(len(sequence) + 2 * margin, window, overlap)
    windows = [run(span) for span in spans]
    # The start and end marks have rows too.
    return {
        head: blend(spans, (own[head] for own in windows), overlap)[margin:-margin]
        for head in heads
    }


def _beam_search(
    manifest: Manifest, graphs: Sequence[Graph], sequence: str
) -> tuple[np.ndarray, np.ndarray]:
    """The best labels, and the outputs along them."""
    from decoding.beam import beam_search

    states = [
        {
            name: np.zeros((1, *shape[1:]), np.float32)
            for name, shape in graph.shapes.items()
            if name.startswith("past_")
        }
        for graph in graphs
    ]

    def step(
        parents: np.ndarray, residues: np.ndarray, profile: np.ndarray, labels: np.ndarray
    ) -> np.ndarray:
        column = {"residues": residues, "profile": profile, "labels": labels}
        inputs = {name: x[:, None] for name, x in column.items()} | {"parents": parents}
        outputs = [graph.run(inputs | state) for graph, state in zip(graphs, states, strict=True)]
        for state, own in zip(states, outputs, strict=True):
            state.update({name: own[name.replace("past_", "next_")] for name in state})
        return np.mean([own[manifest["heads"][0]][:, 0] for own in outputs], axis=0)

    inputs = _encode(manifest, sequence, margin=0)
    protein, width = (inputs["residues"], inputs["profile"]), manifest["decoding"]["beam"]
    return beam_search(step, [protein], manifest["margin"], width, manifest["encoding"]["pad"])[0]
