"""The plot of a graph's singular values against the quarter-circle law."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from krongraph.fitting.denoise.spectrum import Spectrum
from krongraph.fitting.denoise.theory import quarter_circle
from krongraph.report.drawing import INK, MODELS
from krongraph.report.figures import NotebookFigure

_SEEN, _THEORY = MODELS[:2]
_MOST_POINTS = 4096
_UNIT = r"Singular value / $\sqrt{\bar p (1 - \bar p)}$"
_LEGEND: dict[str, Any] = {"frameon": False, "fontsize": 9, "loc": "upper right"}


def plot_spectrum(spectrum: Spectrum, title: str | None = None) -> Figure:
    """Singular values on the left, the leading singular vector on the right, theory over both."""
    figure = NotebookFigure((11, 4.3), dpi=130, layout="constrained")
    left, right = figure.subplots(1, 2)
    (_draw_histogram if spectrum.complete else _draw_leading)(left, spectrum)
    _draw_vector(right, spectrum)
    for axes in (left, right):
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(**_LEGEND)
    if title:
        figure.suptitle(title, parse_math=False, usetex=False, fontweight="bold")
    return figure


def _draw_histogram(axes: Axes, spectrum: Spectrum) -> None:
    values = spectrum.values
    end = max(2.2, values[0], *spectrum.spikes[:1])
    width = max(2 / np.clip(np.sqrt(len(values)), 5, 50).round(), end / 400)
    edges = np.arange(0, end + width, width)
    heights = np.histogram(values, edges, density=True)[0]
    axes.stairs(heights, edges, fill=True, color=_SEEN, alpha=0.6, label="Graph")
    grid = np.linspace(0, 2, 200)
    # At density 1/2 the noise has standard deviation 1/2.
    axes.plot(grid, quarter_circle(grid / 2, 0.5) / 2, color=_THEORY, label="Quarter-circle law")
    top = 1.3 * max(min(heights.max(), 2), 2 / np.pi)
    if len(outliers := values[values > 2]):
        label = f"{len(outliers):,} beyond its edge"
        axes.plot(outliers, np.full(len(outliers), top / 30), "|", color=INK, ms=12, label=label)
    if len(spikes := spectrum.spikes):
        axes.plot(spikes, np.full(len(spikes), top / 10), "v", color=_THEORY, label="Predicted")
    axes.set(xlabel=_UNIT, ylabel="Density", xlim=(0, 1.04 * end), ylim=(0, top))
    axes.set_title(f"All {len(values):,} singular values", loc="left", fontsize=11)


def _draw_leading(axes: Axes, spectrum: Spectrum) -> None:
    values, spikes = spectrum.values, spectrum.spikes[: len(spectrum.values)]
    ranks = np.arange(1, len(values) + 1)
    axes.axhspan(0, 2, color=_THEORY, alpha=0.2, linewidth=0, label="Quarter-circle law")
    axes.plot(ranks, values, "o", color=_SEEN, markersize=4, label="Graph")
    if len(spikes):
        axes.plot(ranks[: len(spikes)], spikes, "v", color=_THEORY, label="Predicted")
    axes.set(xlabel="Rank", ylabel=_UNIT, ylim=(0, 1.3 * max(2, values[0], *spikes[:1])))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set_title(f"The top {len(values):,} singular values", loc="left", fontsize=11)


def _draw_vector(axes: Axes, spectrum: Spectrum) -> None:
    """A long vector is drawn as the range of each run of entries, so that no hub is lost."""
    n = len(spectrum.vector)
    starts = np.arange(0, n, -(-n // _MOST_POINTS))
    lines = (spectrum.vector, _SEEN, "Graph"), (spectrum.predicted_vector, _THEORY, "Predicted")
    for vector, colour, label in lines:
        ranges = [extreme.reduceat(vector, starts) for extreme in (np.minimum, np.maximum)]
        axes.plot(starts.repeat(2), np.ravel(ranges, "F"), color=colour, lw=0.7, label=label)
    axes.margins(x=0.01, y=0.15)
    order = "in the given order" if spectrum.order == "given" else "placed by degree"
    axes.set(xlabel=f"Vertices, {order}", ylabel="Entry")
    axes.set_title("The leading left singular vector", loc="left", fontsize=11)
