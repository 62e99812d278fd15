import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("KRONGRAPH_DATA", default))
    if not folder.is_dir():
        pytest.skip("the public data sets are absent; set KRONGRAPH_DATA to their folder")
    return folder


@pytest.fixture
def saved(tmp_path):
    """Saves text or bytes under a name in a temporary folder, and returns the path."""

    def save(content, name="graph.txt"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
