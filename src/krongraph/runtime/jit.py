"""The decorators that compile every kernel."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a serial function that releases the GIL, with a disk cache where one is writable."""
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:
        return cast(Function, numba.njit(**_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """Compile a helper that only kernels call."""
    compile_ = numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)
    return cast(Function, compile_(function))


class _Announcer(event.Listener):
    """Logs the first compilation, which would otherwise look like a hang."""

    announced = False

    def on_start(self, started: Any) -> None:
        ours = started.data["dispatcher"].py_func.__module__.startswith("krongraph")
        if ours and not self.announced:
            self.announced = True
            logging.getLogger("krongraph").info(
                "Compiling for this machine. It takes some seconds and happens once."
            )

    def on_end(self, ended: Any) -> None:
        """Nothing is said when a compilation ends."""


event.register("numba:compile", _Announcer())
