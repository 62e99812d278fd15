"""The ``krongraph`` command."""

import os
import pkgutil
import signal
import sys
import threading
from importlib import import_module
from typing import Annotated

import typer

from krongraph.cli import commands
from krongraph.errors import KrongraphError


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"krongraph {version('krongraph')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Fit, generate and learn from stochastic Kronecker graphs."""


def build_app() -> typer.Typer:
    """The command with all its subcommands."""
    app = typer.Typer(
        callback=_root,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for found in pkgutil.iter_modules(commands.__path__):
        app.command()(getattr(import_module(f"{commands.__name__}.{found.name}"), found.name))
    return app


def main(arguments: list[str] | None = None) -> None:
    """Run the command. Bad input ends in one line on standard error and exit status 1."""
    # Our own threads do the parallel work; a pool of BLAS threads would only cost time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if threading.current_thread() is threading.main_thread():
        # A job's time limit then unwinds like Ctrl-C, and leaves no draft of an output.
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        build_app()(arguments, prog_name="krongraph")
    except KrongraphError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        sys.exit(f"error: {where}{error.strerror or error}")
    except MemoryError:
        sys.exit("error: the job does not fit in the memory available")
