import os
import tempfile
from pathlib import Path

import pytest

# The one that `cargo test` builds.
os.environ.setdefault("SURMISE_BINARY", str(Path(__file__).parents[3] / "target/debug/surmise"))


@pytest.fixture(autouse=True)
def leaves_nothing_behind(tmp_path, monkeypatch):
    """Each test has its own folders, and ends with no child process and no temporary file."""
    with tempfile.TemporaryDirectory() as temporary:
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(tempfile, "tempdir", temporary)
        yield
        assert not list(Path(temporary).iterdir())
    with pytest.raises(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)
