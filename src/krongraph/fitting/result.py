"""What a fit returns."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from krongraph.graph import Graph
from krongraph.model import KroneckerModel


class MotifTest(NamedTuple):
    """Whether the motif counts are those of a Kronecker graph."""

    chi_square: float
    degrees_of_freedom: int
    distinguishable: bool


class Score(NamedTuple):
    """A model's held-out log-likelihood for each held-out edge. Higher is better."""

    size: int
    value: float
    stderr: float
    """Of the difference from the best model in the table."""


@dataclass(frozen=True, eq=False, repr=False)
class FitResult:
    """A fitted model, and how far to trust it. A figure that the method cannot give is None."""

    model: KroneckerModel
    graph: Graph
    method: str
    vertices: str
    stderr: np.ndarray | None = None
    log_likelihood: float | None = None
    positions: np.ndarray | None = None
    converged: bool | None = None
    seconds: float = 0.0
    notes: tuple[str, ...] = ()
    trace: np.ndarray | None = None
    motif_test: MotifTest | None = None
    scores: tuple[Score, ...] = ()
    p: float | None = None
    X: np.ndarray | None = None
    details: dict[str, Any] = field(default_factory=dict)
