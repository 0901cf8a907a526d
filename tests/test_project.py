"""What the manual promises of the project as a whole."""

import ast
import json
import re
import shlex
from pathlib import Path

import pytest

from numgrade.course.model import load_course
from numgrade.course.paths import BUNDLED, PACKAGE

ROOT = Path(__file__).parents[1]


def test_the_readmes_commands_run(tmp_path, run_numgrade):
    assert run_numgrade("demo", cwd=tmp_path).returncode == 0
    lines = re.findall(r"^numgrade .*", (ROOT / "README.md").read_text(encoding="utf-8"), re.M)
    imported, graded, leaks, handout, again = (
        run_numgrade(*shlex.split(line, comments=True)[1:], cwd=tmp_path) for line in lines
    )
    # Both classes have written answers, which wait for a person.
    assert [run.returncode for run in (imported, graded, leaks, handout, again)] == [0, 1, 1, 0, 1]
    results = json.loads((tmp_path / "hw3-results/results.json").read_bytes())["results"]
    assert [result["checked_score"] for result in results] == [2, 0]
    assert "> X = StandardScaler().fit_transform(X)" in leaks.stdout
    assert (tmp_path / "results/grades.csv").read_bytes() == (tmp_path / "demo/grades.csv").read_bytes()


@pytest.mark.parametrize("page", ["README.md", *sorted(f"docs/{p.name}" for p in ROOT.glob("docs/*.md"))])
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!http)([^)#]+)#?([^)]*)\)", (ROOT / page).read_text(encoding="utf-8")
    ):
        file = (ROOT / page).parent / target
        assert file.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


def test_the_framework_knows_no_exercise_by_name():
    trees = [ast.parse(file.read_text(encoding="utf-8")) for file in PACKAGE.rglob("*.py")]
    literals = {node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    words = {word for text in literals if isinstance(text, str) for word in re.findall(r"\w+", text)}
    assert not words & set(load_course(BUNDLED).names)
