"""The plots for choosing a model."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import MultipleLocator, StrMethodFormatter

from benchmarks.store import stored

_SERIES = {
    "cb513": ("from the sequence alone", "#0072b2", "o"),
    "cb513_profiles": ("with a profile", "#d55e00", "s"),
}
_ENSEMBLES = ("cnn_ensemble", "conditioned_cnn_ensemble")
_LABEL_BELOW = ("conditioned_cnn", "conditioned_cnn_ensemble", "esm2_35m", "multitask")
"""Above their points, these would run into a neighbour."""


def plot_choice(path: Path) -> None:
    figure = Figure((7.2, 4.6), layout="constrained")
    axes = figure.subplots()
    rates = stored("throughput")["models"]
    for key, (title, colour, marker) in _SERIES.items():
        sets = {name: stored(f"accuracy_{name}")["sets"] for name in rates}
        q8 = {name: own[key]["ss8"]["accuracy"][0] for name, own in sets.items() if key in own}
        axes.plot(
            [rates[name] for name in q8], list(q8.values()), marker, color=colour, label=title
        )
        for name, value in q8.items():
            offset = 0, -14 if name in _LABEL_BELOW else 6
            axes.annotate(
                name, (rates[name], value), offset, textcoords="offset points", ha="center"
            )
    axes.set(xscale="log", xlabel="Residues a second on two cores, without the profile search")
    axes.set_ylabel("Q8 on CB513")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.margins(0.22, 0.15)
    axes.grid(alpha=0.25)
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    figure.savefig(path, dpi=110)


def plot_ensembles(path: Path) -> None:
    figure = Figure((6.4, 3.2), layout="constrained")
    axes = figure.subplots()
    for name, (_, colour, marker) in zip(_ENSEMBLES, _SERIES.values(), strict=True):
        sizes = stored(f"accuracy_{name}")["ensemble"]["sizes"]
        q8, spread = ([own[key] or 0 for own in sizes.values()] for key in ("q8", "deviation"))
        counts = [int(size) for size in sizes]
        axes.errorbar(counts, q8, spread, marker=marker, color=colour, capsize=3, label=name)
    axes.xaxis.set_major_locator(MultipleLocator(1))
    axes.set(xlabel="Members (bars: standard deviation over subsets)")
    axes.set_ylabel("Q8 on CB513 with profiles")
    axes.grid(alpha=0.25)
    axes.legend(loc="lower right", frameon=False)
    figure.savefig(path, dpi=110)
