"""`numgrade export`, from a graded download or an nbgrader course to the files that an LMS takes."""

import csv
import io
import re
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbgrader.api import Gradebook

from numgrade.model.errors import UsageError
from test_gradebook import BLACKBOARD, CANVAS, moodle, saved
from test_intake_layouts import zipped
from tiny_course import HALF, PDF, RIGHT, course, grade, numgrade, warm  # noqa: F401


def export(rows, options="", out="out"):
    Path("book.csv").write_bytes(saved(rows))
    return numgrade(f"export {out} book.csv --to filled.csv {options}")


def filled():
    return [row[5] for row in csv.reader(Path("filled.csv").read_text("utf-8").splitlines())]


def packed():
    with zipfile.ZipFile("feedback.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_each_member_of_a_moodle_group_gets_its_grade_and_page():
    files = {"Blue_21_assignsubmission_file/double.py": HALF, "Red_12_assignsubmission_file/double.pdf": PDF}
    grade("a.zip", files)
    done = export(moodle(), "--feedback feedback.zip")
    assert (done.exit_code, filled()[1:]) == (1, ["", "6.00", "6.00"])
    assert list(packed()) == ["Group_21_assignsubmission_file/feedback.html"]
    assert all(b"Feedback for Blue" in page for page in packed().values())
    assert "Upload filled.csv and feedback.zip.\nOpen questions (1)" in done.output


def test_canvas_gets_feedback_in_the_type_of_each_students_file():
    notebook = nbformat.writes(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(HALF)]))
    grade("old.zip", {"lovelaceada_101_9000_double.py": RIGHT})
    files = {
        "lovelaceada_101_9005_double_link.py": HALF,
        "王小明_102_9002_double.ipynb": notebook,
        "liwei_103_9003_hw.zip": zipped({"double.py": HALF}),
        "liwei_104_9004_double.pdf": PDF,
    }
    grade("a.zip", files)
    numgrade("adjust out 104 -e double --score 5 --reason Paper")
    done = export(CANVAS, "--feedback feedback.zip")
    assert done.exit_code == 1 and "by hand: liwei (104)" in done.output
    names = [
        "student_101_9005_feedback.py",
        "student_102_9002_feedback.ipynb",
        "student_103_9003_feedback.zip",
    ]
    script, document, archive = (packed()[name] for name in names)
    assert len(packed()) == 3
    assert all(line.startswith(b"#") for line in script.splitlines())
    assert b"6 / 10" in script and b"Expected:" in script and b"{" not in script
    assert not re.search(rb"1\n# +2\n", script), "the line numbers of the file that the page hands back"
    nbformat.validate(nbformat.reads(document.decode(), 4))
    assert b"6 / 10" in document and zipfile.ZipFile(io.BytesIO(archive)).namelist() == ["feedback.html"]


def test_a_canvas_group_gets_one_comment_unless_it_would_tell_on_a_member():
    grade("a.zip", {"teama_103_9001_double.py": RIGHT})
    assert "may be the work of groups" in export(CANVAS).output
    members = [["Li, Wei", "103", "Team A"], ["Noether, Émmy", "105", "Team A"]]
    Path("groups.csv").write_bytes(saved([["name", "canvas_user_id", "group_name"], *members]))
    numgrade("assignment out --roster groups.csv")
    assert export(CANVAS, "--feedback feedback.zip").exit_code == 0
    assert (filled()[5:], list(packed())) == (["10.00", "", "10.00"], ["student_103_9001_feedback.py"])
    numgrade("adjust out 105 -e double --score 2 --reason Ill")
    assert "Packed 0" in export(CANVAS, "--feedback other.zip").output and not Path("other.zip").exists()
    assert filled()[5:] == ["10.00", "", "2.00"]


def test_nothing_is_written_where_nothing_can_be_sent():
    grade("a.zip", {"stranger/double.py": RIGHT, "other/double.py": RIGHT})
    done = export(CANVAS)
    assert done.exit_code == 1 and "Upload" not in done.output
    with pytest.raises(UsageError, match="Blackboard takes no zip"):
        export(BLACKBOARD, "--feedback feedback.zip")
    assert not Path("filled.csv").exists()


def test_an_nbgrader_course_with_hand_marks_penalties_and_open_work():
    Path("nb/submitted/en/ps1").mkdir(parents=True)
    with Gradebook("sqlite:///nb/gradebook.db", "numerics") as book:
        for assignment in ("ps1", "ps2"):
            book.add_assignment(assignment)
            book.add_notebook("double", assignment)
            book.add_grade_cell("numgrade-double", "double", assignment, max_score=15, cell_type="code")
            book.add_task_cell("essay", "double", assignment, max_score=5, cell_type="markdown")
        book.add_student("x1", first_name="Ada", last_name="Lovelace")
        for student, auto, by_hand, essay in [
            ("x1", 15, None, 5),
            ("xwang", None, 9, 1),
            ("wli1", 15, None, None),
        ]:
            book.update_or_create_student(student)
            book.add_submission("ps1", student)
            scored = book.find_grade("numgrade-double", "double", "ps1", student)
            scored.auto_score, scored.manual_score = auto, by_hand
            book.find_grade("essay", "double", "ps1", student).manual_score = essay
        book.find_submission_notebook("double", "ps1", "x1").late_submission_penalty = 4
        book.add_submission("ps2", "x1")
    before = Path("nb/gradebook.db").read_bytes()
    with pytest.raises(UsageError, match=r"ps1 \(double\); ps2 \(double\). Give --assignment"):
        export(CANVAS, out="nb")
    for out in ("nb", "nb/gradebook.db"):
        done = export(CANVAS, "--assignment ps1", out)
        assert (done.exit_code, filled()[3:]) == (1, ["8.00", "5.00", "", "", ""])
        assert "needs attention: wli1; en" in done.output
    assert Path("nb/gradebook.db").read_bytes() == before
