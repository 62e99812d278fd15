"""The model that the options of ``generate`` describe."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from typer import BadParameter

from krongraph.cli.console import Console
from krongraph.cli.graph_options import open_graph
from krongraph.errors import KrongraphError

if TYPE_CHECKING:
    from krongraph.graph import Graph
    from krongraph.model import KroneckerModel
    from krongraph.rmat import RMAT


def parse_count(text: str) -> int:
    """A whole number, written as 1000000, 1_000_000, 1e6 or 2^20.

    >>> parse_count("2.5e3"), parse_count("2^33")
    (2500, 8589934592)
    """
    if power := re.fullmatch(r"(\d{1,4})(?:\^|\*\*)(\d{1,3})", text.strip()):
        return int(int(power[1]) ** int(power[2]))
    if re.fullmatch(r"\d[\d_]{0,40}(\.\d+)?([eE]\+?\d{1,2})?", text.strip()):
        number = Decimal(text)
        if number == int(number):
            return int(number)
    raise BadParameter(f"{text!r} is not a whole number such as 1000, 1e9 or 2^30")


@dataclass(frozen=True)
class ModelOptions:
    """The options that decide the model, under their own names. One not given is None or False."""

    model_file: str | None
    initiator: str | None
    like: str | None
    graph500: int | None
    levels: int | None
    scale: float | None
    vertices: int | None
    densify: bool
    edges: int | None
    repeats: bool
    directed: bool | None
    loops: bool | None
    noise: float | None

    def __post_init__(self) -> None:
        sources = self._given("model_file", "initiator", "like", "graph500")
        if len(sources) > 1:
            raise KrongraphError(f"give one model, not both {sources[0]} and {sources[1]}")
        if not sources and self.edges is None:
            raise KrongraphError(
                "give a model: a model file, --like FILE, --initiator with --levels, or --graph500"
            )
        self._refuse("graph500", "levels", "vertices", "scale", "densify", "directed", "loops")
        self._refuse("edges", "model_file", "like", "scale", "densify")
        self._refuse("scale", "vertices")
        sized = self._given("levels", "vertices")
        if not sized and not self._given("model_file", "like", "graph500"):
            raise KrongraphError("give the size of the graph with --levels or --vertices")
        if self.repeats and not self._given("edges", "graph500"):
            raise KrongraphError("--repeats needs --edges: the exact model has no repeated edges")
        if self.densify and not self._given("scale", "vertices"):
            raise KrongraphError("--densify needs --scale or --vertices")
        if self.scale is not None and not 0 < self.scale < float("inf"):
            raise KrongraphError(f"--scale must be a positive number, not {self.scale:g}")

    @property
    def is_random(self) -> bool:
        """Whether the model itself depends on the seed."""
        return bool(self._given("like", "noise"))

    def build(self, console: Console, seed: int, threads: int | None) -> "KroneckerModel | RMAT":
        """Read, fit or make the model, then resize it and add its noise."""
        model: KroneckerModel | RMAT
        if self._given("edges", "graph500"):
            model = self._rmat()
        elif self.initiator is not None and self.levels is None:
            model = self._smallest_that_holds_the_vertices()
        else:
            model, graph = self._base(console, seed, threads)
            if self.levels is not None and self.levels != model.levels:
                model, graph = self._with_levels(model), None
            if self._given("scale", "vertices"):
                like = None if self.densify else graph
                model = model.scaled(
                    self.scale, vertices=self.vertices, densify=self.densify, like=like
                )
        return model if self.noise is None else model.with_noise(self.noise, seed)

    def _base(
        self, console: Console, seed: int, threads: int | None
    ) -> "tuple[KroneckerModel, Graph | None]":
        """The model before any resizing, and the graph if it was fitted here."""
        import krongraph as kg

        if self.initiator is not None:
            return kg.KroneckerModel(self.initiator, self.levels, **self._kind()), None
        if self.model_file is not None:
            try:
                saved = kg.load_model(self.model_file)
            except KrongraphError as error:
                if str(self.model_file).lower().endswith(".json"):
                    raise
                raise KrongraphError(f"{error}. To sample from a graph, give --like") from error
            return saved.replace(**self._kind()), None
        assert self.like is not None
        graph = open_graph(console, self.like, self.directed, None, None, None, None, threads)
        fit = kg.fit(graph, loops=self.loops, rng=seed, threads=threads, progress=console.progress)
        for note in (*fit.notes, f"Fitted {fit.model!r}"):
            console.remark(note)
        return fit.model, graph

    def _with_levels(self, model: "KroneckerModel") -> "KroneckerModel":
        from krongraph.source import checked_levels

        added = checked_levels(self.levels, model.size) - model.levels
        if added > 0:
            return model.scaled(vertices=model.n_vertices * model.size**added, densify=True)
        return model.scaled(float(model.size) ** added, densify=True)

    def _smallest_that_holds_the_vertices(self) -> "KroneckerModel":
        from krongraph.model import KroneckerModel

        if self.densify:
            raise KrongraphError("--densify needs a size to start from: give --levels")
        return KroneckerModel(self.initiator, n_vertices=self.vertices, **self._kind())

    def _rmat(self) -> "RMAT":
        from krongraph import rmat

        if self.graph500 is not None:
            preset = rmat.graph500(self.graph500)
            return preset if self.edges is None else preset.replace(edges=self.edges)
        return rmat.RMAT(
            rmat.GRAPH500_INITIATOR if self.initiator is None else self.initiator,
            self.levels,
            edges=self.edges or 0,
            n_vertices=self.vertices,
            repeats=self.repeats,
            **self._kind(),
        )

    def _kind(self) -> dict[str, Any]:
        flags = {"directed": self.directed, "loops": self.loops}
        return {name: value for name, value in flags.items() if value is not None}

    def _given(self, *names: str) -> list[str]:
        """Those of the options that were given, as the user knows them."""
        found = []
        for name in names:
            value = getattr(self, name)
            if value is False and name in ("directed", "loops"):
                found.append("--undirected" if name == "directed" else "--no-loops")
            elif value is not None and value is not False:
                found.append("a model file" if name == "model_file" else f"--{name}")
        return found

    def _refuse(self, name: str, *others: str) -> None:
        if (first := self._given(name)) and (second := self._given(*others)):
            raise KrongraphError(f"{first[0]} does not go with {second[0]}")
