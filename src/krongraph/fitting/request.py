"""What a fit was asked to do, checked before any work."""

from dataclasses import dataclass, field

import numpy as np

from krongraph.algebra.censoring import RULES
from krongraph.errors import KrongraphError, require_choice, require_positive
from krongraph.fitting.moments.estimate import MAX_MOMENT_SIZE
from krongraph.fitting.moments.motifs import MOTIF_SETS
from krongraph.graph import Graph
from krongraph.runtime.progress import Progress, silent
from krongraph.runtime.threads import SERIAL, Workers

METHODS = ("auto", "likelihood", "moments", "denoise")
VERTICES = ("auto", "padded", "censored")
MAX_CHAIN_SIZE = 16
MAX_EFFORT = 1000
_THREADS_FROM = 10_000
"""With fewer edges and vertices than this, threads cost more than they save."""


@dataclass(frozen=True)
class Request:
    """The options of `fit`, with the size resolved, and what the work runs on."""

    method: str = "auto"
    size: int = 2
    levels: int | None = None
    vertices: str = "auto"
    censoring: str | None = None
    loops: bool | None = None
    init: np.ndarray | None = None
    effort: float = 1.0
    motifs: str = "full"
    rng: np.random.Generator = field(default_factory=np.random.default_rng)
    workers: Workers = SERIAL
    progress: Progress = silent

    def __post_init__(self) -> None:
        require_choice("method", self.method, METHODS)
        require_choice("vertices", self.vertices, VERTICES)
        require_choice("motifs", self.motifs, MOTIF_SETS)
        require_positive("effort", self.effort)
        if self.censoring is not None:
            require_choice("censoring", self.censoring, RULES)
        for broken, message in self._rules():
            if broken:
                raise KrongraphError(message)

    def _rules(self) -> list[tuple[bool, str]]:
        method, chained = self.method, self.method in ("auto", "likelihood")
        largest = MAX_CHAIN_SIZE if chained else MAX_MOMENT_SIZE
        return [
            (self.effort > MAX_EFFORT, f"effort must be at most {MAX_EFFORT:,}"),
            (
                method != "denoise" and self.size > largest,
                f"the method {method} takes a size of at most {largest}, not {self.size}",
            ),
            (
                self.init is not None and len(self.init) != self.size,
                f"the starting initiator is not of the size asked for, {self.size}",
            ),
            (
                self.censoring is not None and self.vertices == "padded",
                "a censoring rule does not go with padded vertices",
            ),
            (
                not chained and (self.init is not None or self.effort != 1),
                f"a starting initiator and effort are for the likelihood fit, not for {method}",
            ),
            (
                not chained and self.censoring not in (None, "uniform"),
                f"the censoring rule {self.censoring} needs the likelihood fit, not {method}",
            ),
            (
                method == "denoise" and self.vertices == "censored",
                "the method denoise pads the graph; it has no censored form",
            ),
            (
                method != "moments" and self.motifs != "full",
                "a choice of motifs is for the method moments",
            ),
        ]


def workers_for(graph: Graph, threads: int | None) -> Workers:
    """As many of `threads` as the graph can keep busy."""
    return Workers(threads, small=graph.n_edges + graph.n_vertices < _THREADS_FROM)
