"""Fit, generate and learn from stochastic Kronecker graphs.

Each name is imported when first used, so that importing the package loads no numerics.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from krongraph.convert import as_graph as as_graph
    from krongraph.errors import KrongraphError as KrongraphError
    from krongraph.fitting.api import fit as fit
    from krongraph.fitting.prediction import predict as predict
    from krongraph.fitting.result import FitResult as FitResult
    from krongraph.graph import Graph as Graph
    from krongraph.io.cluster import edge_frame as edge_frame
    from krongraph.io.datasets import read_dataset as read_dataset
    from krongraph.io.model_file import load_model as load_model
    from krongraph.io.model_file import save_model as save_model
    from krongraph.io.reading import read_graph as read_graph
    from krongraph.io.writing import write_edges as write_edges
    from krongraph.learn.transformer import KroneckerFeatures as KroneckerFeatures
    from krongraph.model import KroneckerModel as KroneckerModel
    from krongraph.report.comparison import compare as compare
    from krongraph.rmat import RMAT as RMAT
    from krongraph.rmat import graph500 as graph500

_HOMES = {
    "read_graph": "io.reading",
    "as_graph": "convert",
    "Graph": "graph",
    "fit": "fitting.api",
    "FitResult": "fitting.result",
    "KroneckerModel": "model",
    "load_model": "io.model_file",
    "save_model": "io.model_file",
    "write_edges": "io.writing",
    "edge_frame": "io.cluster",
    "RMAT": "rmat",
    "graph500": "rmat",
    "compare": "report.comparison",
    "predict": "fitting.prediction",
    "read_dataset": "io.datasets",
    "KroneckerFeatures": "learn.transformer",
    "KrongraphError": "errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("krongraph")
    if name not in _HOMES:
        raise AttributeError(f"module 'krongraph' has no attribute {name!r}")
    return getattr(import_module(f"krongraph.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
