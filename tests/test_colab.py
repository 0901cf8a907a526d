"""The check cell under Colab's IPython 7.34, where zips come late, twice, or for another exercise."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from numgrade.course.handout import write_handout

OLD_IPYTHON = Path(sys.prefix, "old-ipython")
SHELL = """
import json, sys
import IPython
from IPython.core.interactiveshell import InteractiveShell
assert IPython.__version__ == "7.34.0"
for cell in json.load(sys.stdin):
    InteractiveShell.instance().run_cell(cell)
    print("<end>")
"""

pytestmark = pytest.mark.skipif(not OLD_IPYTHON.is_dir(), reason="make test installs IPython 7.34")


@pytest.fixture(scope="module")
def handout(bundled, tmp_path_factory):
    folder = tmp_path_factory.mktemp("handout")
    write_handout([bundled["ridge_qr"], bundled["bias_variance"]], folder, "en", "notebook")
    cells = json.loads((folder / "ridge_qr/ridge_qr.ipynb").read_text(encoding="utf-8"))["cells"]
    return folder, "".join(next(cell["source"] for cell in cells if cell["id"] == "check"))


def outputs(cells, folder, encoding="utf-8"):
    env = os.environ | {
        "PYTHONPATH": str(OLD_IPYTHON),
        "PYTHONIOENCODING": encoding,
        "IPYTHONDIR": str(folder),
    }
    done = subprocess.run(
        [sys.executable, "-c", SHELL],
        input=json.dumps(cells),
        cwd=folder,
        env=env,
        capture_output=True,
        encoding=encoding,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split("<end>")


def test_a_fault_is_reported_however_the_zip_arrives(handout, source_of, tmp_path):
    folder, check = handout
    shutil.copy(folder / "bias_variance/selfcheck-bias_variance.zip", tmp_path)
    (tmp_path / "selfcheck-ridge_qr.zip").write_bytes(b"PK cut off")
    again = folder / "ridge_qr/selfcheck-ridge_qr.zip"
    upload = f"import shutil; shutil.copy({str(again)!r}, 'selfcheck-ridge_qr (1).zip');"
    cells = [source_of("ridge_qr", "normal_equations"), check, upload, check, source_of("ridge_qr"), check]
    _, early, _, wrong, _, right, _ = outputs(cells, tmp_path, "cp1252")
    assert "Put selfcheck-ridge_qr.zip beside this notebook" in early
    assert "[normal-equations] a cell:" in wrong and "A^TA" in wrong
    assert "No fault found" in right


@pytest.mark.parametrize(
    ("setup", "advice"),
    [
        ("sys.modules['hypothesis'] = None", "%pip install hypothesis"),
        ("importlib.metadata.version = lambda name: '6.100.1'", "%pip install --upgrade hypothesis"),
        ("sys.version_info = (3, 10, 12)", "needs Python 3.11"),
    ],
)
def test_what_is_lacking_gets_one_line(handout, setup, advice):
    folder, check = handout
    said = outputs([f"import sys, importlib.metadata; {setup}", check], folder / "ridge_qr")[1].strip()
    assert advice in said and "\n" not in said
