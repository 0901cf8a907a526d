"""Notebooks, and scripts exported from them, as plain Python."""

import json

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbconvert import PythonExporter

from numgrade.intake.scripts import script_cell
from numgrade.model.work import Cell
from numgrade.source.magics import cell_to_python, written_modules
from numgrade.source.notebooks import read_notebook

BODY = "def f():\n    return 7\n"


def notebook(*texts):
    cells = [nbformat.v4.new_markdown_cell("# Title"), *map(nbformat.v4.new_code_cell, texts)]
    return nbformat.v4.new_notebook(cells=cells)


def code_cells(document):
    cells = read_notebook(json.dumps(document).encode())
    return [Cell(cell.text, cell_to_python(cell.text), cell.number) for cell in cells if cell.is_code]


def result(code):
    names = {}
    exec(code, names)
    return names["f"]()


@pytest.mark.parametrize(
    "text",
    [
        "%matplotlib inline\n!pip install 'numpy\n" + BODY,
        "%%time\n" + BODY,
        "\n#@title Mine\n%%capture out\n%%timeit -n 1\n" + BODY,
        "%time x = 7\ndef f():\n    return x",
        "def f():\n    x = %time 3 + 4\n    return x",
        "def f():\n    !echo (\n    if True:\n        %timeit g()\n    return 7",
        "files = !ls\nt = %timeit -o g()\nlen?\n??len\n" + BODY,
        "!pip install a \\\n    b\n" + BODY,
        "def f():\n    return (17\n        % 10)",
        "def f():\n    return 17 \\\n        % 10",
        "def f():\n    return 7 * (1\n        != 2)",
        "def f():\n    return len('''\n%abcd\n''')",
        "  def f():\n      return 7",
        ">>> def f():\n...     return 7\n",
        "get_ipython().run_line_magic('time', 'x = 7')\nget_ipython().system('ls')\nf = lambda: x",
    ],
)
def test_special_syntax_becomes_python_line_for_line(text):
    (cell,) = code_cells(notebook(text))
    assert (cell.text, cell.number) == (text, 2)
    assert result(cell.code) == 7
    assert cell.code.count("\n") == text.count("\n")


@pytest.mark.parametrize("magic", ["bash", "html", "script false", "writefile mine.py"])
def test_a_cell_that_jupyter_does_not_run_as_python_holds_no_code(magic):
    assert cell_to_python(f"%%{magic}\n{BODY}") == "\n\n\n"


def test_pylab_gives_numpys_names():
    assert result(cell_to_python("%pylab inline\ndef f():\n    return norm(array([7, 0])) * np.ones(1)")) == 7


@pytest.mark.parametrize("name", ["run_me.py", "run-me.py", "'run me.py'"])
def test_run_gives_the_files_names(tmp_path, monkeypatch, name):
    (tmp_path / name.strip("'")).write_text(BODY, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    assert result(cell_to_python(f"%run -i {name}")) == 7


def test_written_files_become_modules_and_stay_inside():
    cells = code_cells(
        notebook("%%writefile a.py\nx = 1", "%%writefile -a a.py\ny = 2", "%%file ../../b.py\nz = 3")
    )
    assert written_modules(cell.text for cell in cells) == {"a.py": "x = 1\ny = 2\n", "b.py": "z = 3\n"}


@pytest.mark.parametrize(
    "saved",
    [
        nbformat.convert(notebook(BODY), 3),
        {"nbformat": 2, "worksheets": [{"cells": [{"cell_type": "code", "input": BODY.splitlines()}]}]},
        {"cells": [{"cell_type": "code", "code": BODY}]},
        {"nbformat": 9, "metadata": None, "cells": [7, {"source": None}, {"source": BODY.splitlines(True)}]},
        {"cells": [{"cell_type": "code", "source": "# \ud800\r\n" + BODY.replace("\n", "\r\n")}]},
    ],
)
def test_any_version_valid_or_not(saved):
    assert result(code_cells(saved)[-1].code) == 7


def test_a_script_that_jupyter_exported():
    exported, _ = PythonExporter().from_notebook_node(
        notebook("%matplotlib inline", "%%bash\nls -l", "%%writefile mine.py\nx = 1", "%%time\n" + BODY)
    )
    cell, written = script_cell(exported)
    assert result(cell.code) == 7
    assert cell.code.count("\n") == cell.text.count("\n")
    assert written["mine.py"].strip() == "x = 1"


def test_a_script_that_colab_exported():
    text = (
        "!pip install numpy\n\n# Commented out IPython magic to ensure Python compatibility.\n"
        "# %%time\n# def f():\n# \n#     return 7\n\nf()\n"
    )
    cell, _ = script_cell(text)
    assert result(cell.code) == 7
    assert cell.code.count("\n") == text.count("\n")


PIECES = [
    *"\n\n\n\\ %!?=()'\"#x\f",
    "%%",
    "time ",
    "run ",
    "'''",
    ">>> ",
    "In [1]: ",
    "get_ipython().",
    ".py",
]


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_line_numbers_survive_anything(text):
    assert cell_to_python(text).count("\n") == text.count("\n")
