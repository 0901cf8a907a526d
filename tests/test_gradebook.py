"""Filling grades into Canvas's gradebook and Moodle's worksheet."""

import csv
import io

import msgspec
import pytest

from numgrade.grading.store import Store
from numgrade.lms.export import fill_gradebook
from numgrade.marks.book import slug
from numgrade.model.errors import UsageError
from numgrade.model.files import write_whole
from numgrade.model.grades import Grade, Result
from numgrade.model.messages import say

CANVAS = [
    ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Week 3 (501)", "Current Score (2026)"],
    ["", "", "", "", "", "Manual Posting", ""],
    ["    Points Possible", "", "", "", "", "10.00", "(read only)"],
    ["Lovelace, Ada", "101", "s1", "ada@uni.example", "A", "", ""],
    ["王, 小明", "102", "s2", "xwang", "A", "", ""],
    ["Li, Wei", "103", "s3", "wli1", "A", "", ""],
    ["Li, Wei", "104", "s4", "wli2", "B", "", ""],
    ["Noether, Émmy", "105", "s5", "en", "B", "", ""],
]
MOODLE_HEADERS = {
    "Participant ": "Identifier,Full name,Email,Status,Group,Grade,Maximum Grade,Grade can be changed",
    "参与者": "编号,全名,电子邮件,状态,小组,成绩,最高成绩,可以更改成绩",
    "Teilnehmer/in": "ID,Vollständiger Name,E-Mail-Adresse,Status,Gruppe,Bewertung,Bestwertung,Änderbar",
}


def moodle(word="Participant ", maximum="10.00"):
    people = [
        (11, "Ada Lovelace", "ada", "Red"),
        (12, "小明 王", "xwang", "Blue"),
        (13, "Bo Li", "bo", "Blue"),
    ]
    rows = [
        [f"{word}{n}", name, f"{mail}@uni.example", "Sent", team, "", maximum, "Yes"]
        for n, name, mail, team in people
    ]
    return [MOODLE_HEADERS[word].split(","), *rows]


def changed(rows, row, column, value):
    rows = [list(cells) for cells in rows]
    rows[row][column] = value
    return rows


def saved(rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def record(folder, student, score, lms_id="", exercise="ridge_qr"):
    store, reason = Store(folder / "out"), say("Unreadable.") if score is None else None
    grade = Grade("needs-attention" if reason else "graded", score, 10, reason=reason)
    result = Result(student, exercise, say("Title"), 1, grade, 0, lms_id=lms_id)
    write_whole(store.private / "students" / slug(student) / f"{exercise}.json", msgspec.json.encode(result))


def export(folder, content, **options):
    (folder / "book.csv").write_bytes(content if isinstance(content, bytes) else saved(content))
    return fill_gradebook(folder / "out", folder / "book.csv", folder / "filled.csv", **options)


def grades(folder, column=5):
    with (folder / "filled.csv").open(encoding="utf-8-sig", newline="") as file:
        return [row[column] for row in csv.reader(file)]


def test_canvas_by_id(tmp_path):
    record(tmp_path, "renamed", 7.5, "101")
    record(tmp_path, "王小明", None, "102")
    record(tmp_path, "liwei (104)", 0, "104")
    record(tmp_path, "noetheremmy", 9, "999")  # A namesake who has left the course.
    done = export(tmp_path, CANVAS)
    assert grades(tmp_path)[3:] == ["7.50", "", "", "0.00", ""]
    assert (done.filled, done.left_blank, done.unmatched_students) == (2, ("王小明",), ("noetheremmy",))
    assert done.unmatched_rows == ("Li, Wei", "Noether, Émmy")
    assert done.needs_a_person and "noetheremmy" in "".join(done.lines())


def test_folders_by_login_or_name_where_there_is_no_doubt(tmp_path):
    for student, score in {"ADA": 1, "王小明": 2, "Wei Li": 3, "s4": 4, "emmy_noether": 5}.items():
        record(tmp_path, student, score)
    assert export(tmp_path, CANVAS).unmatched_students == ("Wei Li",)
    assert grades(tmp_path)[3:] == ["1.00", "2.00", "", "4.00", "5.00"]


def test_two_students_never_share_a_row(tmp_path):
    record(tmp_path, "Ada Lovelace", 1)
    record(tmp_path, "lovelace_ada", 2)
    assert export(tmp_path, CANVAS).filled == 0


@pytest.mark.parametrize("word", MOODLE_HEADERS)
def test_moodle_in_any_language_scaled_to_its_maximum(tmp_path, word):
    record(tmp_path, "Ada Lovelace", 7.25, "11")
    record(tmp_path, "xwang", 10)
    done = export(tmp_path, [*moodle(word, "100,00"), ["Mean", *[""] * 7]])
    assert grades(tmp_path)[1:] == ["72,50", "100,00", "", ""]
    assert (done.scaled, done.unmatched_rows, done.needs_a_person) == ((10, 100), ("Bo Li",), False)


def test_a_moodle_groups_number_is_not_a_participants(tmp_path):
    record(tmp_path, "Blue", 5, "11")
    assert export(tmp_path, moodle()).unmatched_students == ("Blue",)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("lineterminator", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("delimiter", "mark"), [(",", "."), (";", ","), (",", ","), ("\t", ".")])
@pytest.mark.parametrize("case", [str, str.upper])
def test_only_the_grade_changes(tmp_path, encoding, lineterminator, delimiter, mark, case):
    record(tmp_path, "ada", 7.5, "101")
    rows = [list(map(case, row)) for row in changed(CANVAS, 2, 5, f"10{mark}00")] + [[]]
    form = {"encoding": encoding, "lineterminator": lineterminator, "delimiter": delimiter}
    export(tmp_path, saved(rows, **form))
    assert (tmp_path / "filled.csv").read_bytes() == saved(changed(rows, 3, 5, f"7{mark}50"), **form)


def test_grades_that_were_there(tmp_path):
    rows = CANVAS
    for row, before, score in [(3, "EX", 1), (4, "6.00", None), (5, "2.00", 3), (6, "4", 4)]:
        rows = changed(rows, row, 5, before)
        record(tmp_path, f"student{row}", score, rows[row][1])
    done = export(tmp_path, rows)
    assert grades(tmp_path)[3:7] == ["EX", "6.00", "3.00", "4.00"]
    assert (done.exempt, done.left_blank, done.replaced) == (("student3",), ("student4",), ("student5",))


def test_choosing_the_column_and_the_exercises(tmp_path):
    record(tmp_path, "ada", 8)
    record(tmp_path, "ada", 4, exercise="lasso")
    record(tmp_path, "xwang", 9)  # Has no result for lasso.
    rows = changed(changed(CANVAS, 0, 6, "HW: Lasso (502)"), 2, 6, "10.00")
    with pytest.raises(UsageError, match=r'--column with one of: "Week 3 \(501\)", "HW: Lasso \(502\)"'):
        export(tmp_path, rows)
    assert export(tmp_path, rows, column="week 3").left_blank == ("xwang",)
    assert grades(tmp_path)[3] == "6.00"
    export(tmp_path, rows, exercises=["lasso"])
    assert (grades(tmp_path)[3], grades(tmp_path, 6)[3]) == ("", "4.00")
    with pytest.raises(UsageError, match="no grades for kfold"):
        export(tmp_path, rows, exercises=["kfold"])


def test_no_formula_is_passed_on(tmp_path):
    record(tmp_path, "Ada", 1, "11")
    export(tmp_path, changed(changed(changed(moodle(), 1, 1, "=1+1"), 2, 1, "-2+cmd|x"), 3, 1, "-"))
    assert grades(tmp_path, 1)[1:] == ["'=1+1", "'-2+cmd|x", "-"]


def test_only_an_untouched_export_is_replaced(tmp_path):
    record(tmp_path, "ada", 1)
    export(tmp_path, CANVAS)
    record(tmp_path, "ada", 2)
    export(tmp_path, CANVAS)
    assert grades(tmp_path)[3] == "2.00"
    with pytest.raises(UsageError, match="the gradebook itself"):
        fill_gradebook(tmp_path / "out", tmp_path / "filled.csv", tmp_path / "filled.csv")
    edited = saved(changed(CANVAS, 4, 5, "9"))
    (tmp_path / "filled.csv").write_bytes(edited)
    with pytest.raises(UsageError, match="not an untouched export"):
        export(tmp_path, CANVAS)
    assert (tmp_path / "filled.csv").read_bytes() == edited


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "neither Canvas's"),
        (b"student,ridge_qr,total\nada,1,1\n", "neither Canvas's"),
        (saved(CANVAS, "utf-16"), "CSV UTF-8"),
        (saved(CANVAS) + b'"cut', "book.csv:9"),
        (saved(CANVAS[:1] + CANVAS[3:]), "Points Possible"),
        (saved(changed(CANVAS, 2, 5, "1,000")), "plain number"),
        (saved(moodle("参与者", "Fail\nPass")), "not on a scale"),
    ],
    ids=range(7),
)
def test_a_file_that_cannot_be_filled_is_refused(tmp_path, content, message):
    record(tmp_path, "ada", 1)
    with pytest.raises(UsageError, match=message):
        export(tmp_path, content)
    assert not (tmp_path / "filled.csv").exists()
