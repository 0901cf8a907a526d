"""Students' copies of an imported notebook, as they really hand them in."""

import json

import pytest

from numgrade.course.model import load_course
from numgrade.course.stubs import notebook_text
from numgrade.grading.planning import make_plan
from numgrade.grading.unit import grade_work
from numgrade.intake.finding_work import find_work
from numgrade.intake.uploads import upload_in
from numgrade.model.limits import Limits
from source_notebooks import (
    HOMEWORK,
    LARGEST,
    TOTAL,
    TWO_NOTEBOOKS,
    cell,
    code,
    edited,
    marked,
    named,
    pasted,
    saved,
    text,
)

TASK = marked(
    "survey",
    "Ask ten people.\n=== BEGIN MARK SCHEME ===\nUnits.\n=== END MARK SCHEME ===",
    "markdown",
    task=True,
    locked=True,
    points=1,
)


@pytest.fixture(scope="module")
def exercises(tmp_path_factory, write_class):
    files = TWO_NOTEBOOKS | {
        "exercises/poll/poll.ipynb": saved([TASK, text("Your results:")]),
    }
    return {
        one.name: one
        for one in load_course(write_class(tmp_path_factory.mktemp("course"), files)).exercises()
    }


@pytest.fixture
def find(tmp_path, write_class, exercises):
    def find(files):
        write_class(tmp_path, {name: saved(it) if isinstance(it, list) else it for name, it in files.items()})
        return find_work(upload_in(tmp_path, "ada", Limits()), list(exercises.values()))

    return find


@pytest.fixture(scope="module")
def score(exercises, shared_sandbox):
    plans = {name: make_plan(exercises[name], 0, sandbox=shared_sandbox) for name in ("hw", "lab")}
    return lambda name, work: grade_work(plans[name], work, shared_sandbox).score


def release(exercise):
    return [
        one | {"source": "".join(one["source"])} for one in json.loads(notebook_text(exercise, "en"))["cells"]
    ]


@pytest.fixture
def right(exercises):
    return edited(release(exercises["hw"]), total=TOTAL, largest=LARGEST)


def without(cells, *numbers):
    return [one for number, one in enumerate(cells) if number not in numbers]


CHANGES = {
    "as it should be": (lambda cells: cells, 5),
    "no metadata": (pasted, 5),
    "data and tests edited": (lambda cells: edited(cells, load="prices = [1]", sums="assert False"), 5),
    "a test edited to pass": (lambda cells: edited(cells, total="result = 1", sums="pass"), 3),
    "read-only cell and tests deleted": (lambda cells: without(cells, 1, 3, 6), 5),
    "answer in a cell of their own": (lambda cells: [*cells[:2], code(TOTAL), *cells[3:]], 5),
    "answer in a copy of the test": (lambda cells: [*cells[:2], cells[3] | {"source": TOTAL}, *cells[3:]], 5),
    "every cell twice": (lambda cells: [one for one in cells for _ in range(2)], 5),
    "questions swapped": (lambda cells: [*cells[:2], *cells[4:7], *cells[2:4], *cells[7:]], 5),
    "a question deleted": (lambda cells: without(cells, 2, 3), 3),
    "only their answers": (lambda cells: [code(TOTAL), code(LARGEST)], None),
    "data edited, without metadata": (lambda cells: pasted(edited(cells, load="prices = [1]")), None),
    "a test copied below later work": (lambda cells: [*cells, cells[3] | {"id": "copy"}], 5),
    "the same without metadata": (lambda cells: pasted([*cells, cells[3]]), None),
}


@pytest.mark.parametrize("change", CHANGES)
def test_the_score_is_right_or_open(find, score, right, change):
    changed, expected = CHANGES[change]
    assert score("hw", find({"hw.ipynb": changed(right)})["hw"].work) == expected


def test_a_script_is_graded_and_a_person_is_asked_about_what_it_loses(find, score):
    assert score("hw", find({"hw.py": f"prices = [7000000, 41307]\n{TOTAL}\n{LARGEST}"})["hw"].work) is None


def test_a_notebook_is_placed_by_its_cells_and_its_export_is_no_second_solution(find, right):
    script = "\n".join(one["source"] if one["cell_type"] == "code" else f"# {one['source']}" for one in right)
    found = find({"Untitled7.ipynb": right, "Untitled7.py": script})
    assert {name: one.work.file for name, one in found.items() if one.work} == {"hw": "Untitled7.ipynb"}


def test_a_notebook_under_another_exercises_name_is_not_missing(find, right):
    assert "lab.ipynb may be the work" in str(find({"lab.ipynb": right})["hw"].unsure)


def test_notebooks_of_one_name_are_told_apart_by_their_assignments_folder(tmp_path, write_class, right):
    files = {f"exercises/{name}/{name}.ipynb": saved(HOMEWORK) for name in ("ps1_p", "ps2_p")}
    course = load_course(write_class(tmp_path / "course", files | {"reference/.gitkeep": ""}))
    upload = upload_in(write_class(tmp_path / "ada", {"ps1/p.ipynb": saved(right)}), "ada", Limits())
    assert [name for name, one in find_work(upload, course.exercises()).items() if one.work] == ["ps1_p"]


def test_two_versions_are_a_question_but_an_untouched_release_is_none(find, right, exercises):
    assert (
        find({"hw.ipynb": release(exercises["hw"]), "hw (1).ipynb": right})["hw"].work.file == "hw (1).ipynb"
    )
    assert find({"hw (2).ipynb": edited(right, total="result = 1")})["hw"].unsure


PICTURE = {"attachments": {"sketch.png": {"image/png": "iVBORw0KGgo="}}}
ANSWERS = {
    "untouched": (lambda cells: cells, None),
    "untouched, without metadata": (pasted, None),
    "below nbgrader's header": (
        lambda cells: [text("Before you turn this problem in, run it all."), *cells],
        None,
    ),
    "in its cell": (lambda cells: edited(cells, why="Ranks."), (9,)),
    "a line that the handout has too": (lambda cells: edited(cells, why="That is all."), (9,)),
    "in a cell below": (lambda cells: [*cells[:9], text("Ranks."), *cells[9:]], (10,)),
    "in a cell above": (lambda cells: [*cells[:8], code("# Ranks."), *cells[8:]], (9,)),
    "without metadata": (lambda cells: pasted(edited(cells, why="Ranks.")), (9,)),
    "a picture in the untouched cell": (lambda cells: [*cells[:8], cells[8] | PICTURE, *cells[9:]], (9,)),
    "at the very end": (lambda cells: [*cells, text("Ranks.")], (11,)),
}


@pytest.mark.parametrize("place", ANSWERS)
def test_a_written_answer_is_found_wherever_it_is(find, right, place):
    changed, cells = ANSWERS[place]
    assert find({"hw.ipynb": changed(right)})["hw"].work.written_cells.get("why") == cells


@pytest.mark.parametrize(("added", "cells"), [([], ()), ([code("mean([1, 2])")], (3,))])
def test_a_task_always_waits_for_a_person(find, exercises, added, cells):
    work = find({"poll.ipynb": release(exercises["poll"]) + added})["poll"].work
    assert (bool(work.written["survey"]), work.written_cells["survey"]) == (True, cells)
    assert exercises["poll"].written["survey"].scheme == "Units."


def test_an_untouched_stub_does_not_undo_the_solution_above_it(find, score, exercises):
    cells = release(exercises["lab"])
    cells.insert(cells.index(named(cells, "q1")), code("def double(x):\n    return x + x"))
    assert score("lab", find({"lab.ipynb": cells})["lab"].work) == 5


def test_what_otter_released_is_graded_without_otter(find, score):
    cells = [
        code('# Initialize Otter\nimport otter\ngrader = otter.Notebook("lab.ipynb")'),
        code("import random"),
        text("Double it."),
        code("def double(x):\n    return 2 * abs(x)"),
        cell("code", "del double", tags=["otter_ignore"]),
        code('grader.check("q1")'),
        text("Throw a die."),
        cell("code", "die = random.randint(1, 6)", otter={"tests": ["q2"]}),
        code("die = double = None"),
        text("<!-- BEGIN QUESTION -->\n\nIs it fair?\n\n_Points:_ 2"),
        text("_Type your answer here, replacing this text._"),
        text(
            "<!-- END QUESTION -->\n\n## Submission\n\n"
            "Make sure you have run all cells in your notebook in order.\n\nHand it in by Friday."
        ),
        code(
            "# Save your notebook first, then run this cell to export your submission.\ngrader.export(pdf=False)"
        ),
    ]
    work = find({"lab.ipynb": cells, "key.txt": "7041307"})["lab"].work
    assert (score("lab", work), work.written) == (4, {})
