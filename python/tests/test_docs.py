import re
import subprocess
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

ROOT = Path(__file__).resolve().parents[2]


def test_the_pages_examples_run():
    for page in ("docs/python.md", "README.md"):
        blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
        assert blocks
        subprocess.run([sys.executable, "-W", "error::UserWarning", "-c", "\n".join(blocks)], check=True)


def test_the_notebook_runs_and_shows_its_figures():
    notebook = nbformat.read(ROOT / "examples/tuning.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300).execute()
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in data for data in shown) >= 3
    assert any("<table" in data.get("text/html", "") for data in shown)


def test_numpy_is_the_only_package_that_is_needed():
    code = """
import sys
sys.modules.update(dict.fromkeys(["pandas", "sklearn", "sympy", "networkx", "scipy", "typing_extensions"]))
import darwinflow
assert "numpy" not in sys.modules
from darwinflow import *
minimize(sum, [(0, 1)], evaluations=20)._repr_html_()
assert schedule("datasets/gaussian-119.json", 2, algorithm="heft").tables["schedule"]._repr_html_() is None
"""
    subprocess.run([sys.executable, "-c", code], check=True)
