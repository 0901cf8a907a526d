"""The bundled course as a whole. `make verify` tests its hidden checks."""

import dataclasses
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from numgrade.checks.collecting import collect_checks
from numgrade.course.handout import handout_texts
from numgrade.course.model import load_course
from numgrade.course.paths import BUNDLED
from numgrade.course.solutions import known_solutions
from numgrade.grading.unit import grade_work
from numgrade.model.findings import ACCUSATIONS
from numgrade.model.messages import LANGUAGES
from numgrade.model.work import Work
from numgrade.selfcheck.bundle import SEED

NAMES = load_course(BUNDLED).names
SHARED = Path(__file__).parents[2] / "shared"


@pytest.mark.parametrize("name", NAMES)
def test_each_exercise_has_two_right_and_four_wrong_solutions(bundled, name):
    right = [solution.finding is None for solution in known_solutions(bundled[name])]
    assert right.count(True) >= 2
    assert right.count(False) >= 4


def words_in(page):
    """A Chinese word has about one and a half characters."""
    chinese = "[\u3000-\u9fff\uff00-\uffef]"
    return len(re.sub(chinese, " ", page).split()) + len(re.findall("[\u4e00-\u9fff]", page)) / 1.5


@pytest.mark.parametrize("lang", LANGUAGES)
def test_no_page_of_a_handout_has_more_than_900_words(bundled, lang):
    lengths = {}
    for name, exercise in bundled.items():
        texts = handout_texts(exercise, lang, "py") | handout_texts(exercise, lang, "notebook")
        cells = json.loads(texts[f"{name}.ipynb"])["cells"]
        prose = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")
        lengths[f"{name}.ipynb"] = words_in(prose)
        lengths |= {f"{name}/{file}": words_in(text) for file, text in texts.items() if file.endswith(".md")}
    assert {page: words for page, words in lengths.items() if words > 900} == {}


def test_the_self_check_passes_right_work_and_names_normal_equations_and_leaks(
    bundled, plan_of, shared_sandbox
):
    missed = []
    for name, exercise in bundled.items():
        if exercise.notebook:  # Its self-check is the very tests that grade it.
            continue
        public = collect_checks(exercise.folder / "public_checks.py", SEED)
        plan = dataclasses.replace(plan_of(name), checks=public)
        for solution in known_solutions(exercise):
            work = Work.from_source("a.py", solution.source)
            if not solution.finding:
                assert not grade_work(plan, work, shared_sandbox).findings, solution.file
            elif solution.finding in ACCUSATIONS:
                grade = grade_work(plan, work, shared_sandbox)
                if solution.finding not in [finding.code for finding in grade.findings]:
                    hidden = grade_work(plan_of(name), work, shared_sandbox).findings
                    accused = {finding.function for finding in hidden if finding.code == solution.finding}
                    # A variable's value is the whole answer, so the self-check says nothing of it.
                    if not accused or accused - set(exercise.variables):
                        missed.append(f"{name}/{solution.name}")
    assert missed == []


@pytest.mark.parametrize("script", ["score-corpus", "score-messy-class"])
def test_outside_submissions_get_their_labels(script):
    if not (SHARED / script).exists():
        pytest.skip("the outside submissions are not beside this checkout")
    run = subprocess.run([sys.executable, SHARED / script], capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stdout
