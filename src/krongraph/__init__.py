"""Fit, generate and learn from stochastic Kronecker graphs."""

from importlib import import_module
from typing import Any

_HOMES = {
    "Graph": "graph",
    "KrongraphError": "errors",
    "KroneckerModel": "model",
    "as_graph": "convert",
    "read_graph": "io.reading",
    "fit": "fitting.api",
}
def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"krongraph.{_HOMES[name]}"), name)
