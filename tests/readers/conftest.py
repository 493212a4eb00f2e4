import json
import shutil
from pathlib import Path

import pytest


@pytest.fixture
def write(tmp_path):
    """Writes text, bytes or JSON to a temporary file and returns its path."""

    def write_file(content, name="scores.csv"):
        if not isinstance(content, str | bytes):
            lines = content if name.endswith(".jsonl") else [content]
            content = "".join(f"{json.dumps(line)}\n" for line in lines)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture
def logs(tmp_path):
    """A copy of the logs that the real harnesses wrote."""
    return shutil.copytree(Path(__file__).parent / "logs", tmp_path / "logs")
