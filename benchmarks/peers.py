"""Speed beside other tools, on the same cores."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import zoo
from benchmarks.timing import count_residues, median_seconds, sample
from zoo.artifacts.registry import find
from zoo.core.errors import ZooError, needs_extra
from zoo.data.sets.proteomes import PROTEOMES, proteome
from zoo.data.sources import fetch
from zoo.families.esm2.inputs import WINDOW
from zoo.runtime.cores import available_cores

run = partial(subprocess.run, check=True, capture_output=True)
_REPROF_RESIDUES = 15_000
_TORCH_BATCH_TOKENS = (1, 1024, 4096)


def against_reprof(repeats: int) -> dict[str, Any]:
    """Whole processes, from FASTA to file. `reprof` takes one protein a process."""
    if shutil.which("reprof") is None:
        raise ZooError("the comparison needs reprof on the PATH (Debian: reprof)")
    proteins = proteome("e_coli")
    few = sample(proteins, _REPROF_RESIDUES)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(available_cores()) as pool:
        files = [Path(folder, f"{number}.fasta") for number in range(len(few))]
        for file, protein in zip(files, few, strict=True):
            file.write_text(f">protein\n{protein.sequence}\n")
        ours = [
            sys.executable,
            "-m",
            "zoo",
            "predict",
            fetch(PROTEOMES["e_coli"]),
            "-m",
            "multitask",
        ]
        theirs = [["reprof", "-i", file, "-o", file.with_suffix(".out")] for file in files]
        jobs = {
            "multitask": lambda: run([*ours, "-o", Path(folder, "all.tsv")]),
            "reprof": lambda: list(pool.map(run, theirs)),
        }
        seconds = median_seconds(jobs, repeats)
    return {
        "multitask": round(count_residues(proteins) / seconds["multitask"]),
        "reprof": round(count_residues(few) / seconds["reprof"]),
        "reprof_proteins": len(few),
    }


def against_transformers(
    name: str, proteins: Sequence[zoo.Protein], repeats: int
) -> dict[str, Any]:
    """Their backbone alone, in float32 and at its best batch size, against our whole prediction."""
    with needs_extra("peers"):
        import torch
        from transformers import AutoTokenizer, EsmModel

    backbone: Any = find(name)[1].architecture.backbone
    source = {"pretrained_model_name_or_path": backbone.repository, "revision": backbone.revision}
    tokenizer = AutoTokenizer.from_pretrained(**source)
    network = EsmModel.from_pretrained(**source, add_pooling_layer=False).eval()
    torch.set_num_threads(available_cores())
    fitting = [protein for protein in proteins if len(protein.sequence) <= WINDOW - 2]
    sequences = sorted((protein.sequence for protein in fitting), key=len, reverse=True)

    def embed(tokens: int) -> None:
        start = 0
        with torch.inference_mode():
            while start < len(sequences):
                batch = sequences[
                    start : (start := start + max(1, tokens // len(sequences[start])))
                ]
                network(**tokenizer(batch, padding=True, return_tensors="pt"))

    model = zoo.load(name, device="cpu")
    jobs = {str(tokens): partial(embed, tokens) for tokens in _TORCH_BATCH_TOKENS}
    seconds = median_seconds({**jobs, name: lambda: list(model.predict_many(fitting))}, repeats)
    residues = count_residues(fitting)
    return {
        "residues": residues,
        "zoo": round(residues / seconds.pop(name)),
        "transformers": round(residues / min(seconds.values())),
        "versions": {package: version(package) for package in ("torch", "transformers")},
    }
