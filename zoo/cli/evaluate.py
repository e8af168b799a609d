"""`zoo evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from zoo.artifacts.registry import DEFAULT_MODEL, DEFAULT_PROFILE_MODEL, select
from zoo.cli.options import Backbone, Beam, Device, Labels, Members, Models, ProfileFolder, Threads
from zoo.cli.progress import ResidueProgress
from zoo.core.errors import InputError, notices
from zoo.decoding.beam import DEFAULT_BEAM
from zoo.io.read.text import suffix
from zoo.model import load


def evaluate(
    data: Annotated[
        list[str] | None,
        typer.Argument(
            help="A test set such as cb513_profiles or tmbed, labelled files, or CB513's .npy.gz.",
            show_default="cb513",
        ),
    ] = None,
    model: Models = None,
    labels: Labels = None,
    profile: ProfileFolder = None,
    task: Annotated[
        str | None, typer.Option(help="The task of your labels.", show_default="the one they fit")
    ] = None,
    device: Device = "auto",
    threads: Threads = None,
    beam: Beam = DEFAULT_BEAM,
    members: Members = None,
    backbone: Backbone = None,
) -> None:
    """Score a model on labelled chains.

    Each score has a 95% bootstrap interval over chains.
    """
    from zoo.data.catalogue import held_out_sets
    from zoo.data.labelled import read_labelled
    from zoo.data.sets.zhou import read_arrays
    from zoo.data.task_choice import tasks_to_score, with_tasks
    from zoo.evaluation.fairness import doubt_about, usable_tests
    from zoo.evaluation.report import score_tasks

    sets, (name, *others) = held_out_sets(), data or ["cb513"]
    is_public, is_arrays = name in sets, suffix(Path(name)) == ".npy"
    if not is_public and not Path(name).exists():
        raise InputError(f"{name!r} is neither a file nor a test set ({', '.join(sets)})")
    if (is_public or is_arrays) and (others or labels or profile or task):
        raise InputError(f"{name} goes alone, without other files, --labels, --profile or --task")
    with_profiles = sets[name].has_profiles if is_public else is_arrays or profile is not None
    models = model or [DEFAULT_PROFILE_MODEL if with_profiles else DEFAULT_MODEL]
    chosen = select(models, members)
    tasks = chosen.manifests[0].architecture.tasks
    if is_public:
        if name not in (usable := usable_tests(chosen.manifests)):
            others_text = ", ".join(usable) or "none"
            raise InputError(f"{name} is no test set of {chosen.name}; it has {others_text}")
        if doubt := doubt_about(name, chosen.manifests):
            notices.warning("%s is no fair test of %s: %s", name, chosen.name, doubt)
        if not (chains := sets[name].read()):
            raise InputError(f"{name} is not at hand, and has no public download")
    elif is_arrays:
        chains = read_arrays(Path(name))
    else:
        chains = read_labelled([Path(path) for path in (name, *others)], labels, profile)
        chains = with_tasks(chains, tasks_to_score(chains, tasks, task))
    if not any(own.is_in(chain) for own in tasks.values() for chain in chains):
        raise InputError(f"{name} has no labels for {', '.join(tasks)}")
    loaded = load(models, device, threads, beam, members=members, backbone=backbone)
    with ResidueProgress(lambda: sum(map(len, chains))) as bar:
        predictions = list(loaded.predict_many((chain.protein for chain in chains), bar.advance))
    for own, scores in score_tasks(chains, predictions).items():
        for letter, rates in scores.pop("classes", {}).items():
            scores |= dict(
                zip((f"{x}_{letter}" for x in ("precision", "recall", "f1")), rates, strict=True)
            )
        for key, score in scores.items():
            print(f"{own}\t{key}\t{'-' if score is None else score}")
