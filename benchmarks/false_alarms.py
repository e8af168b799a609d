"""How often a finding is reported in a protein that lacks it."""

import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

from benchmarks.predictions import Predictions, chains_of
from zoo.core.chain import UNLABELLED, Chain
from zoo.data.sets import binding
from zoo.tasks import TASKS
from zoo.tasks.metrics import pooled


class Check(NamedTuple):
    title: str
    proteins: str
    read: Callable[[], list[Chain]]
    task: str
    pattern: str
    unclear: str = ""
    """If true labels that lack the pattern start with this, the protein may still have it."""


@cache
def _cb513_non_binders() -> list[Chain]:
    """No homologue of CB513 trains anything, so these are as fair as its structure labels."""
    binders = {
        "rna_binding": binding.rna("train") + binding.rna("test"),
        "metal_binding": binding.all_metals("train") + binding.all_metals("test"),
    }
    return binding.non_binders(chains_of("cb513"), binders)


_TMBED, _COILS = partial(chains_of, "tmbed"), partial(chains_of, "coil_fifth")
_UNISWISS, _CRYSTALS = partial(chains_of, "uniswiss"), partial(chains_of, "netsurfp_cb513")
_UNRELATED = "CB513, with no homologue among the binders"
CHECKS = [
    Check("A membrane segment", "TMbed fold 0", _TMBED, "topology", "[MB]"),
    Check("A barrel", "TMbed fold 0", _TMBED, "topology", "B"),
    Check("A signal peptide", "TMbed fold 0", _TMBED, "signal_peptide", "S", UNLABELLED),
    Check("A coiled coil", "Coil fifth", _COILS, "coiled_coil", "[a-g]"),
    Check("30 disordered residues in a row", "NetSurfP's CB513", _CRYSTALS, "disorder", "D{30}"),
    Check("Any DNA call", "UniSwiss", _UNISWISS, "dna_binding", "B"),
    Check("Any RNA call", _UNRELATED, _cb513_non_binders, "rna_binding", "B"),
    Check("Any metal call", _UNRELATED, _cb513_non_binders, "metal_binding", "B"),
]


def measure(predictions: Predictions) -> list[dict[str, Any]]:
    rows = []
    for check in (check for check in CHECKS if check.task in predictions.model.tasks):
        task, has_it = TASKS[check.task], re.compile(check.pattern).search
        truths = [(c, str(task.truth(c))) for c in check.read() if task.is_in(c)]
        lacking = [c for c, truth in truths if not has_it(truth) and truth[0] != check.unclear]
        alarms = [(bool(has_it(p.labels[task.name])), 1) for p in predictions.of_chains(lacking)]
        names = {"finding": check.title, "set": check.proteins}
        rows.append(names | {"proteins": len(lacking), "share": pooled(alarms)})
    return rows
