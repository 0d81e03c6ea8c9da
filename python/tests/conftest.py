import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    """Each test works in an empty folder, from which the examples' inputs can be reached."""
    for name in ("configs", "datasets"):
        (tmp_path / name).symlink_to(ROOT / name)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def command():
    """Runs the installed `darwinflow` command, and gives its JSON."""

    def run(*words):
        program = Path(sys.executable).with_name("darwinflow")
        return json.loads(subprocess.run([program, *words, "--json"], check=True, stdout=subprocess.PIPE).stdout)

    return run
