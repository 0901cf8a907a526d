"""Filling totals into gradebooks, and reading them as rosters."""

import csv
import io

import pytest

from numgrade.lms import read_roster
from numgrade.lms.export import Remark, Total, fill_gradebook, write_exports
from numgrade.model.errors import UsageError
from numgrade.model.people import Person
from numgrade.render.spreadsheet import as_text

BLACKBOARD = [
    [
        "Last Name",
        "First Name",
        "Username",
        "Student ID",
        "Sum [Total Pts: up to 20] |1",
        "HW [Total Pts: 20 Score] |2",
    ],
    ["Lovelace", "Ada", "ada", "s1", "", "Needs Grading"],
    ["王", "小明", "stu_02", "s2", "", ""],
]
ITEM = "HW Points Grade <Numeric MaxPoints:20 Weight:5>"
BRIGHTSPACE = [
    ["OrgDefinedId", "Last Name", "First Name", "Email", ITEM, "End-of-Line Indicator"],
    ["#71", "Lovelace", "Ada", "ada@uni.example", "", "#"],
    ["#72", "Li", "Wei", "", "", "#"],
    ["#20260073", "Li", "Wei", "", "", "#"],
]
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


def total(name, score, system="", lms_id="", logins=(), **more):
    return Total(name, Person(name, system, lms_id, logins=logins), score, **{"maximum": 10} | more)


@pytest.fixture
def export(tmp_path):
    def export(content, *totals, column=None, topics=("ridge_qr",), name="book.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else saved(content))
        return fill_gradebook(totals, tmp_path / name, column, topics)

    return export


def table(done):
    return list(csv.reader(io.StringIO(done.content.decode("utf-8-sig"))))


def grades(done, column=5):
    return [row[column] for row in table(done)]


@pytest.mark.parametrize("system", ["canvas", ""], ids=["its own id", "an id of no known LMS"])
def test_canvas_by_id(export, system):
    done = export(
        CANVAS,
        total("teama", 7.5, system, "101"),
        total("王小明", None, system, "102"),
        total("liwei", 0, system, "104"),
        total("noetheremmy", 9, system, "999"),  # A namesake who has left the course.
    )
    assert grades(done)[3:] == ["7.50", "", "", "0.00", ""]
    assert done.needs_a_person and done.remarks == {
        Remark.OPEN: ["王小明"],
        Remark.UNMATCHED: ["noetheremmy"],
        Remark.GROUPS: ["teama"],
        Remark.NO_WORK: ["Li, Wei", "Noether, Émmy"],
    }


def test_folders_by_login_or_name_where_there_is_no_doubt(export):
    scores = {"ADA": 1, "王小明": 2, "Wei Li": 3, "s4": 4, "emmy_noether": 5}
    done = export(CANVAS, *(total(*pair) for pair in scores.items()))
    assert done.remarks[Remark.UNMATCHED] == ["Wei Li"]
    assert grades(done)[3:] == ["1.00", "2.00", "", "4.00", "5.00"]


def test_two_students_never_share_a_row(export):
    assert not export(CANVAS, total("Ada Lovelace", 1), total("lovelace_ada", 2)).filled


def test_another_systems_id_is_not_this_ones(export):
    done = export(
        CANVAS, total("Émmy Noether", 1, "moodle", "101"), total("A", 2, "gradescope", "x", ("s3",))
    )
    assert grades(done)[3:] == ["", "", "2.00", "", "1.00"]


def test_vowel_signs_tell_names_apart(export):
    assert not export(changed(CANVAS, 3, 0, "रमा"), total("राम", 1)).filled


@pytest.mark.parametrize("word", MOODLE_HEADERS)
def test_moodle_in_any_language_scaled_to_its_maximum(export, word):
    rows = [*moodle(word, "100,00"), ["Mean", *[""] * 7]]
    done = export(rows, total("Ada Lovelace", 7.25, "moodle", "11"), total("xwang", 10))
    assert grades(done)[1:] == ["72,50", "100,00", "", ""]
    assert (done.scaled, done.remarks, done.needs_a_person) == ((10, 100), {Remark.NO_WORK: ["Bo Li"]}, False)


@pytest.mark.parametrize("word", MOODLE_HEADERS)
def test_a_moodle_groups_number_is_not_a_participants(export, word):
    done = export(moodle(word), total("Blue", 5, "moodle", "11"), total("Green", 6, "moodle", "11"))
    assert (grades(done)[1:], done.remarks[Remark.UNMATCHED]) == (["", "5.00", "5.00"], ["Green"])


def test_a_member_with_other_work_of_their_own_is_left_to_a_person(export):
    done = export(moodle(), total("Blue", 5, "moodle", "1"), total("Bo Li", 6))
    assert (grades(done)[1:], done.remarks[Remark.CONTESTED]) == (["", "5.00", ""], ["Bo Li"])


def test_anonymous_marking_in_moodle(export):
    rows = [[row[0], *row[3:]] for row in moodle()]
    assert grades(export(rows, total("Participant", 4, "moodle", "12")), 3)[1:] == ["", "4.00", ""]


def test_rows_that_moodle_would_skip_are_named(export):
    done = export(changed(moodle(), 1, 7, "No"), total("ada", 1), total("bo", 11), total("xwang", 10))
    assert done.remarks == {Remark.REFUSED: ["ada", "bo"]} and done.needs_a_person


@pytest.mark.parametrize(
    ("name", "form"),
    [("gc.csv", {"quoting": csv.QUOTE_ALL}), ("gc.xls", {"encoding": "utf-16", "delimiter": "\t"})],
)
def test_blackboard(export, name, form):
    done = export(saved(BLACKBOARD, **form), total("ada", 7, "blackboard", "ada"), name=name)
    assert done.content == saved(changed(BLACKBOARD, 1, 5, "14.00"), **form)
    assert done.remarks == {Remark.NO_WORK: ["王, 小明"]}


def test_brightspace_gets_only_the_columns_that_it_takes(export):
    ada, wei = (
        total("Ada Lovelace", 7, "brightspace", "72"),
        total("Wei Li", 1, "brightspace", "9", ("20260073",)),
    )
    assert table(export(BRIGHTSPACE, ada, wei)) == [
        ["OrgDefinedId", ITEM, "End-of-Line Indicator"],
        ["#71", "14.00", "#"],
        ["#72", "", "#"],
        ["#20260073", "2.00", "#"],
    ]


def test_excusals(export):
    totals = total("ada", None, maximum=0, excused=True), total("xwang", 4, maximum=5), total("bo", 1)
    assert grades(export(CANVAS, *totals))[3:5] == ["EX", "8.00"]
    done = export(moodle(), *totals)
    assert (grades(done)[1:3], done.remarks) == (["", "8.00"], {Remark.BY_HAND: ["ada"]})


def test_whoever_is_absent_needs_nobody(export):
    done = export(moodle(), *(total(*pair, absent=True) for pair in [("ada", None), ("bo", 0), ("x", None)]))
    assert grades(done)[1:] == ["", "", "0.00"] and not done.needs_a_person


def test_rosters(tmp_path):
    groups = [["name", "canvas_user_id", "login_id", "group_name"], ["Li, Wei", "103", "wli1", "Team A"]]
    last = []
    for rows in (groups, CANVAS, moodle(), BLACKBOARD, BRIGHTSPACE):
        (tmp_path / "roster.csv").write_bytes(saved(rows))
        person = read_roster(tmp_path / "roster.csv")[-1]
        last.append((person.name, person.system, person.lms_id, person.groups))
    assert last == [
        ("Li, Wei", "canvas", "103", ("Team A",)),
        ("Noether, Émmy", "canvas", "105", ()),
        ("Bo Li", "moodle", "13", ("Blue",)),
        ("王, 小明", "blackboard", "stu_02", ()),
        ("Li, Wei", "brightspace", "", ()),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("lineterminator", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("delimiter", "mark"), [(",", "."), (";", ","), (",", ","), ("\t", ".")])
@pytest.mark.parametrize("case", [str, str.upper])
def test_only_the_grade_changes(export, encoding, lineterminator, delimiter, mark, case):
    rows = [list(map(case, row)) for row in changed(CANVAS, 2, 5, f"10{mark}00")] + [[]]
    form = {"encoding": encoding, "lineterminator": lineterminator, "delimiter": delimiter}
    done = export(saved(rows, **form), total("ada", 7.5, "canvas", "101"))
    assert done.content == saved((row[:6] for row in changed(rows, 3, 5, f"7{mark}50")), **form)


def test_gradebooks_that_a_spreadsheet_has_changed(export):
    rows = changed(changed(CANVAS, 5, 1, "103.0"), 0, 5, "Week 3（501）")
    assert grades(export(rows, total("liwei", 1, "canvas", "103")))[5] == "1.00"
    rows = [["Spring term"], *(row[::-1] for row in changed(moodle(maximum="20"), 1, 6, ""))]
    assert table(export(rows, total("Bo Li", 1, "moodle", "13")))[-1][2] == "2.00"


def test_grades_that_were_there(export):
    rows, totals = CANVAS, []
    for row, before, score in [(3, "EX", 1), (4, "6.00", None), (5, "2.00", 3), (6, "4", 4)]:
        rows = changed(rows, row, 5, before)
        totals.append(total(f"student{row}", score, "canvas", rows[row][1]))
    done = export(rows, *totals)
    assert grades(done)[3:7] == ["EX", "6.00", "3.00", "4.00"]
    told = [done.remarks[remark] for remark in (Remark.EXEMPT, Remark.OPEN, Remark.REPLACED)]
    assert told == [["student3"], ["student4"], ["student5"]]


def test_choosing_the_column(export):
    rows = changed(changed(CANVAS, 0, 6, "HW: Lasso (502)"), 2, 6, "10.00")
    with pytest.raises(UsageError, match=r'--column with one of: "Week 3 \(501\)", "HW: Lasso \(502\)"'):
        export(rows, total("ada", 4))
    assert table(export(rows, total("ada", 4), column="week 3"))[3][5:] == ["4.00"]
    lasso = table(export(rows, total("ada", 4), topics=["lasso"]))
    assert (lasso[0][5:], lasso[3][5:]) == (["HW: Lasso (502)"], ["4.00"])


@pytest.mark.parametrize(
    "cell", ["=1+1", "-2+cmd|x", "+E2&B2", "-1+ SUM(A1:A9)", " @x", "\t=1", "＝1", "-A1"]
)
def test_no_formula_is_passed_on(export, cell):
    assert grades(export(changed(moodle(), 2, 1, cell), total("ada", 1)), 1)[2] == f"'{cell}"


def test_numbers_and_plain_text_stay_as_they_are():
    cells = ["-", "-1,5", "+3", "a-b", "Li, Wei", "a;=1"]
    assert list(map(as_text, cells)) == [*cells[:-1], "a;'=1"]


def test_only_an_untouched_export_is_replaced(tmp_path):
    book, to, other = tmp_path / "book.csv", tmp_path / "filled.csv", tmp_path / "feedback.zip"
    book.write_bytes(b"book")
    for content in (b"first", b"second"):
        write_exports({to: content}, book, tmp_path / "receipts")
    assert to.read_bytes() == b"second"
    with pytest.raises(UsageError, match="the gradebook itself"):
        write_exports({to: b"third"}, to, tmp_path / "receipts")
    to.write_bytes(b"edited")
    with pytest.raises(UsageError, match="not an untouched export"):
        write_exports({other: b"", to: b"third"}, book, tmp_path / "receipts")
    assert to.read_bytes() == b"edited" and not other.exists()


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
        (saved(row[:5] for row in BLACKBOARD), "no column like"),
        (saved(row[1:] for row in BRIGHTSPACE), "key field"),
    ],
    ids=range(9),
)
def test_a_file_that_cannot_be_filled_is_refused(export, content, message):
    with pytest.raises(UsageError, match=message):
        export(content, total("ada", 1))
