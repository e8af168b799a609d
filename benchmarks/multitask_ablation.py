"""Table 2 of Qi et al.: what the embedding, multitasking, natural proteins and Viterbi each add."""

import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import keras
import msgspec
import numpy as np
from scipy.stats import norm

from benchmarks.embedding import natural_embedding
from zoo.core.chain import UNLABELLED, Chain
from zoo.core.features import NO_LABEL
from zoo.data.catalogue import held_out_sets, public_split
from zoo.data.splits import Split
from zoo.decoding.batch import Scored
from zoo.decoding.rule import Rule
from zoo.families.multitask.architecture import MultitaskArchitecture
from zoo.tasks import QI_HEADS
from zoo.tasks.coils import correct_in_any_register
from zoo.tasks.labelling import batch_of
from zoo.tasks.letters import LetterTask
from zoo.tasks.metrics import Ratio, correct_residues, match_segments
from zoo.training.recipes import RECIPES, MultitaskRecipe
from zoo.training.rules import fit_rules
from zoo.training.start import Start
from zoo.training.trainer import Trainer


class Column(NamedTuple):
    embedding: bool
    multitask: bool
    natural: bool
    profile: bool = True


COLUMNS = {
    "Single": Column(False, False, False),
    "Embed": Column(True, False, False),
    "Multi": Column(False, True, False),
    "Multi-Emb": Column(True, True, False),
    "NP": Column(True, False, True),
    "NP only": Column(True, False, True, profile=False),
    "All3": Column(True, True, True),
}
BASELINE, FINAL = "Single", "All3+Vit"
ROWS = {
    "ss": ("ss3", "structure_fifth_profiles"),
    "cb513ss": ("ss3", "cb513_profiles"),
    "dssp": ("ss8", "structure_fifth_profiles"),
    "sar": ("sa_relative", "structure_fifth_profiles"),
    "saa": ("sa_absolute", "structure_fifth_profiles"),
    "dna": ("dna_binding", "dna_129"),
    "sp": ("signal_peptide", "membrane_fifth"),
    "sp (prot)": ("signal_peptide", "membrane_fifth"),
    "tm": ("topology", "membrane_fifth"),
    "tm (seg)": ("topology", "membrane_fifth"),
    "cc": ("coiled_coil", "coil_fifth"),
    "cc (seg)": ("coiled_coil", "coil_fifth"),
    "ppi": ("protein_binding", "ppi_60_profiles"),
}
TASKS = {task.name: task for task in QI_HEADS if task.is_reported}
SHAPE = MultitaskArchitecture(heads=QI_HEADS, window=19, hidden_units=128)
Cells = dict[str, Ratio]
"""A ratio for each row."""


def measure(folds: int, task_residues: int) -> dict[str, Any]:
    """Every task draws `task_residues`, alone or together. Pre-training comes on top."""
    embedding = natural_embedding()
    by_fold = [_fold(fold, task_residues, embedding) for fold in range(folds)]
    totals = {
        column: {row: np.sum([fold[column][row] for fold in by_fold], axis=0) for row in ROWS}
        for column in by_fold[0]
    }

    def wins(row: str) -> float:
        # To the digit that the table shows, so that a tie there is no win.
        shown = [[round(np.divide(*f[key][row]), 3) for key in (FINAL, BASELINE)] for f in by_fold]
        won = [final > baseline for final, baseline in shown]
        return round(100 * float(np.mean(won)))

    return {
        "folds": folds,
        "task_residues": task_residues,
        "architecture": msgspec.to_builtins(SHAPE) | {"heads": SHAPE.head_names},
        "rows": {
            row: {
                "set": test_set,
                "cells": {k: round(100 * np.divide(*cells[row]), 1) for k, cells in totals.items()},
                "p": z_test(tuple(totals[BASELINE][row]), tuple(totals[FINAL][row])),
                "folds_won": wins(row),
            }
            for row, (_, test_set) in ROWS.items()
        },
    }


def z_test(first: Ratio, second: Ratio) -> float:
    """The two-sided p-value of a difference between two proportions."""
    common = (first[0] + second[0]) / (first[1] + second[1])
    spread = np.sqrt(common * (1 - common) * (1 / first[1] + 1 / second[1]))
    gap = abs(first[0] / first[1] - second[0] / second[1])
    return float(f"{2 * norm.sf(gap / spread):.2g}") if gap else 1.0


def _fold(fold: int, task_residues: int, embedding: np.ndarray) -> dict[str, Cells]:
    split, readers = public_split(QI_HEADS, seed=0, fold=fold)[0], held_out_sets(fold)
    sets = {name: readers[name].read() for name in {name for _, name in ROWS.values()}}
    table: dict[str, Cells] = {}
    for name, column in COLUMNS.items():
        cells = table[name] = {}
        for heads in [QI_HEADS] if column.multitask else [(task,) for task in TASKS.values()]:
            print(f"fold {fold}, {name}: {', '.join(t.name for t in heads)}", file=sys.stderr)
            trainer = _train(column, heads, split, task_residues, embedding)
            cells |= _cells(trainer, sets, viterbi=False)
    table[FINAL] = _cells(trainer, sets, viterbi=True)
    return table


def _train(
    column: Column,
    heads: tuple[LetterTask, ...],
    split: Split,
    residues: int,
    embedding: np.ndarray,
) -> Trainer:
    keras.backend.clear_session()
    width = SHAPE.embedding * column.embedding
    shape = SHAPE.changed(heads=heads, embedding=width, reads_profile=column.profile)
    recipe = RECIPES["default"]["multitask"]
    assert isinstance(recipe, MultitaskRecipe)
    recipe = replace(
        recipe,
        late_tasks={},
        natural_windows=0,
        epochs=2 + column.multitask,
        pretraining_epochs=int(column.multitask),
        epoch_residues=residues * len(heads) // 2,
        batch_residues=2048,
    )
    trainer = Trainer(
        shape, recipe, split, start=Start({"embedding.table": embedding} if column.natural else {})
    )
    with tempfile.TemporaryDirectory() as folder:
        trainer.fit(Path(folder))
    return trainer


def _cells(trainer: Trainer, sets: dict[str, list[Chain]], viterbi: bool) -> Cells:
    """Without Viterbi, each head's likeliest label at the validation set's class frequencies."""
    tasks, (training, validation) = trainer.plan.architecture.heads, trainer.plan.split
    heads = [task.name for task in tasks]
    validation = [chain for chain in validation if any(task.is_in(chain) for task in tasks)]
    scored = trainer.plan.score(validation)
    rules = fit_rules(tasks, training, validation, scored, may_smooth=True) if viterbi else {}
    offsets = {head: _frequency_offset(head, validation, scored) for head in heads if head in TASKS}
    # The shipped thresholds give up accuracy for recall, which is not what this table compares.
    rules |= {task: Rule(offsets[task].tolist()) for task in rules if task.endswith("_binding")}
    cells = {}
    for name, chains in sets.items():
        rows = {row: task for row, (task, own) in ROWS.items() if own == name and task in heads}
        if not rows:
            continue
        tested = trainer.plan.score(chains)
        if viterbi:
            labels = batch_of(tested, tasks).decode(rules).labels
        else:
            joined = {t: np.concatenate([s.heads[t] for s in tested]) for t in rows.values()}
            labels = {t: (scores + offsets[t]).argmax(axis=1) for t, scores in joined.items()}
        for row, task in rows.items():
            texts = TASKS[task].spell_each(labels[task], [len(chain) for chain in chains])
            ratios = [
                row_ratio(row, TASKS[task].truth(c), x) for c, x in zip(chains, texts, strict=True)
            ]
            cells[row] = tuple(np.sum(ratios, axis=0))
    return cells


def _frequency_offset(task: str, chains: Sequence[Chain], scored: Sequence[Scored]) -> np.ndarray:
    """Undoes the oversampling of rare classes, which the paper did not have."""
    truth = TASKS[task].true_columns(chains)
    expected = np.exp(np.concatenate([s.heads[task] for s in scored])[truth != NO_LABEL]).sum(
        axis=0
    )
    seen = np.bincount(truth[truth != NO_LABEL], minlength=len(expected))
    return np.log((seen + 0.5) / expected) * bool(TASKS[task].rare)


def row_ratio(row: str, truth: str, labels: str) -> Ratio:
    if row == "sp (prot)":  # The paper's rule: any S is a call.
        return (("S" in truth) == ("S" in labels), 1) if truth[0] != UNLABELLED else (0, 0)
    if row == "tm (seg)":  # The F1 of helices, within membrane proteins.
        found, true, predicted = match_segments(truth, labels, "M+")
        return (2 * found, true + predicted) if true else (0, 0)
    if row == "cc (seg)":
        return correct_in_any_register(truth, labels)
    return correct_residues(truth, labels)
