"""Homology filters and clusters, on MMseqs2."""

import hashlib
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from zoo.core.cache import cache_folder
from zoo.core.errors import ZooError
from zoo.core.files import replacing

_SEARCH = ["-s", "7.5", "-e", "1e-3", "--max-seqs", "2000", "--format-output", "query,target"]


def search(queries: Sequence[str], targets: Sequence[str]) -> np.ndarray:
    """(query index, target index) of every hit. Results are cached, as a search takes minutes."""
    texts = ["".join(f">{i}\n{s}\n" for i, s in enumerate(group)) for group in (queries, targets)]
    key = hashlib.sha256(repr((_SEARCH, texts)).encode()).hexdigest()
    cached = cache_folder() / "homology" / f"{key}.tsv"
    if not cached.exists():
        cached.parent.mkdir(parents=True, exist_ok=True)
        with replacing(cached) as hits:
            hits.write_text(_run_mmseqs(*texts))
    return np.array(cached.read_text().split(), int).reshape(-1, 2)


def _run_mmseqs(queries: str, targets: str) -> str:
    if shutil.which("mmseqs") is None:
        raise ZooError("the homology filter needs MMseqs2 on the PATH (Debian: mmseqs2)")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "queries.fa").write_text(queries)
        Path(folder, "targets.fa").write_text(targets)
        command = ["mmseqs", "easy-search", "queries.fa", "targets.fa", "hits.tsv", "work"]
        run = subprocess.run(
            [*command, *_SEARCH, "--dbtype", "1", "-v", "1"],
            cwd=folder,
            capture_output=True,
            text=True,
        )
        if run.returncode:
            raise ZooError(f"MMseqs2 failed: {' '.join((run.stdout + run.stderr).split())}")
        return Path(folder, "hits.tsv").read_text()


def has_homologue(sequences: Sequence[str], others: Sequence[str]) -> np.ndarray:
    """Which of `sequences` equal or hit one of `others`, whichever side is the query."""
    known = set(others)
    found = np.array([sequence in known for sequence in sequences])
    found[search(sequences, others)[:, 0]] = True
    found[search(others, sequences)[:, 1]] = True
    return found


def clusters(sequences: Sequence[str]) -> np.ndarray:
    """A cluster number for each sequence, such that no hit joins two clusters."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    hits = search(sequences, sequences)
    graph = coo_array((np.ones(len(hits)), tuple(hits.T)), shape=(len(sequences),) * 2)
    return connected_components(graph, directed=False)[1]
