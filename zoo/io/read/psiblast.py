"""Profiles made by searching a BLAST database with `psiblast`."""

import hashlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from zoo.core.cache import cache_folder
from zoo.core.errors import InputError, ZooError
from zoo.core.files import replacing
from zoo.io.read.protein import Protein

_SEARCH = ["-num_iterations", "3", "-inclusion_ethresh", "0.001", "-evalue", "0.001"]


class Database:
    def __init__(self, name: str, threads: int) -> None:
        # BLAST splits its argument at spaces unless it is quoted.
        self._name, self._database, self._threads = name, f'"{name}"', threads
        volumes = self._run("blastdbcmd", "-dbtype", "prot", "-info")
        paths = [Path(line.strip()) for line in volumes.partition("Volumes:")[2].splitlines()]
        files = sorted(f for p in paths if p.name for f in p.parent.iterdir() if f.stem == p.name)
        stamps = [(f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in files]
        self._fingerprint = repr((_SEARCH, volumes, stamps))

    def profile(self, protein: Protein) -> Path | None:
        """The cached PSSM of a protein, or None if the search finds nothing."""
        if not protein.sequence.strip("XO"):  # psiblast fails on a query that it reads as all X.
            return None
        key = hashlib.sha256(f"{self._fingerprint}{protein.sequence}".encode()).hexdigest()
        cached = cache_folder() / "profiles" / key[:2] / f"{key}.pssm"
        if not cached.exists():
            cached.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            with replacing(cached) as partial:
                partial.write_bytes(self._search(protein.sequence))
        return cached if cached.stat().st_size else None

    def _search(self, sequence: str) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            pssm = Path(folder, "query.pssm")
            options = ["-num_threads", str(self._threads), "-out", os.devnull, "-outfmt", "6"]
            output = ["-save_pssm_after_last_round", "-out_ascii_pssm", str(pssm)]
            self._run("psiblast", *_SEARCH, *options, *output, text=f">query\n{sequence}\n")
            # With no hit, psiblast succeeds and writes nothing.
            return pssm.read_bytes() if pssm.exists() else b""

    def _run(self, program: str, *arguments: str, text: str = "") -> str:
        if shutil.which(program) is None:
            raise ZooError(f"--database needs {program} on the PATH (Debian: ncbi-blast+)")
        run = subprocess.run(
            [program, "-db", self._database, *arguments],
            input=text,
            capture_output=True,
            text=True,
            errors="replace",
            env=os.environ | {"BLAST_USAGE_REPORT": "false"},  # Otherwise it reports to NCBI.
        )
        if run.returncode:
            raise InputError(f"{self._name}: {program} failed: {' '.join(run.stderr.split())}")
        return run.stdout
