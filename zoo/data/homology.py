"""Homology filters and clusters, on MMseqs2."""

import hashlib
import shutil
import subprocess
import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from zoo.core.cache import cache_folder
from zoo.core.errors import ZooError
from zoo.core.files import replacing

_SEARCH = ["-s", "7.5", "--max-seqs", "2000", "--format-output", "query,target,evalue"]
_LIMIT = 1e-3
_SHIPPED = Path(__file__).with_name("searches.zip")
"""The cache's files for the shipped models' splits, which so stay the same under any MMseqs2."""


def search(queries: Sequence[str], *groups: Sequence[str]) -> np.ndarray:
    """(query index, target index) of every hit, with the targets of all groups end to end.

    The time goes with the queries, so all groups are searched at once. An E-value grows with the
    size of what is searched, so each hit is judged as if its group had been alone. Results are
    cached, as a search takes minutes.
    """
    targets = [target for group in groups for target in group]
    texts = ["".join(f">{i}\n{s}\n" for i, s in enumerate(own)) for own in (queries, targets)]
    counts, sizes = list(map(len, groups)), np.array([sum(map(len, own)) for own in groups])
    key = hashlib.sha256(repr((_SEARCH, _LIMIT, texts, counts)).encode()).hexdigest()
    cached = cache_folder() / "homology" / f"{key}.tsv"
    with zipfile.ZipFile(_SHIPPED) as shipped:
        if cached.name in shipped.namelist():
            return _pairs(shipped.read(cached.name))
    if not cached.exists():
        limits = (_LIMIT * (sizes.sum() / sizes.clip(1))).repeat(counts)
        found = np.array(_run_mmseqs(texts[0], texts[1], limits.max()).split(), float)
        pairs, e_values = found.reshape(-1, 3)[:, :2].astype(int), found[2::3]
        cached.parent.mkdir(parents=True, exist_ok=True)
        with replacing(cached) as hits:
            np.savetxt(hits, pairs[e_values <= limits[pairs[:, 1]]], "%d")
    return _pairs(cached.read_bytes())


def _pairs(table: bytes) -> np.ndarray:
    return np.array(table.split(), int).reshape(-1, 2)


def _run_mmseqs(queries: str, targets: str, limit: float) -> str:
    if shutil.which("mmseqs") is None:
        raise ZooError("the homology filter needs MMseqs2 on the PATH (Debian: mmseqs2)")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "queries.fa").write_text(queries)
        Path(folder, "targets.fa").write_text(targets)
        command = ["mmseqs", "easy-search", "queries.fa", "targets.fa", "hits.tsv", "work"]
        run = subprocess.run(
            [*command, *_SEARCH, "-e", str(limit), "--dbtype", "1", "-v", "1"],
            cwd=folder,
            capture_output=True,
            text=True,
        )
        if run.returncode:
            raise ZooError(f"MMseqs2 failed: {' '.join((run.stdout + run.stderr).split())}")
        return Path(folder, "hits.tsv").read_text()


def has_homologue(sequences: Sequence[str], *groups: Sequence[str]) -> np.ndarray:
    """(groups, sequences): which equal or hit one of a group, whichever side is the query."""
    found = np.array([[own in known for own in sequences] for known in map(set, groups)], bool)
    found = found.reshape(len(groups), len(sequences))
    if sequences and (others := [other for group in groups for other in group]):
        group_of = np.arange(len(groups)).repeat([len(group) for group in groups])
        for own, other in (search(sequences, *groups).T, search(others, sequences).T[::-1]):
            found[group_of[other], own] = True
    return found


def clusters(sequences: Sequence[str]) -> np.ndarray:
    """A cluster number for each sequence, such that no hit joins two clusters."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    hits = search(sequences, sequences)
    graph = coo_array((np.ones(len(hits)), tuple(hits.T)), shape=(len(sequences),) * 2)
    return connected_components(graph, directed=False)[1]
