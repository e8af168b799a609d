"""Which public sets can test a model, by what its manifest records."""

from collections.abc import Sequence

from zoo.artifacts.manifest import Manifest
from zoo.data.catalogue import held_out_sets

_DOUBTS = {
    "partial": "homologues of its chains trained the model's other tasks",
    None: "nothing records that the model's training was kept from it",
}


def usable_tests(manifests: Sequence[Manifest]) -> list[str]:
    """The sets that these models can read, have a task for, and did not train on."""
    first = manifests[0]
    subjects = {task.subject for task in first.architecture.heads}
    return [
        name
        for name, test in held_out_sets().items()
        if test.subject in subjects
        and (first.profile_rules or not test.has_profiles)
        and all(manifest.kept_from.get(name) != "none" for manifest in manifests)
    ]


def doubt_about(test: str, manifests: Sequence[Manifest]) -> str | None:
    """Why a usable set is no fair test, or None if it is one."""
    recorded = {manifest.kept_from.get(test) for manifest in manifests}
    return next((doubt for separation, doubt in _DOUBTS.items() if separation in recorded), None)
