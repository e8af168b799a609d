"""What a biologist would check first on a proteome. No split keeps these proteins from training."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

import zoo
from benchmarks.predictions import Predictions
from zoo.data.sets.proteomes import proteome

_STRIDE = 12
_FINDINGS = {
    "membrane_helix": ("topology", "M"),
    "barrel": ("topology", "B"),
    "signal_peptide": ("signal_peptide", "S"),
    "coiled_coil": ("coiled_coil", "[a-g]"),
    "dna_binding": ("dna_binding", "B"),
}
_TAIL_ANCHORS = (
    "BET1 BOS1 CYB5 DPM1 FIS1 GOS1 HLJ1 NYV1 PEP12 PEX15 PRM3 SBH1 SBH2 SCS2 SCS22 SEC22 SED5 "
    "SFT1 SNC1 SNC2 SSO1 SSO2 SSS1 SYN8 TLG1 TLG2 UBC6 UFE1 USE1 VAM3 VTI1 YSY6"
)
"""Genes of yeast whose proteins have a cytosolic domain and one helix at the C-terminus."""


def measure(predictions: Predictions) -> dict[str, Any]:
    sample = predictions.of(proteome("e_coli")[::_STRIDE])
    genes = re.compile(f" GN=({_TAIL_ANCHORS.replace(' ', '|')}) ")
    anchors = predictions.of([p for p in proteome("yeast") if genes.search(p.description)])
    sides = [p.labels["topology"][0] for p in anchors]
    helices = [len(run) for p in sample for run in re.findall("H+", p.labels["ss3"])]
    in_signal = [p.labels["protein_binding"][: p.labels["topology"].count("S")] for p in sample]
    return {
        "proteins": len(sample),
        **proteome_shares(sample),
        "short_helices": round(100 * float(np.mean(np.less(helices, 3))), 1),
        "interface_under_100": _median_interface([p for p in sample if len(p.sequence) < 100]),
        "interface_over_300": _median_interface([p for p in sample if len(p.sequence) > 300]),
        "interface_in_signal_peptides": "".join(in_signal).count("B"),
        "tail_anchors": {
            "all": len(sides),
            "inside": sides.count("I"),
            "outside": sides.count("O"),
        },
    }


def proteome_shares(predictions: Sequence[zoo.Prediction]) -> dict[str, float]:
    """The percentage of proteins with each finding."""
    found = {
        name: [bool(re.search(pattern, p.labels[task])) for p in predictions]
        for name, (task, pattern) in _FINDINGS.items()
    }
    return {name: round(100 * float(np.mean(own)), 1) for name, own in found.items()}


def _median_interface(predictions: Sequence[zoo.Prediction]) -> int:
    shares = [p.labels["protein_binding"].count("B") / len(p.sequence) for p in predictions]
    return round(100 * float(np.median(shares)))
