import io
import os
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import settings

from analysis.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("MDAD_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("MDAD_PROGRESS", "0")


@pytest.fixture(scope="session")
def reference_data():
    """The folder that holds public/, scores/, logs/ and methods/; see docs/testing.md."""
    public = os.environ.get("MDAD_DATA_DIR")
    if public and (Path(public).parent / "scores").is_dir():
        return Path(public).parent
    reason = "needs the reference data: set MDAD_DATA_DIR as docs/testing.md describes"
    return pytest.fail(reason) if os.environ.get("CI") and public else pytest.skip(reason)


@pytest.fixture
def mdad():
    """Runs the command; the result has exit_code, stdout and stderr."""
    return lambda *args: CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)


@pytest.fixture
def mdad_table(mdad):
    """Runs a command that must succeed, and returns its table."""

    def run(*args):
        result = mdad(*args, "--format", "csv")
        assert result.exit_code == 0, result.stderr
        return pd.read_csv(io.StringIO(result.stdout))

    return run
