"""`numgrade import`, and what students and `verify` make of an imported notebook."""

import json
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from typer.testing import CliRunner

from numgrade.cli import app
from numgrade.course.handout import write_handout
from numgrade.course.model import load_course
from numgrade.course.notebook.files import mentions
from numgrade.course.stubs import notebook_text
from numgrade.grading.planning import make_plan
from numgrade.grading.scheduler import Scheduler
from numgrade.model.errors import CourseError, UsageError
from numgrade.sandbox.readable import package_data
from numgrade.verify.audit import verify
from numgrade.verify.mutants import try_mutants
from source_notebooks import (
    HOMEWORK,
    MASTER,
    MODEL,
    OLD_MASTER,
    PRICES,
    TOTAL,
    answer,
    code,
    edited,
    graded,
    marked,
    named,
    question,
    raw,
    saved,
    text,
)


@pytest.fixture
def bring_in(tmp_path, write_class, monkeypatch):
    """Writes the files, imports the first or else `source`, and gives what was said and the exercises."""
    monkeypatch.chdir(tmp_path)

    def bring_in(files, source=None):
        write_class(tmp_path, {name: saved(it) if isinstance(it, list) else it for name, it in files.items()})
        words = ["import", source or next(iter(files)), "--course", "course"]
        said = CliRunner().invoke(app, words, catch_exceptions=False).output
        return said, *load_course(Path("course")).exercises()

    return bring_in


def handed_out(exercise, lang="en"):
    write_handout([exercise], Path("handout"), lang, "py")
    return {
        file.name: file.read_bytes().decode(errors="replace")
        for file in Path("handout", exercise.name).iterdir()
    }


def audit(exercise):
    [found] = verify(load_course(exercise.root), [exercise], 1, Scheduler(1, confined=False))
    return found.problems


def test_an_nbgrader_source_is_copied_unchanged_and_released_without_its_secrets(bring_in):
    beside = {
        "prices.txt": PRICES,
        "notes.csv": "1",
        "solution.py": TOTAL,
        "hw 3.html": TOTAL,
        "draft.ipynb": HOMEWORK,
    }
    said, exercise = bring_in(
        {"source/ps/hw 3.ipynb": HOMEWORK} | {f"source/ps/{n}": t for n, t in beside.items()}
    )
    assert (exercise.name, exercise.title, exercise.reference.read_text()) == (
        "hw_3",
        "Prices",
        saved(HOMEWORK),
    )
    assert "Tests: 2, of which 1 have hidden lines. Points: 5." in said
    assert "Not copied: draft.ipynb, hw 3.html, solution.py" in said
    assert (exercise.written["why"].question, exercise.written["why"].answer) == (
        "Why is the median safer?",
        MODEL,
    )
    files = handed_out(exercise)
    assert set(files) == {"hw_3.ipynb", "prices.txt", "notes.csv"}
    nbformat.validate(nbformat.reads(files["hw_3.ipynb"], 4))
    assert [secret for secret in (TOTAL, MODEL, "7041307") if secret in files["hw_3.ipynb"]] == []
    assert audit(exercise) == []


def test_from_any_other_folder_only_what_the_notebook_names_comes_along(bring_in):
    cells = [code("import tools"), *HOMEWORK, graded("more", 1, "", "open('expected.txt')")]
    files = {
        "prices.txt": PRICES,
        "tools.py": "import deeper",
        "deeper.py": "",
        "grades.csv": "",
        "expected.txt": "",
    }
    _, exercise = bring_in({"hw.ipynb": cells} | files)
    assert {file.name for file in exercise.files.iterdir()} == set(files) - {"grades.csv"}
    assert set(exercise.supplied) == {"prices.txt", "tools.py", "deeper.py"}


def test_exports_ignored_files_and_what_only_hidden_tests_name_are_not_handed_out(bring_in):
    cells = [text("Hand in hw.pdf and hw.py."), code("open('data/train.csv')"), *HOMEWORK]
    cells.append(graded("more", 1, "", "open('data/labels.csv')"))
    beside = ["prices.txt", "hw.pdf", "hw.py", "key.txt", "data/train.csv", "data/labels.csv"]
    files = {"source/ps/hw.ipynb": cells} | {f"source/ps/{name}": "" for name in beside}
    _, exercise = bring_in(files | {"nbgrader_config.py": "c.CourseDirectory.ignore = [\n    'key*',\n]\n"})
    assert set(exercise.supplied) == {"prices.txt", "data/train.csv"}


def test_otters_stubs_and_files_keep_nothing_of_a_solution(bring_in):
    solution = code("from model import d # SOLUTION\nd['a'] = sorted(d['b'], reverse=True) # SOLUTION")
    master = question("name: q1", "Sort.", solution, code("\n# HIDDEN\nd['a'][0]", "7041307"))
    _, exercise = bring_in({"hw.ipynb": master, "model.py": "d = {'b': [7041307]}"})
    [release] = handed_out(exercise).values()
    assert "d['a'] = ..." in release
    assert not re.search("sorted|7041307", release)


@pytest.mark.parametrize(
    ("source", "path", "expected"),
    [
        ("pd.read_csv(f'rain_{year}.csv')", "rain_2020.csv", True),
        ("Path('data') / name", "data/a.csv", True),
        ("![](figures/a.png)", "figures/a.png", True),
        ("from tools.plots import draw", "tools/plots.py", True),
        ("pd.read_csv('old_rain.csv')", "rain.csv", False),
        ("Do not import anything in your solution.", "solution.py", False),
        ("print(table['solution'])", "solution.py", False),
        ("Begin with `import tools`.", "tools.py", True),
    ],
)
def test_how_a_notebook_names_a_file(source, path, expected):
    assert mentions(source, path) == expected


@pytest.mark.parametrize("master", [MASTER, OLD_MASTER], ids=["new", "old"])
def test_an_otter_master_of_either_format(bring_in, master):
    _, exercise = bring_in({"hw.ipynb": master, "key.txt": "-7041307"})
    assert [check.points for check in exercise.notebook.checks] == [2, 1, 2, 1]
    assert (exercise.written["q3"].question, MODEL in exercise.written["q3"].answer) == ("Is it fair?", True)
    [release] = handed_out(exercise).values()
    assert not re.search(r"2 \* x|randint|seed|key.txt|14082614|median|SOLUTION", release)
    assert audit(exercise) == []


def test_otters_visible_tests_run_on_a_students_machine_without_otter(bring_in, capsys):
    _, exercise = bring_in({"hw.ipynb": MASTER, "key.txt": "1"})
    cells = json.loads(notebook_text(exercise, "en"))["cells"]
    exec("".join(named(cells, "check-q1")["source"]), {"double": lambda x: 3 * x})
    assert "Expected:\n    4\nGot:\n    6" in capsys.readouterr().out


def test_markers_may_be_fenced_and_a_seed_may_be_a_variable(bring_in):
    config = "# ASSIGNMENT CONFIG\nseed: {variable: s, autograder_value: 7, student_value: 1}\nplugins: [a]"
    cells = [
        raw(config),
        code("s = 7"),
        *question("name: q", "Copy.", code("t = s # SOLUTION"), code("t", "7")),
    ]
    fenced = [text(f"```otter\n{one['source']}\n```") if one["cell_type"] == "raw" else one for one in cells]
    said, exercise = bring_in({"hw.ipynb": fenced})
    assert (exercise.notebook.before_each_cell, exercise.notebook.cells[0].released) == ("s = 7", "s = 1")
    assert "Its plugins do not run." in said


def test_a_whole_nbgrader_course_with_markers_of_its_own(bring_in):
    own = saved(HOMEWORK).replace("HIDDEN TESTS", "GEHEIM")
    config = 'c.ClearHiddenTests.begin_test_delimeter = "BEGIN GEHEIM"\n'
    config += 'c.ClearHiddenTests.end_test_delimeter = "END GEHEIM"'
    files = {
        f"nb/{path}.ipynb": own
        for path in ("source/a/p1", "source/a/p2", "source/b/p1", "submitted/ada/a/p1")
    }
    files |= {"nb/source/a/lecture.ipynb": [code("1")], "nb/nbgrader_config.py": config}
    said, *exercises = bring_in(files, "nb")
    assert [exercise.name for exercise in exercises] == ["a_p1", "b_p1", "p2"]
    assert "lecture.ipynb has nothing to grade" in said
    assert "7041307" not in notebook_text(exercises[0], "en")


@pytest.mark.parametrize(
    ("cells", "problem"),
    [
        (
            [text(""), marked("a", "### BEGIN SOLUTION\n1", solution=True)],
            "cell 2: BEGIN SOLUTION has no end. Add",
        ),
        ([graded("a", 1, ""), graded("a", 1, "")], "cell 2: it has the id a, as cell 1 does. Give"),
        ([graded("a", None, "")], "cell 1: it is graded, but has no points. Set"),
        ([graded("a", 1, "### AUTOTEST f(1)")], "cell 1: .*--source_with_tests"),
        (
            [marked("a", "# YOUR CODE HERE\nraise NotImplementedError()", solution=True), graded("b", 1, "")],
            "cell 1: this is a release",
        ),
        ([code("x = 1")], "has no test and nothing to mark. Give"),
        (MASTER[:-1], "this question has no # END QUESTION. Add"),
        ([*MASTER[:7], text("# BEGIN TESTS"), *MASTER[8:]], "cell 8: .* Make it a raw cell"),
        ([*MASTER, code("# HIDDEN\n1")], "belongs to no question. Move"),
        (question("points: 1", "?", code("1")), "cell 1: this question needs a name"),
        (question("name: [q", "?", code("1")), "cell 1: its settings are not YAML"),
        (question("name: q\npoints: many", "?", code("1"), code("1")), "cell 1: the points of q do not fit"),
        (question("name: q", "?", code("1"), code("1 +")), "cell 7: this test is not valid Python"),
        (saved(HOMEWORK)[:99], "is cut off"),
        (saved(HOMEWORK).replace('"python"', '"R"'), "other than Python"),
    ],
)
def test_what_cannot_be_imported_gets_one_line_and_nothing_is_written(bring_in, cells, problem):
    with pytest.raises(UsageError, match=problem) as refusal:
        bring_in(
            {"ps/good.ipynb": HOMEWORK, "ps/hw.ipynb": cells}, "ps/hw.ipynb" if len(cells) == 1 else "ps"
        )
    assert "\n" not in str(refusal.value) and not Path("course").exists()


def test_an_exercise_is_never_overwritten(bring_in):
    bring_in({"hw.ipynb": HOMEWORK})
    with pytest.raises(UsageError, match="exists already"):
        bring_in({"hw.ipynb": MASTER})
    assert Path("course/exercises/hw/hw.ipynb").read_text() == saved(HOMEWORK)


def test_verify_reports_all_problems_in_one_run_and_grading_refuses(bring_in, write_class, shared_sandbox):
    extra = [graded("strict", 1, "", "assert result == 1"), graded("lax", 1, "assert prices"), text(MODEL)]
    _, exercise = bring_in({"hw.ipynb": HOMEWORK + extra, "prices.txt": PRICES})
    write_class(exercise.folder, {"solutions/right/first.py": "# %% total\nresult = prices[0]\n"})
    expected = [
        "cell 11: the solution fails strict.*result is 7000000",
        "cell 12: lax gives 1 of its points to a notebook with no answer",
        "first.py:1: right work gets 4 of 7",
        "cell 9: the solution of why is in the handout",
    ]
    assert [bool(re.search(*pair)) for pair in zip(expected, audit(exercise), strict=True)] == [True] * 4
    with pytest.raises(CourseError, match=expected[0]):
        make_plan(exercise, 0, sandbox=shared_sandbox)


def test_mutants_show_what_the_tests_let_through(bring_in):
    cells = [
        answer("square", "def square(x, given=1):", "    return x * x"),
        graded("t", 1, "assert square(1) == 1"),
    ]
    _, exercise = bring_in({"hw.ipynb": cells})
    score = try_mutants(load_course(exercise.root), exercise, Scheduler(1, confined=False), lambda *_: None)
    assert [one.mutant.diff[1].split("return ")[1] for one in score.survivors] == ["x / x", "x"]
    assert score.survivors[0].place.endswith("hw.ipynb, cell 1")


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_mutant_that_changes_no_variable_is_not_listed(bring_in, jobs):
    body = "top = float(max(prices))\nprint(top)"
    cells = [code("prices = [2, 3]"), answer("top", "", body), graded("t", 1, "assert top > 0")]
    _, exercise = bring_in({"hw.ipynb": cells})
    with Scheduler(jobs, confined=False) as scheduler:
        score = try_mutants(load_course(exercise.root), exercise, scheduler, lambda *_: None)
    [survivor] = score.survivors
    assert ("min(prices)" in survivor.mutant.source, survivor.example.call, score.alike) == (True, "top", 3)


def test_the_time_limit_grows_with_what_the_solution_needs(bring_in, write_class, shared_sandbox):
    _, exercise = bring_in(
        {"hw.ipynb": [code("import time; time.sleep(0.3)"), *HOMEWORK], "prices.txt": PRICES}
    )
    write_class(exercise.folder, {"exercise.toml": "[limits]\nanswer_seconds = 0.1"})
    [exercise] = load_course(exercise.root).exercises()
    assert make_plan(exercise, 0, sandbox=shared_sandbox).limits.answer_seconds >= 3


def test_a_translation_replaces_paragraphs_and_comments(bring_in, write_class):
    _, exercise = bring_in({"hw.ipynb": HOMEWORK})
    write_class(
        exercise.folder,
        {"locale/zh-Hans.po": 'msgid "# Prices"\nmsgstr "# 房价"\n\nmsgid "Their sum"\nmsgstr "总和"\n'},
    )
    cells = json.loads(handed_out(exercise, "zh-Hans")["hw.ipynb"])["cells"]
    assert (cells[0]["source"][0], cells[2]["source"][0]) == ("# 房价\n", "# 总和\n")


def test_a_visible_probe_runs_from_the_zip(bring_in):
    probe = "from numgrade import probes\nprobes.assert_inputs_unchanged(double, {'x': np.ones(2)})"
    cells = [
        code("import numpy as np"),
        answer("double", "def double(x):", "    return 2 * x"),
        graded("t", 1, probe),
    ]
    _, exercise = bring_in({"hw.ipynb": cells})
    release = json.loads(handed_out(exercise)["hw.ipynb"])["cells"]
    theirs = edited(release, double="def double(x):\n    x *= 2\n    return x")
    script = "from IPython import InteractiveShell\n"
    script += "".join(f"InteractiveShell.instance().run_cell({''.join(one['source'])!r})\n" for one in theirs)
    done = subprocess.run([sys.executable, "-c", script], cwd="handout/hw", capture_output=True, text=True)
    assert "[mutates-input]" in done.stdout, done.stdout + done.stderr


def test_a_regrade_follows_the_edited_notebook(bring_in, write_class, read_results):
    _, exercise = bring_in({"hw.ipynb": HOMEWORK, "prices.txt": PRICES})
    write_class(Path("class"), {"ada/hw.ipynb": saved(edited(HOMEWORK, why="YOUR ANSWER HERE"))})
    CliRunner().invoke(app, "grade class --out out --course course --jobs 1", catch_exceptions=False)
    more = graded("more", 1, "assert result == sum(prices)")  # It holds only where it stands.
    exercise.reference.write_text(saved([*HOMEWORK[:4], more, *HOMEWORK[4:]]))
    CliRunner().invoke(app, "regrade out --jobs 1", catch_exceptions=False)
    assert read_results(Path("out"))["ada", "hw"]["score"] == 6


def test_a_packages_data_may_be_read_but_not_nbgraders_exchange(tmp_path):
    for name in ("share/maps", "share/nbgrader", "share/private", "lib/maps", "lib/nbgrader"):
        (tmp_path / name).mkdir(parents=True)
    assert package_data(tmp_path, {tmp_path / "lib"}) == [tmp_path / "share/maps"]
