"""The same work and checks get the same findings through every host."""

import json
import subprocess
import sys

import nbformat

from nbgrader_command import nbgrader
from numgrade.course.model import load_course
from numgrade.nbgrader.install import install
from numgrade.render.plain_text import describe
from numgrade.sandbox.selftest import can_confine

STUB = "def mean(x):\n    raise NotImplementedError\n\n\ndef apply(f, x):\n    raise NotImplementedError\n"
RIGHT = "def mean(x):\n    return x.mean()\n\n\ndef apply(f, x):\n    return f((x, x))\n"
WRONG = "def mean(x):\n    return np.median(x)\n\n\ndef apply(f, x):\n    x += 0.5\n    return f((x, x))\n"
CHECKS = """
@points(2)
@pytest.mark.parametrize("x", [np.ones(2), np.array([1.0, 2, 6])])
def test_mean(submission, reference, x):
    "Mean"
    probes.assert_matches(submission.mean, reference.mean, {"x": x})

@points(1)
def test_apply(submission):
    "Callback"
    probes.assert_returns(submission.apply, {"f": lambda pair: type(pair).__name__, "x": np.ones(2)}, "list")

@points(1)
def test_inputs(submission):
    "Inputs"
    probes.assert_inputs_unchanged(submission.apply, {"f": len, "x": np.ones(2)})
"""
MISTAKE = 'import numpy as np\nFINDING = "wrong-result"\nNEAR_MISS = "That is the median."\n' + WRONG


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8").stdout


def test_every_host_gives_the_same_findings(homework, tmp_path, run_numgrade, read_results):
    grade_of = homework(STUB, RIGHT, CHECKS, files={"solutions/wrong/median.py": MISTAKE})
    exercise, grade = grade_of.exercise, grade_of(WRONG)
    assert [(f.code, bool(f.near_miss)) for f in grade.findings] == [
        ("wrong-result", True),
        ("mutates-input", False),
    ]
    # Each host has its own name for the file, so the lines that name it are left out.
    lines = [
        line.strip() for f in grade.findings for line in describe(f, {}).splitlines() if "hw.py" not in line
    ]
    expected = [*lines, *(str(finding.message) for finding in grade.findings)]
    course, source = ("--course", tmp_path / "course"), "import numpy as np\n" + WRONG

    run_numgrade("handout", tmp_path / "handout", *course)
    (tmp_path / "handout/hw/hw.py").write_text(source)
    said = {"pytest": run(sys.executable, "-m", "pytest", cwd=tmp_path / "handout/hw")}
    assert "FAILED  Mean" in said["pytest"] and "passed  Mean" not in said["pytest"]

    nb = tmp_path / "nb"
    install(load_course(tmp_path / "course"), [exercise], nb, "a", "en", can_confine())
    nbgrader("generate_assignment", "a", folder=nb)
    notebook = nbformat.read(nb / "release/a/hw.ipynb", 4)
    cell = next(
        cell.source for cell in notebook.cells if "selfcheck" in cell.source and cell.cell_type == "code"
    )
    (nb / "release/a/cells.py").write_text(source + cell)
    said["cell"] = run(sys.executable, "cells.py", cwd=nb / "release/a")

    notebook.cells = [cell for cell in notebook.cells if "NotImplementedError" not in cell.source]
    notebook.cells.insert(0, nbformat.v4.new_code_cell(source))
    (nb / "submitted/ada/a").mkdir(parents=True)
    nbformat.write(notebook, nb / "submitted/ada/a/hw.ipynb")
    nbgrader("autograde", "a", folder=nb)
    graded = json.loads((nb / "autograded/ada/a/hw.ipynb").read_text(encoding="utf-8"))
    outputs = [output for cell in graded["cells"] for output in cell.get("outputs", [])]
    said["nbgrader"] = "".join("".join(output["data"]["text/plain"]) for output in outputs)

    run_numgrade("grade", nb / "submitted", "--out", tmp_path / "out", "--jobs", 1, *course)
    result = read_results(tmp_path / "out")["ada", "hw"]
    said["grade"] = "".join(finding["text"] for finding in result["findings"])

    assert {
        host: [line for line in expected if line not in text] for host, text in said.items()
    } == dict.fromkeys(said, [])
    assert said["nbgrader"].endswith("1.0") and result["score"] == grade.score == 1

    # verify tells its findings only where they are not the declared ones.
    (tmp_path / "course/exercises/hw/solutions/wrong/median.py").write_text(
        MISTAKE.replace("wrong-result", "leak")
    )
    told = run_numgrade("verify", "--seeds", 1, "--jobs", 1, *course).stdout
    assert all(f"[{finding.code}] {finding.message}" in told for finding in grade.findings)
