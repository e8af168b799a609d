"""The fitted settings of a decoder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from .viterbi import Grammar


@dataclass(frozen=True)
class Rule:
    """The settings of one task's decoder, which are fitted on validation chains."""

    bias: list[float] = field(default_factory=list)
    """Added to each class before choosing. For two classes, this is a threshold."""
    grammars: list[Grammar] = field(default_factory=list)
    weight: float = 1.0
    """How much the network's scores count against the grammars'."""
    cut_weight: float = 1.0
    """The same for a cleavage head."""
    ss3_weight: float = 0.0
    """How much a label gains from the probability of its class: the wrong helix beats no helix."""
    length_slope: float = 0.0
    """Added to the first class for each unit of `Batch.log_length`. No new model gets one."""
    temperature: float = 1.0
    offsets: list[list[float]] = field(default_factory=list)
    """Added after the temperature. The row is that of the chosen label."""
    keeps_shortest_runs: bool = False
    """Whether the labels have the highest sum of probabilities that DSSP's shortest runs allow."""
    gate: list[float] = field(default_factory=list)
    """The weights and intercept of the log-odds that a protein binds at all."""
    gate_weight: float = 1.0
    """How many times the logarithm of that probability is added to each residue's log-odds."""


def shared_rules(members: Sequence[Mapping[str, Rule]]) -> dict[str, Rule]:
    """An ensemble has its first member's rules, at the members' mean temperature."""
    return {
        task: replace(rule, temperature=fmean(member[task].temperature for member in members))
        for task, rule in members[0].items()
    }
