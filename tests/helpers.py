"""Makers of small inputs. Every fixture is generated here, or is `zoo/example.fasta`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import zoo
from zoo.core.chain import Chain
from zoo.core.features import encode
from zoo.core.sequence import AMINO_ACIDS
from zoo.families import ARCHITECTURES
from zoo.families.esm2.architecture import Esm2Architecture
from zoo.tasks import SS8

EXAMPLES = list(zoo.read_fasta(zoo.EXAMPLE_FASTA))
UBIQUITIN = EXAMPLES[0].sequence
# UniProt P02724 and P01308, and the leucine zipper of P03069.
GLYCOPHORIN = (
    "MYGKIIFVLLLSEIVSISASSTTGVAMHTSTSSSVTKSYISSQTNDTHKRDTYAATPRAHEVSEISVRTVYPPEEETGERVQLAHHFSEP"
    "EITLIIFGVMAGVIGTILLISYGIRRLIKKSPSDVKPLPSPDTDVPLSSVEIENPETSDQ"
)
INSULIN = (
    "MALWMRLLPLLALLALWGPDPAAAFVNQHLCGSHLVEALYLVCGERGFFYTPKTRREAEDLQVGQVELGGGPGAGSLQPLALEGSLQKRG"
    "IVEQCCTSICSLYQLENYCN"
)
PROTEIN_G = "MTYKLILNGKTLKGETTTEAVDAATAEKVFKQYANDNGVDGEWTYDDATKTFTVTE"
ZIPPER = "RMKQLEDKVEELLSKNYHLENEVARLKKLVGER"
SMALL_MODELS = ["cnn", "conditioned_cnn", "esm2_8m", "multitask", "window_mlp"]
ZOO = [sys.executable, "-m", "zoo"]
DATA = Path(os.environ.get("ZOO_DATA", ""))
FORMATS = DATA.parent / "formats"
TINY = {"multi_filters": 8, "single_filters": 12, "skip_filters": 4, "dense_units": 32}

needs_data = pytest.mark.skipif(
    "ZOO_DATA" not in os.environ, reason="set ZOO_DATA to the folder of public data sets"
)
needs_samples = pytest.mark.skipif(
    "ZOO_DATA" not in os.environ or not FORMATS.is_dir(),
    reason="needs real tools' output in a `formats` folder beside ZOO_DATA",
)


def needs_program(name):
    # In CI a missing program must fail, not skip.
    missing = shutil.which(name) is None and not os.environ.get("CI")
    return pytest.mark.skipif(missing, reason=f"{name} is not on the PATH")


def run_zoo(*arguments, **options):
    options.setdefault("input", "")
    command = [*ZOO, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, **options)


def tiny_architecture(conditioned):
    return ARCHITECTURES["cnn"].changed(conditioned=conditioned, **TINY)


def random_sequence(length, seed=0):
    return "".join(np.random.default_rng(seed).choice(list(AMINO_ACIDS), length))


def mutated(sequence, share, seed=0):
    rng, other = np.random.default_rng(seed), random_sequence(len(sequence), seed + 10_000)
    return "".join(b if rng.random() < share else a for a, b in zip(sequence, other, strict=True))


def random_profile(sequence, seed=0):
    noise = np.random.default_rng(seed).integers(-3, 4, (len(sequence), 20))
    return encode(zoo.Protein("p", sequence)).profile + noise


def toy_chains(count, seed=0, length=60):
    """Chains whose labels follow from the residue alone, so that a network learns them at once."""
    rule = str.maketrans(AMINO_ACIDS, "HHHHHHHEEEEEECCCCTTT")
    sequences = [random_sequence(length, seed + number) for number in range(count)]
    return [
        Chain(zoo.Protein(str(n), s, random_profile(s, n)), {"ss8": s.translate(rule)})
        for n, s in enumerate(sequences)
    ]


def pssm_text(sequence, scores, width=4):
    """BLAST+ writes scores four wide, and blastpgp three."""
    heading = "".join(f"{letter:>{width}}" for letter in AMINO_ACIDS)
    rows = [
        f"{n:5d} {letter}  {''.join(f'{int(x):{width}d}' for x in row)} {'   5' * 20}  0.50 0.10"
        for n, (letter, row) in enumerate(zip(sequence, scores, strict=True), 1)
    ]
    title = "Last position-specific scoring matrix computed, weighted observed percentages"
    ending = [
        "",
        "                      K         Lambda",
        "PSI Gapped           0.0410     0.2670",
    ]
    return "\n".join(["", title, " " * 9 + heading * 2, *rows, *ending, ""])


def a3m_text(sequence, name="query"):
    """With a gap and an insertion, as from a search."""
    homologues = [mutated(sequence, 0.3, seed) for seed in range(3)]
    homologues[0] = "-" + homologues[0][1:3] + "ak" + homologues[0][3:]
    return f">{name}\n{sequence}\n" + "".join(f">h{n}\n{row}\n" for n, row in enumerate(homologues))


def make_prediction(labels, name="p", sequence=None, description=""):
    """A prediction in which every reported label has probability 0.75."""
    probabilities = {}
    for task, text in labels.items():
        classes = len(zoo.TASKS[task].letters)
        chosen = np.eye(classes, dtype=bool)[zoo.TASKS[task].encode(text)]
        probabilities[task] = np.where(chosen, 0.75, 0.25 / (classes - 1)).astype(np.float32)
    sequence = sequence or random_sequence(len(text))
    return zoo.Prediction(
        name, sequence, "toy", labels, probabilities, zoo.TASKS, description=description
    )


def tiny_language_model(**changes):
    own = {"heads": (SS8,), "layers": 1, "width": 16, "attention_heads": 2}
    return Esm2Architecture(**own | changes)
