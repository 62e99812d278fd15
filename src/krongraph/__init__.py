"""Fit, generate and learn from stochastic Kronecker graphs."""

from importlib import import_module
from typing import Any

_HOMES = {
    "Graph": "graph",
    "KrongraphError": "errors",
    "KroneckerModel": "model",
    "as_graph": "convert",
    "read_graph": "io.reading",
    "read_dataset": "io.datasets",
    "load_model": "io.model_file",
    "save_model": "io.model_file",
    "write_edges": "io.writing",
    "edge_frame": "io.cluster",
    "RMAT": "rmat",
    "graph500": "rmat",
    "fit": "fitting.api",
    "FitResult": "fitting.result",
    "predict": "fitting.prediction",
    "compare": "report.comparison",
    "KroneckerFeatures": "learn.transformer",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"krongraph.{_HOMES[name]}"), name)
