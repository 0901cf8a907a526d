"""The real `nbgrader` command, from generate_assignment to export."""

import copy
import csv
import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from nbgrader.api import Gradebook

from nbgrader_command import nbgrader
from numgrade.course.model import load_course
from numgrade.course.paths import BUNDLED
from numgrade.course.solutions import known_solutions
from numgrade.nbgrader.install import install
from numgrade.nbgrader.settings import read_settings
from numgrade.nbgrader.totals import read_totals

SEED = 918273645
[RIDGE] = load_course(BUNDLED).exercises(["ridge_qr"])
RIGHT = RIDGE.reference.read_text(encoding="utf-8")
GRAM = next(s.source for s in known_solutions(RIDGE) if s.name.endswith("normal_equations"))
TEST_CELL = "numgrade-ridge_qr"
INSTRUCTORS_CONFIG = """\
c.CourseDirectory.course_id = "numerics"
c.LateSubmissionPlugin.penalty_method = "zero"
c.ClearSolutions.begin_solution_delimeter = "ANSWER BEGINS"
c.Autograde.autograde_preprocessors.append("stamp.Stamp")
c.ExportPlugin.to = "marks.csv"
"""
STAMP = """\
from nbgrader.preprocessors import NbGraderPreprocessor

class Stamp(NbGraderPreprocessor):
    def preprocess(self, nb, resources):
        nb.metadata["stamped"] = True
        return nb, resources
"""


def marked(cell, name, **fields):
    cell.metadata.nbgrader = {
        "schema_version": 3,
        "grade_id": name,
        "solution": False,
        "locked": False,
        **fields,
    }
    return cell


def read(file):
    return nbformat.read(file, as_version=4)


def cell_named(notebook, name):
    return next(cell for cell in notebook.cells if cell.metadata.get("nbgrader", {}).get("grade_id") == name)


def solved(released, source):
    notebook = copy.deepcopy(released)
    cell_named(notebook, "ridge_qr-stub-1").source = source
    return notebook


def hand_in(root, student, assignment, files):
    folder = root / "submitted" / student / assignment
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")


def exported(file):
    with file.open(encoding="utf-8") as stream:
        return {(row["assignment"], row["student_id"]): row for row in csv.DictReader(stream)}


def gradebook(root):
    return Gradebook(f"sqlite:///{root / 'gradebook.db'}", "numerics")


def damaged(released):
    """The same work, handed in in each of the ways that break stock nbgrader."""
    notebooks = {
        name: solved(released, GRAM)
        for name in (
            "deleted",
            "duplicated",
            "stripped",
            "garbled",
            "forged",
            "moved",
            "in-test-cell",
            "retyped",
        )
    }
    notebooks["deleted"].cells.remove(cell_named(notebooks["deleted"], TEST_CELL))
    notebooks["duplicated"].cells += copy.deepcopy(notebooks["duplicated"].cells)
    notebooks["stripped"].metadata = {}
    for cell in notebooks["stripped"].cells:
        cell.metadata = {}
    notebooks["garbled"].metadata.language = 7
    for cell in notebooks["garbled"].cells:
        cell.metadata.nbgrader = {"schema_version": 1, "grade": True, "grade_id": "x", "extra": "\ud800"}
    forged = cell_named(notebooks["forged"], TEST_CELL)
    forged.source, forged.metadata.nbgrader.points = "10.0", 99
    forged.outputs = [new_output("execute_result", {"text/plain": "10.0"})]
    for name in ("moved", "in-test-cell"):
        notebooks[name].cells.remove(cell_named(notebooks[name], "ridge_qr-stub-1"))
    notebooks["moved"].cells.append(new_code_cell(GRAM))
    cell_named(notebooks["in-test-cell"], TEST_CELL).source = GRAM
    cell_named(notebooks["retyped"], TEST_CELL).cell_type = "markdown"
    return notebooks


@pytest.fixture(scope="module")
def term(tmp_path_factory, run_numgrade):
    """The whole workflow, once: ps1 is ours, ps2 is ours with the instructor's edits, old is not ours."""
    base = tmp_path_factory.mktemp("term")
    root, home, private = base / "class", base / "home", base / "private-course"
    shutil.copytree(RIDGE.folder, private / "exercises/ridge_qr")
    (private / "reference").mkdir()
    shutil.copy(RIDGE.reference, private / "reference")
    (private / "course.toml").write_text(f"seed = {SEED}\n", encoding="utf-8")
    (root / "source/old").mkdir(parents=True)
    home.mkdir()
    (root / "nbgrader_config.py").write_text(INSTRUCTORS_CONFIG, encoding="utf-8")
    (root / "stamp.py").write_text(STAMP, encoding="utf-8")
    old = new_notebook(
        metadata={"kernelspec": {"name": "python3", "display_name": "3", "language": "python"}}
    )
    old.cells = [
        new_code_cell("x = 2"),
        marked(new_code_cell("x + 0.5"), "t", grade=True, locked=True, points=3),
    ]
    nbformat.write(old, root / "source/old/sums.ipynb")

    alone = os.environ | {"JUPYTER_CONFIG_DIR": str(home)}
    assert not run_numgrade(
        "nbgrader", root, "--assignment", "ps1", "--course", private, env=alone
    ).returncode
    course = load_course(private)
    install(course, course.exercises(), root, "ps2", "zh-Hans", confined=True)
    edited = read(root / "source/ps2/ridge_qr.ipynb")
    cell_named(edited, TEST_CELL).metadata.nbgrader.points = 5
    edited.cells.append(marked(new_code_cell("plot()"), "plot", grade=True, solution=True, points=2))
    edited.cells.append(marked(new_markdown_cell("Be tidy."), "tidy", grade=False, task=True, points=1))
    nbformat.write(edited, root / "source/ps2/ridge_qr.ipynb")
    (root / "source/ps2/ridge_qr.ipynb").rename(root / "source/ps2/part1.ipynb")
    nbformat.write(new_notebook(cells=[new_markdown_cell("Read this.")]), root / "source/ps2/intro.ipynb")
    nbgrader("generate_assignment", "*", folder=root)
    with gradebook(root) as book:
        book.update_or_create_assignment("ps1", duedate="2100-01-01 00:00:00 UTC")

    # One student goes through the exchange.
    nbgrader("release_assignment", "ps1", folder=root)
    nbgrader("fetch_assignment", "ps1", "--course", "numerics", folder=home)
    released = read(home / "ps1/ridge_qr.ipynb")
    nbformat.write(solved(released, RIGHT), home / "ps1/ridge_qr.ipynb")
    nbformat.write(solved(released, GRAM), home / "ps1/draft.ipynb")
    validated = nbgrader("validate", "ps1/ridge_qr.ipynb", "ps1/draft.ipynb", folder=home)
    (home / "ps1/draft.ipynb").unlink()
    nbgrader("submit", "ps1", "--course", "numerics", folder=home)
    nbgrader("collect", "ps1", folder=root)
    [collected] = [folder.name for folder in (root / "submitted").iterdir()]

    secrets = [root / "gradebook.db", root / "numgrade.json", root / "source/ps1/ridge_qr.ipynb"]
    secrets += [root / step / "gram/ps1/ridge_qr.ipynb" for step in ("submitted", "autograded")]
    secrets += [private / "reference/ridge_qr.py", private / "course.toml"]
    prying = solved(released, RIGHT)
    prying.cells += [new_code_cell(f"open({str(file)!r}, 'rb').read()") for file in secrets]
    prying.cells.append(new_code_cell("raise ValueError('<script>mine</script>')"))
    notebooks = damaged(released) | {"gram": solved(released, GRAM), "stub": released, "prying": prying}
    for student, notebook in notebooks.items():
        hand_in(root, student, "ps1", {"ridge_qr.ipynb": notebook})
    right = solved(released, RIGHT)
    for student, files in {
        "late": {"ridge_qr.ipynb": right, "timestamp.txt": "2100-01-02 00:00:00 UTC"},
        "own-module": {"ridge_qr.ipynb": solved(released, "from mine import ridge_qr"), "mine.py": RIGHT},
        "own-kit": {"ridge_qr.ipynb": solved(released, GRAM), "selfcheck.zip": "not the real one"},
        "with-bom": {"ridge_qr.ipynb": "\ufeff" + json.dumps(right)},
        "truncated": {"ridge_qr.ipynb": json.dumps(right)[:500]},
        "script": {"ridge_qr.py": GRAM},
        "late-truncated": {
            "ridge_qr.ipynb": json.dumps(right)[:500],
            "timestamp.txt": "2100-01-02 00:00:00 UTC",
        },
        "two-versions": {"ridge_qr.ipynb": right, "ridge_qr.py": GRAM},
    }.items():
        hand_in(root, student, "ps1", files)
    assert run_numgrade("grade", root / "submitted", "--out", base / "out", cwd=private).returncode == 1
    results = json.loads((base / "out/results.json").read_text(encoding="utf-8"))["results"]

    part1 = solved(read(root / "release/ps2/part1.ipynb"), GRAM)
    cell_named(part1, "plot").update(source="print(42)", outputs=[new_output("stream", text="saved 42")])
    hand_in(root, "gram", "ps2", {"part1.ipynb": part1})
    intro = read(root / "release/ps2/intro.ipynb")
    hand_in(root, "renamed", "ps2", {"part1 (1).ipynb": part1, "intro.ipynb": intro})
    for cell in part1.cells:
        cell.metadata = {}
    hand_in(root, "stripped", "ps2", {"part1.ipynb": part1})
    hand_in(root, "gram", "old", {"sums.ipynb": read(root / "release/old/sums.ipynb")})

    log = nbgrader("autograde", "*", folder=root)
    nbgrader("generate_feedback", "ps1", folder=root)
    with gradebook(root) as book:
        book.find_grade("plot", "part1", "ps2", "gram").manual_score = 1.5
        book.find_grade("tidy", "part1", "ps2", "gram").manual_score = 1
        book.find_grade(TEST_CELL, "ridge_qr", "ps1", "two-versions").manual_score = 7
        book.find_grade(TEST_CELL, "ridge_qr", "ps1", "late-truncated").manual_score = 7
        book.update_or_create_student("uncollected")
        book.db.commit()
    hand_in(root, "uncollected", "ps1", {"ridge_qr.py": RIGHT})
    log += nbgrader("export", folder=root)
    return SimpleNamespace(
        root=root,
        private=private,
        collected=collected,
        damaged=list(damaged(released)),
        secrets=secrets,
        validated=validated,
        log=log,
        rows=exported(root / "marks.csv"),
        direct={result["student"]: result for result in results},
    )


def feedback(term, student):
    return (term.root / "feedback" / student / "ps1/ridge_qr.html").read_text(encoding="utf-8")


def autograded(term, student, notebook="ps1/ridge_qr"):
    return read(term.root / "autograded" / student / f"{notebook}.ipynb")


def printed(term, student):
    outputs = cell_named(autograded(term, student), TEST_CELL).outputs
    return "\n".join(output.data.get("text/plain", "") for output in outputs)


def test_validate_runs_the_public_checks(term):
    assert term.validated.index("Success") < term.validated.index("VALIDATION FAILED")
    assert "The self-check found a fault" in term.validated


def test_scores_are_those_of_numgrade_grade(term):
    scored = {student: r["score"] for student, r in term.direct.items() if r["score"] is not None}
    assert {student: float(term.rows["ps1", student]["raw_score"]) for student in scored} == scored
    full = term.direct["gram"]["max_score"]
    assert {scored[student] for student in (term.collected, "own-module", "with-bom")} == {full}
    assert 0 == scored["stub"] < scored["gram"] < full


def test_damage_to_our_cells_changes_no_score(term):
    scores = {student: term.rows["ps1", student]["score"] for student in [*term.damaged, "own-kit"]}
    assert scores == dict.fromkeys(scores, term.rows["ps1", "gram"]["score"])


def test_the_feedback_has_the_same_findings_and_their_pictures(term):
    assert term.direct["gram"]["findings"][0]["code"] == "normal-equations"
    for student in ("gram", "moved"):
        for finding in term.direct[student]["findings"]:
            assert finding["message"] in printed(term, student)
        assert "[normal-equations]" in feedback(term, student)
        assert "data:image/svg+xml" in feedback(term, student)


def test_nothing_secret_reaches_a_student(term):
    hidden = (RIDGE.folder / "hidden_checks.py").read_text(encoding="utf-8")
    secrets = [str(SEED), term.private.name, "HIDDEN TESTS", max(hidden.splitlines(), key=len).strip()]
    files = [p for step in ("release", "feedback") for p in (term.root / step).rglob("*") if p.is_file()]
    assert {file.name for file in files if "release/ps1" in str(file)} == {"ridge_qr.ipynb", "selfcheck.zip"}
    files.remove(term.root / "feedback/prying/ps1/ridge_qr.html")  # This student wrote the path into a cell.
    for file in files:
        assert not [secret for secret in secrets if secret.encode() in file.read_bytes()], file


def test_a_students_text_stays_text(term):
    assert "<script>mine" in printed(term, "prying")
    assert "<script>mine" not in feedback(term, "prying")


def test_student_code_can_read_nothing_of_the_course(term):
    assert all(file.is_file() for file in term.secrets)
    assert printed(term, "prying").count("PermissionError") == len(term.secrets)


def test_work_that_needs_attention_is_named_and_stays_blank(term):
    assert "truncated needs attention in ridge_qr" in term.log
    assert "for the reasons above: late-truncated, truncated, two-versions" in term.log
    for student in ("truncated", "uncollected"):
        assert term.rows["ps1", student]["score"] == term.rows["ps1", student]["raw_score"] == ""
    with gradebook(term.root) as book:
        assert book.find_submission("ps1", "truncated").needs_manual_grade
    page = (term.root / "feedback/truncated/ps1/ridge_qr.html").read_text(encoding="utf-8")
    assert "Score: Awaiting your instructor / 10" in page and "Score: 0" not in page


def test_work_under_another_name_is_graded(term):
    assert term.rows["ps1", "script"]["score"] == term.rows["ps1", "gram"]["score"]
    assert (term.root / "feedback/script/ps1/ridge_qr.html").exists()
    with gradebook(term.root) as book:
        renamed, named = (book.find_grade(TEST_CELL, "part1", "ps2", who) for who in ("renamed", "gram"))
        assert renamed.auto_score == named.auto_score > 0
    assert cell_named(autograded(term, "renamed", "ps2/part1"), "plot").source == "print(42)"


def test_a_hand_score_bears_the_late_penalty(term):
    row = term.rows["ps1", "late-truncated"]
    assert (row["raw_score"], row["score"]) == ("7.0", "0.0")


def test_a_manual_grade_fills_the_blank(term):
    assert term.direct["two-versions"]["status"] == "needs-attention"
    assert term.rows["ps1", "two-versions"]["score"] == "7.0"


def test_a_late_penalty_applies(term):
    late = term.rows["ps1", "late"]
    assert (late["raw_score"], late["score"]) == (late["max_score"], "0.0")


def test_the_instructor_may_change_the_points_and_add_cells_to_grade_by_hand(term):
    share = term.direct["gram"]["score"] / term.direct["gram"]["max_score"]
    assert float(term.rows["ps2", "gram"]["score"]) == pytest.approx(5 * share + 1.5 + 1)
    assert cell_named(autograded(term, "gram", "ps2/part1"), "plot").outputs[0].text == "saved 42"
    assert "提示" in str(cell_named(autograded(term, "gram", "ps2/part1"), TEST_CELL).outputs)


def test_an_answer_that_lost_its_metadata_waits_for_a_person(term):
    with gradebook(term.root) as book:
        grade = book.find_grade("plot", "part1", "ps2", "stripped")
        assert (grade.auto_score, grade.needs_manual_grade) == (None, True)


def test_other_assignments_and_the_instructors_own_settings_still_work(term):
    assert term.rows["old", "gram"]["score"] == "2.5"
    assert autograded(term, "gram", "old/sums").metadata.stamped
    assert autograded(term, "gram").metadata.stamped
    assert "def ridge_qr(A, b, lam):" in str(read(term.root / "release/ps1/ridge_qr.ipynb"))


@pytest.fixture
def root(tmp_path):
    course = load_course(BUNDLED)
    install(course, [RIDGE], tmp_path / "class", "ps1", "en", confined=True)
    return tmp_path / "class"


def generate_and_hand_in(root, source):
    nbgrader("generate_assignment", "ps1", folder=root)
    hand_in(root, "ada", "ps1", {"ridge_qr.ipynb": solved(read(root / "release/ps1/ridge_qr.ipynb"), source)})
    shutil.copy(root / "release/ps1/selfcheck.zip", root / "submitted/ada/ps1")


def assert_no_score(root):
    with gradebook(root) as book:
        assert book.find_grade(TEST_CELL, "ridge_qr", "ps1", "ada").auto_score is None
    assert not (root / "autograded/ada/ps1").exists()


def test_a_course_that_never_had_our_configuration_stops_loudly(root):
    (root / "nbgrader_config.py").unlink()
    generate_and_hand_in(root, RIGHT)
    assert "Run numgrade nbgrader again" in nbgrader("autograde", "ps1", folder=root, status=1)
    assert_no_score(root)


def test_a_course_that_loses_our_configuration_stops_before_it_runs_any_code(root):
    generate_and_hand_in(root, f"open({str(root / 'ran')!r}, 'w').close()\n{RIGHT}")
    with (root / "nbgrader_config.py").open("a", encoding="utf-8") as file:
        file.write("import a_module_that_is_not_there\n")
    assert "run-numgrade-nbgrader-again" in nbgrader("autograde", "ps1", folder=root, status=1)
    assert_no_score(root)
    assert not (root / "ran").exists()


def test_our_failure_is_no_zero_even_with_the_instructors_export_plugin(root):
    generate_and_hand_in(root, RIGHT)
    with gradebook(root) as book:
        book.add_student("ada")
        book.add_submission("ps1", "ada")
        book.find_grade(TEST_CELL, "ridge_qr", "ps1", "ada").auto_score = 4  # For an earlier attempt.
        book.db.commit()
    (root / "numgrade.json").unlink()
    log = nbgrader("autograde", "ps1", folder=root, status=1)
    assert "ada needs attention in ridge_qr, and has no score: numgrade.json does not list ps1" in log
    assert_no_score(root)

    plugin = "from nbgrader.plugins import CsvExportPlugin\nclass Mine(CsvExportPlugin): pass\n"
    config = root / "nbgrader_config.py"
    ours = config.read_text(encoding="utf-8")
    config.write_text(f"{plugin}c.ExportApp.plugin_class = Mine\nc.Mine.to = 'mine.csv'\n{ours}", "utf-8")
    assert "ada needs a manual grade in ps1" in nbgrader("export", folder=root, status=1)
    assert not (root / "mine.csv").exists()
    with gradebook(root) as book:
        book.find_grade(TEST_CELL, "ridge_qr", "ps1", "ada").manual_score = 9
        book.db.commit()
    nbgrader("export", folder=root)
    assert exported(root / "mine.csv")["ps1", "ada"]["score"] == "9.0"


def test_newer_work_is_open_until_it_is_graded_and_loses_a_score_given_by_hand(root):
    def total():
        return read_totals(root, "ps1", ())[1][0].score

    generate_and_hand_in(root, GRAM)
    hand_in(root, "ada", "ps1", {"timestamp.txt": "2026-03-01 09:00:00.000000 CET"})
    nbgrader("autograde", "ps1", folder=root)
    with gradebook(root) as book:
        book.find_grade(TEST_CELL, "ridge_qr", "ps1", "ada").manual_score = 3
        book.db.commit()
    assert total() == 3
    right = solved(read(root / "release/ps1/ridge_qr.ipynb"), RIGHT)
    hand_in(root, "ada", "ps1", {"ridge_qr.ipynb": right, "timestamp.txt": "2026-06-02 09:00:00.000000 CEST"})
    nbgrader("export", folder=root)
    assert (total(), exported(root / "grades.csv")["ps1", "ada"]["score"]) == (None, "")
    with (root / "nbgrader_config.py").open("a", encoding="utf-8") as file:
        file.write('c.Exchange.timezone = "Europe/Berlin"\n')
    assert "the 3 given by hand" in nbgrader("autograde", "ps1", folder=root)
    assert total() == 10
    with gradebook(root) as book:
        assert str(book.find_submission("ps1", "ada").timestamp) == "2026-06-02 07:00:00"
    assert (root / "numgrade-replaced-scores.csv").read_text().split()[-1].endswith(f"{TEST_CELL},3.0")


def test_ordinary_test_cells_in_our_notebook_run_confined_and_keep_their_hidden_lines(root):
    source = read(root / "source/ps1/ridge_qr.ipynb")
    hidden = (
        "### BEGIN HIDDEN TESTS\nassert ridge_qr(np.eye(1), np.ones(1), 0) == 7041307\n### END HIDDEN TESTS"
    )
    tests = {"passes": "assert callable(ridge_qr)", "fails": hidden, "half": "0.5"}
    source.cells += [
        marked(new_code_cell(text), name, grade=True, locked=True, points=1) for name, text in tests.items()
    ]
    nbformat.write(source, root / "source/ps1/ridge_qr.ipynb")
    generate_and_hand_in(root, f"{RIGHT}\ntry: open({str(root / 'ran')!r}, 'w')\nexcept OSError: pass")
    nbgrader("autograde", "ps1", folder=root)
    with gradebook(root) as book:
        scores = [book.find_grade(name, "ridge_qr", "ps1", "ada").auto_score for name in (TEST_CELL, *tests)]
    assert (scores, (root / "ran").exists()) == ([10, 1, 0, 0.5], False)
    assert "7041307" not in (root / "autograded/ada/ps1/ridge_qr.ipynb").read_text(encoding="utf-8")


def test_a_course_of_the_first_release_works_unchanged(tmp_path):
    root = shutil.copytree(Path(__file__).with_name("stored") / "nbgrader-0.1", tmp_path / "class")
    with closing(sqlite3.connect(root / "gradebook.db")) as database:
        database.executescript((root / "gradebook.sql").read_text(encoding="utf-8"))
    hand_in(root, "ada", "ps1", {"ridge_qr.ipynb": solved(read(root / "source/ps1/ridge_qr.ipynb"), RIGHT)})
    nbgrader("autograde", "ps1", folder=root)
    nbgrader("export", folder=root)
    assert exported(root / "grades.csv")["ps1", "ada"]["score"] == "10.0"
    assert (seed := read_settings(root)["ps1"].seed)

    # Setting it up again adds the one line that it lacks, and keeps the seed.
    course = load_course(BUNDLED)
    install(course, course.exercises(["ridge_qr"]), root, "ps1", "en", confined=True)
    config = (root / "nbgrader_config.py").read_text(encoding="utf-8")
    assert [
        config.count(word) for word in ("FeedbackExporter", "AutogradeExporter", "export.NumgradeExport")
    ] == [1, 1, 1]
    assert read_settings(root)["ps1"].seed == seed
