"""Named sets of hyperparameters."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Annotated, Literal

from pydantic import (
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    TypeAdapter,
    ValidationError,
)

from zoo.errors import InputError

Share = Annotated[float, Field(ge=0, le=1)]


@dataclass(frozen=True)
class Recipe:
    epochs: PositiveInt
    patience: PositiveInt
    """Stop after this many epochs without a better validation Q8."""
    batch_residues: PositiveInt
    learning_rate: PositiveFloat
    dropout: Annotated[float, Field(ge=0, le=0.99)]
    max_norm: PositiveFloat
    """The limit on each dense unit's incoming weights."""
    centred_kernels: bool = False
    """Whether those weights are also kept at a mean of zero."""
    weight_decay: NonNegativeFloat = 0.0
    rate_drop: tuple[Share, PositiveInt] | None = None
    """(factor, every so many steps). Without it: a short warm-up, then a line down to zero."""
    initialisation: Literal["glorot", "paper"] = "glorot"
    side_task_weight: NonNegativeFloat = 0.0
    """The loss weight of each accessibility task. Their heads are dropped after training."""
    bare_chain_share: NonNegativeFloat = 0.0
    """Chains that have no profile to add to each epoch, as a share of those that have one."""
    profile_dropout: Share = 0.0
    """The share of chains whose profile gives way to BLOSUM62 rows."""
    profile_noise: NonNegativeFloat = 0.0
    """The largest standard deviation of the noise added to a chain's log-odds."""
    residue_dropout: Share = 0.0
    """The share of residues that are shown as unknown."""
    sampling_start: Share = 0.4
    sampling_rise: tuple[Share, PositiveInt] = (0.1, 750_000)
    """(amount, every so many steps)."""
    sampling_limit: Share = 1.0

    def sampling_rate(self, step: int) -> float:
        """The share of context labels that are the model's own samples."""
        amount, every = self.sampling_rise
        return min(self.sampling_start + amount * (step // every), self.sampling_limit)


_PAPER = Recipe(
    epochs=50_000,
    patience=2_000,
    batch_residues=10_700,  # 50 chains of the mean length
    learning_rate=3.357e-4,
    rate_drop=(0.4, 200_000),
    dropout=0.4,
    max_norm=0.15,
    initialisation="paper",
)
_CNN = Recipe(
    epochs=40,
    patience=15,
    batch_residues=4_092,
    learning_rate=2e-3,
    weight_decay=0.15,
    dropout=0.25,
    max_norm=1.0,
    centred_kernels=True,
    side_task_weight=0.3,
    bare_chain_share=0.4,
    profile_dropout=0.03,
    profile_noise=1.2,
    residue_dropout=0.1,
)
_CONDITIONED = replace(
    _CNN,
    epochs=12,
    learning_rate=1e-3,
    sampling_start=0.65,
    sampling_rise=(0.1, 400),
    sampling_limit=0.85,
)

RECIPES = {
    "default": {"cnn": _CNN, "conditioned_cnn": _CONDITIONED},
    "paper": {"cnn": _PAPER, "conditioned_cnn": _PAPER},
}


def with_changes(recipe: Recipe, changes: Sequence[str]) -> Recipe:
    """Apply changes such as `epochs=5` or `rate_drop=[0.4, 1000]`."""
    fields = asdict(recipe)
    for change in changes:
        name, _, text = change.partition("=")
        if name not in fields:
            raise InputError(f"a recipe has no {name!r}; it has {', '.join(fields)}")
        try:
            fields[name] = json.loads(text)
        except ValueError:
            fields[name] = text
    try:
        return TypeAdapter(Recipe).validate_python(fields)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"recipe setting {problem['loc'][0]}: {problem['msg']}") from None
