"""The command, run in this process."""

import pytest

from krongraph.cli import main


def exit_status(*arguments):
    """0, or what the command gave to `sys.exit`, which for bad input is the message."""
    with pytest.raises(SystemExit) as stop:
        main(list(map(str, arguments)))
    return stop.value.code
