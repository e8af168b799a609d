"""`zoo evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from zoo.cli.options import Beam, Device, Models, Threads
from zoo.errors import InputError
from zoo.model import load
from zoo.registry import DEFAULT_MODEL
from zoo.runtime.beam import DEFAULT_BEAM


def evaluate(
    test_set: Annotated[
        str,
        typer.Argument(
            help="cb513_profiles, cb513, netsurfp_cb513, ts115, or a Zhou & Troyanskaya .npy.gz."
        ),
    ] = "cb513_profiles",
    model: Models = None,
    device: Device = "auto",
    threads: Threads = None,
    beam: Beam = DEFAULT_BEAM,
) -> None:
    """Score a model's secondary structure, with 95% bootstrap intervals over chains."""
    from zoo.data.sets import TEST_SETS
    from zoo.data.zhou import read_arrays
    from zoo.evaluation.report import score_structure

    loaded = load(model or DEFAULT_MODEL, device, threads, beam)
    if test_set not in TEST_SETS and not Path(test_set).is_file():
        raise InputError(f"{test_set!r} is neither a file nor a test set ({', '.join(TEST_SETS)})")
    chains = TEST_SETS[test_set]() if test_set in TEST_SETS else read_arrays(Path(test_set))
    predictions = list(loaded.predict_many(chain.protein for chain in chains))
    for name, score in score_structure(chains, predictions).items():
        print(f"{name}\t{score}")
