"""`zoo evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from zoo.cli.options import Beam, Device, Models, Threads
from zoo.errors import InputError
from zoo.model import load
from zoo.registry import DEFAULT_MODEL, DEFAULT_PROFILE_MODEL
from zoo.runtime.beam import DEFAULT_BEAM


def evaluate(
    test_set: Annotated[
        str, typer.Argument(help="Such as cb513, cb513_profiles or tmbed, or a CullPDB .npy.gz.")
    ] = "cb513",
    model: Models = None,
    device: Device = "auto",
    threads: Threads = None,
    beam: Beam = DEFAULT_BEAM,
) -> None:
    """Score a model on a test set, with 95% bootstrap intervals over chains."""
    from zoo.data.task_splits import held_out_sets, is_fair_test
    from zoo.data.zhou import read_arrays
    from zoo.evaluation.report import score_tasks

    sets = held_out_sets()
    if test_set not in sets and not Path(test_set).is_file():
        raise InputError(f"{test_set!r} is neither a file nor a test set ({', '.join(sets)})")
    with_profiles = test_set not in sets or test_set.endswith("_profiles")
    default = DEFAULT_PROFILE_MODEL if with_profiles else DEFAULT_MODEL
    loaded = load(model or default, device, threads, beam)
    fair = [name for name in sets if all(is_fair_test(name, m) for m in loaded.manifests)]
    if test_set in sets and test_set not in fair:
        raise InputError(f"{test_set} is no test set of {loaded.name}; it has {', '.join(fair)}")
    chains = sets[test_set]() if test_set in sets else read_arrays(Path(test_set))
    predictions = list(loaded.predict_many(chain.protein for chain in chains))
    for task, scores in score_tasks(chains, predictions).items():
        for letter, rates in scores.pop("classes").items():
            scores |= dict(
                zip((f"{x}_{letter}" for x in ("precision", "recall", "f1")), rates, strict=True)
            )
        for name, score in scores.items():
            print(f"{task}\t{name}\t{'-' if score is None else score}")
