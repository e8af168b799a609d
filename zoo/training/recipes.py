"""Named sets of hyperparameters."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Annotated, ClassVar, Literal

import msgspec
from msgspec import Meta

from zoo.core.errors import InputError
from zoo.tasks import SA_ABSOLUTE, SA_RELATIVE

Share = Annotated[float, Meta(ge=0, le=1)]
PositiveInt = Annotated[int, Meta(gt=0)]
PositiveFloat = Annotated[float, Meta(gt=0)]
NonNegativeInt = Annotated[int, Meta(ge=0)]
NonNegativeFloat = Annotated[float, Meta(ge=0)]

SIDE_TASKS = (SA_RELATIVE, SA_ABSOLUTE)
ONLY_THE_START = ("signal_peptide",)
"""Under a budget for embedding, a chain that is chosen only for these tasks is cut short."""
FAST_MODEL = "multitask"
"""Finds the membrane proteins that a teacher then labels."""


@dataclass(frozen=True, kw_only=True)
class Recipe:
    epochs: PositiveInt
    patience: PositiveInt
    """Stop after this many epochs without a better validation score."""
    batch_residues: PositiveInt
    learning_rate: PositiveFloat
    dropout: Annotated[float, Meta(ge=0, le=0.99)]
    weight_decay: NonNegativeFloat = 0.0
    rate_drop: tuple[Share, PositiveInt] | None = None
    """(factor, every so many steps). Without it: a short warm-up, then a line down to zero."""
    profile_dropout: Share = 0.0
    """The share of chains whose profile gives way to BLOSUM62 rows."""
    profile_noise: NonNegativeFloat = 0.0
    """The largest standard deviation of the noise added to a chain's log-odds."""
    residue_dropout: Share = 0.0
    """The share of residues that are shown as unknown."""
    passes: PositiveInt = 1
    """An epoch goes over its batches so often. A GPU uses them up faster than they are made."""
    teacher: str = ""
    """A language model, by its name or folder."""
    teacher_share: Share = 0.0
    """The share of the teacher's targets beside true ones. Where there are none, it has all."""

    holds_out_every_test: ClassVar[bool] = True
    """If not, the public sets are kept only from CB513 and TS115."""


@dataclass(frozen=True, kw_only=True)
class MultitaskRecipe(Recipe):
    epoch_residues: PositiveInt
    pretraining_epochs: NonNegativeInt = 0
    """The first epochs hold only the large tasks: secondary structure and accessibility."""
    late_tasks: dict[str, NonNegativeInt] = field(default_factory=dict)
    """Tasks that sit out this many epochs instead, so that their few chains are not overfitted."""
    refit_penalty: PositiveFloat = 1 / 0.003
    """On the squared weights of a late task's output layer, which is solved after training."""
    task_weights: dict[str, PositiveFloat] = field(default_factory=dict)
    """Each task's share of the draws and of the loss, where it is not 1."""
    profile_share: Share | None = None
    """Of a large task's residues, the share from chains with profiles. None: as in the data."""
    positive_share: Share = 0.5
    """Of another task's residues, the share from chains that have a rare label."""
    natural_windows: NonNegativeInt = 0
    """How many windows the natural-protein task trains the embedding on first."""
    embedded: dict[str, PositiveInt] = field(default_factory=dict)
    """The residues to choose for each task, beyond those of the tasks before it. Empty: all."""
    natural_membrane_residues: NonNegativeInt = 0
    """Of natural membrane proteins, whose topology is the teacher's."""
    natural_residues: NonNegativeInt = 0
    """Of other natural proteins, which it labels for every task if `teacher_share` is set."""


@dataclass(frozen=True, kw_only=True)
class HeadRecipe(MultitaskRecipe):
    """For a head alone, on the stored embeddings of a frozen backbone."""


@dataclass(frozen=True, kw_only=True)
class CnnRecipe(Recipe):
    max_norm: PositiveFloat
    """The limit on each dense unit's incoming weights."""
    centred_kernels: bool = False
    """Whether those weights are also kept at a mean of zero."""
    initialisation: Literal["glorot", "paper"] = "glorot"
    side_task_weight: NonNegativeFloat = 0.0
    """The loss weight of each accessibility task. Their heads are dropped after training."""
    bare_chain_share: NonNegativeFloat = 0.0
    """Chains that have no profile to add to each epoch, as a share of those that have one.

    With a teacher, they get made-up profiles.
    """
    bare_chain_pool: Share = 1.0
    """The share of those chains that a run draws from, so that members learn from their own."""
    real_epochs: NonNegativeInt = 0
    """The last epochs hold only chains with real profiles."""
    sampling_start: Share = 0.4
    sampling_rise: tuple[Share, PositiveInt] = (0.1, 750_000)
    """(amount, every so many steps)."""
    sampling_limit: Share = 1.0

    holds_out_every_test: ClassVar[bool] = False

    def sampling_rate(self, step: int) -> float:
        """The share of context labels that are the model's own samples."""
        amount, every = self.sampling_rise
        return min(self.sampling_start + amount * (step // every), self.sampling_limit)


_PAPER = CnnRecipe(
    epochs=50_000,
    patience=2_000,
    batch_residues=10_700,  # 50 chains of the mean length
    learning_rate=3.357e-4,
    rate_drop=(0.4, 200_000),
    dropout=0.4,
    max_norm=0.15,
    initialisation="paper",
)
_CNN = CnnRecipe(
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
# Held back less, so that each is a little worse alone but they differ more.
_MEMBER = replace(_CNN, epochs=10, dropout=0.03, weight_decay=0.3, bare_chain_share=0.25)
_CONDITIONED_MEMBER = replace(
    _MEMBER, epochs=2, learning_rate=7e-4, sampling_start=0.85, sampling_limit=0.85
)
_CNN_STUDENT = replace(
    _CNN,
    epochs=24,
    patience=24,
    real_epochs=4,
    batch_residues=8_184,
    dropout=0.1,
    weight_decay=0.1,
    teacher="esm2_150m",
    teacher_share=0.6,
    bare_chain_share=2.0,
    profile_dropout=0.08,
)
_CONDITIONED_STUDENT = replace(
    _CNN_STUDENT, epochs=8, real_epochs=2, learning_rate=1e-3, sampling_start=0.85
)
_MULTITASK = MultitaskRecipe(
    epochs=20,
    patience=20,
    epoch_residues=1_500_000,
    pretraining_epochs=12,
    late_tasks={"dna_binding": 15, "protein_binding": 19},
    batch_residues=4_096,
    learning_rate=5e-3,
    weight_decay=0.1,
    dropout=0.02,
    profile_share=0.7,
    profile_dropout=0.1,
    profile_noise=1.0,
    residue_dropout=0.05,
    natural_windows=8_000_000,
)
_ESM_WEIGHTS = {
    "ss8": 5.0,
    "sa_relative": 0.3,
    "sa_absolute": 0.2,
    "topology": 1.5,
    "signal_peptide": 0.3,
    "coiled_coil": 0.5,
    "dna_binding": 0.4,
    "protein_binding": 0.6,
    "cleavage": 0.15,
    "disorder": 0.8,
    "rna_binding": 0.3,
    "metal_binding": 0.6,
    "rsa": 0.5,
    "phi": 0.5,
    "psi": 0.7,
    "binds_dna": 0.2,
    "binds_rna": 0.1,
}
_HEAD = HeadRecipe(
    epochs=8,
    patience=8,
    epoch_residues=1_500_000,
    batch_residues=3_120,
    learning_rate=2e-3,
    weight_decay=0.1,
    dropout=0.2,
    task_weights=_ESM_WEIGHTS,
    positive_share=0.65,
    embedded={
        "phi": 600_000,
        "ss8": 900_000,
        "topology": 550_000,
        "signal_peptide": 130_000,
        "coiled_coil": 180_000,
        "dna_binding": 320_000,
        "binds_dna": 160_000,
        "rna_binding": 80_000,
        "metal_binding": 300_000,
        "disorder": 280_000,
        "protein_binding": 280_000,
    },
)
_TEACHER = replace(
    _HEAD,
    epochs=6,
    patience=6,
    epoch_residues=1_200_000,
    embedded={
        "phi": 500_000,
        "ss8": 750_000,
        "topology": 400_000,
        "signal_peptide": 100_000,
        "coiled_coil": 130_000,
        "dna_binding": 240_000,
        "binds_dna": 110_000,
        "rna_binding": 60_000,
        "metal_binding": 200_000,
        "disorder": 180_000,
        "protein_binding": 150_000,
    },
)
_LEARNS_SIDES = replace(
    _HEAD,
    epochs=10,
    patience=10,
    task_weights=_ESM_WEIGHTS | {"ss8": 7.0},
    embedded={task: residues * 3 // 2 for task, residues in _HEAD.embedded.items()}
    | {"phi": 1_100_000, "ss8": 3_000_000},
    teacher="esm2_150m",
    natural_membrane_residues=300_000,
)
_FIRST_HEAD = replace(
    _LEARNS_SIDES,
    epochs=6,
    patience=6,
    dropout=0.1,
    embedded=_HEAD.embedded | {"phi": 900_000, "ss8": 1_900_000},
)
_FINE_TUNE = replace(
    MultitaskRecipe(**asdict(_LEARNS_SIDES)),
    epochs=6,
    patience=6,
    epoch_residues=500_000,
    batch_residues=1_920,
    learning_rate=1e-4,
    weight_decay=0.05,
    dropout=0.05,
    embedded={},
)
_ON_A_GPU = replace(
    _FINE_TUNE,
    epochs=14,
    patience=14,
    epoch_residues=2_000_000,
    batch_residues=7_680,
    dropout=0.1,
    residue_dropout=0.03,
)

RECIPES: dict[str, dict[str, Recipe]] = {
    "default": {
        "window_mlp": replace(
            _CNN, epochs=10, dropout=0.1, learning_rate=1.5e-3, bare_chain_share=0.25
        ),
        "cnn": _CNN,
        "conditioned_cnn": _CONDITIONED,
        "multitask": _MULTITASK,
        "esm2_8m": _FINE_TUNE,
        "esm2_35m": _LEARNS_SIDES,
        "esm2_150m": _TEACHER,
        "esm2_650m": _TEACHER,
    },
    "member": {"cnn": _MEMBER, "conditioned_cnn": _CONDITIONED_MEMBER},
    "student": {
        "window_mlp": _CNN_STUDENT,
        "cnn": _CNN_STUDENT,
        "conditioned_cnn": _CONDITIONED_STUDENT,
    },
    "fine_tune": {"esm2_8m": replace(_ON_A_GPU, epochs=20, patience=20), "esm2_35m": _ON_A_GPU},
    "frozen": {"esm2_8m": _FIRST_HEAD, "esm2_35m": _LEARNS_SIDES},
    "paper": {
        "window_mlp": replace(
            _PAPER, learning_rate=4e-4, rate_drop=(0.5, 35_000), dropout=0.2, max_norm=0.04614
        ),
        "cnn": _PAPER,
        "conditioned_cnn": _PAPER,
    },
}


def for_own_data(recipe: Recipe, residues: int) -> Recipe:
    """For one task, with an epoch of one pass, and enough steps also on a small set."""
    batch = min(recipe.batch_residues, max(256, residues // 40))
    recipe = replace(
        recipe, batch_residues=batch, epochs=20, patience=8, teacher="", teacher_share=0.0
    )
    if isinstance(recipe, CnnRecipe):
        return replace(recipe, side_task_weight=0.0, bare_chain_share=0.0, real_epochs=0)
    assert isinstance(recipe, MultitaskRecipe)
    return replace(
        recipe,
        epoch_residues=residues,
        pretraining_epochs=0,
        late_tasks={},
        task_weights={},
        profile_share=None,
        natural_windows=0,
        embedded={},
    )


def with_changes[Settings: Recipe](recipe: Settings, changes: Sequence[str]) -> Settings:
    """Apply changes such as `epochs=5` or `rate_drop=[0.4, 1000]`."""
    fields = asdict(recipe)
    for change in changes:
        name, _, text = change.partition("=")
        if name not in fields:
            raise InputError(f"the recipe has no {name!r}; it has {', '.join(fields)}")
        try:
            fields[name] = json.loads(text)
        except ValueError:
            fields[name] = text
    try:
        return msgspec.convert(fields, type(recipe), strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"the recipe cannot take that: {error}") from None
