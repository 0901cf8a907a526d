"""What cannot be known is asked, with a command that settles it, and no mark moves unreported."""

import csv
import re
import shlex
import shutil
from pathlib import Path

import pytest

from numgrade.model.errors import UsageError
from tiny_course import (  # noqa: F401
    HALF,
    HALVE,
    PDF,
    RIGHT,
    WRONG,
    course,
    download,
    grade,
    moodle,
    numgrade,
    page,
    regrade,
    results,
    scores,
    warm,
    write_double,
    write_exercise,
)

WHY = '[written.why]\nquestion = "Why?"\npoints = {}\n'
ADA_AND_BO = {"ada_1_9001_double.py": HALF, "bo_2_9002_double.py": RIGHT}


def answer(run, words, **blanks):
    """Runs the command that `run` printed after these words."""
    line = next(line for line in run.stdout.splitlines() if words in line and ": numgrade " in line)
    command = shlex.split(line.partition(": numgrade ")[2])
    return numgrade("", *(str(blanks.get(word, word)) for word in command))


def save(name, rows, **dialect):
    with Path(name).open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return name


def load(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def canvas(*names):
    rows = [[name, number, "A", ""] for number, name in enumerate(names, 1)]
    return save(
        "canvas.csv", [["Student", "ID", "Section", "HW (5)"], ["Points Possible", "", "", 10], *rows]
    )


def groups(**teams):
    rows = [[name, number, team] for number, (name, team) in enumerate(teams.items(), 1)]
    return save("groups.csv", [["name", "canvas_user_id", "group_name"], *rows])


def worksheet(**statuses):
    head = "Identifier,Full name,Status,Grade,Maximum grade,Grade can be changed,Feedback comments"
    rows = [
        [f"Participant {ord(n[0])}", n, status, "", "10.00", "Yes", "- Good"]
        for n, status in statuses.items()
    ]
    return save("worksheet.csv", [head.split(","), *rows])


def export(book, options=""):
    """The run, and the grade in each student's row."""
    Path("filled.csv").unlink(missing_ok=True)
    run = numgrade(f"export out {book} --to filled.csv {options}")
    rows = load("filled.csv") if Path("filled.csv").exists() else []
    return run, [row[3] for row in rows[1:] if row[1]]


def type_in(text):
    with Path("out/decisions.toml").open("a", encoding="utf-8") as file:
        file.write(f"\n[[decision]]\n{text}\n")


def blackboard(**days):
    return {f"HW_{who}_attempt_2026-03-{day:02}-09-30-00_double.py": RIGHT for who, day in days.items()}


@pytest.mark.parametrize(("words", "score"), [("the better", 10), ("graded last", 6), ("scores 6", 6)])
def test_attempts_in_no_known_order_are_asked_about_once(words, score):
    grade("a.zip", moodle(Ada=RIGHT, Bo=RIGHT, Cy=HALF), day=1)
    run = grade("b.zip", moodle(Ada=HALF, Bo=RIGHT + "# Tidied.\n", Cy=RIGHT), day=20)
    assert (run.exit_code, scores()) == (1, {"Ada": None, "Bo": 10, "Cy": None})
    assert "Open questions (1)" in run.stdout
    assert export(worksheet(Ada="", Bo="", Cy=""))[1] == ["", "10.00", ""]
    answer(run, words)
    assert scores()["Ada"] == score


def test_either_of_two_versions_can_be_chosen_or_deleted():
    files = {"ada_1_9001_double.py": HALF, "bo_2_9003_double.py": HALF}
    more = {"ada_1_9002_double_v2.py": RIGHT, "bo_2_9004_double_v2.py": RIGHT}
    answer(grade("a.zip", files | more), "scores 10")
    assert scores() == {"ada": 10, "bo": None}
    assert grade("a.zip", files | {"ada_1_9002_double_v2.py": RIGHT}).exit_code == 0
    assert scores() == {"ada": 10, "bo": 6}


def test_a_package_that_we_lack_is_one_question_for_all_who_need_it():
    needy = "import absent_here\ndef double(x):\n    return absent_here.twice(x)\n"
    run = grade("class", {"ada/double.py": needy, "bo/double.py": needy + "# Mine.\n", "cy/double.py": RIGHT})
    assert scores() == {"ada": None, "bo": None, "cy": 10}
    assert answer(run, "all such work").exit_code == 0
    assert scores() == {"ada": 0, "bo": 0, "cy": 10}
    with pytest.raises(UsageError, match="No open question"):
        numgrade("adjust out --accept 'import nothing'")


def test_uploads_are_kept_so_that_a_module_or_a_new_exercise_needs_no_download():
    shutil.move("course/exercises/halve", "later")
    uses = "from aid import two\ndef double(x):\n    return two * {}\n"
    first = {"ada_1_9001_double.py": uses.format("abs(x)"), "ada_1_9002_aid.py": "two = 2\n"}
    first |= {"bo_2_9004_double.py": uses.format("x"), "bo_2_9005_aid.py": "two = 0\n"}
    grade(
        "a.zip",
        first
        | {
            "ada_1_9003_halve.py": HALVE,
            "bo_2_9004_double.py": uses.format("x"),
            "bo_2_9005_aid.py": "two = 0\n",
        },
    )
    grade("b.zip", {"ada_1_9101_double-1.py": uses.format("x"), "bo_2_9102_aid-1.py": "two = 2\n"})
    assert scores() == {"ada": 10, "bo": 10}
    shutil.move("later", "course/exercises/halve")
    Path("a.zip").unlink()
    answer(regrade("-e halve"), "Count all")
    assert scores("halve") == {"ada": 10, "bo": 0}


def test_a_renamed_part_is_sought_again():
    write_double(more=WHY.format(2).replace("why", "old"))
    grade("class", {"ada/double.py": RIGHT + 'old = "One."\nwhy = "Two."\n'})
    write_double(more=WHY.format(2))
    regrade()
    assert load("out/answers.csv")[1][2:4] == ["why", "Two."]


def test_a_copied_entry_goes_to_neither_student():
    grade("a.zip", ADA_AND_BO)
    numgrade("adjust out ada --score 9 --reason Appeal")
    entry = Path("out/decisions.toml").read_text("utf-8").rpartition("[[decision]]")[2]
    type_in(entry.replace('"ada"', '"bo"').replace("9.0", "0"))
    run = numgrade("adjust out")
    assert scores() == {"ada": None, "bo": None}
    answer(run, "Take the decision back")
    assert scores() == {"ada": 9, "bo": 10}


def test_a_typed_decision_is_about_the_work_that_was_there():
    grade("a.zip", {"ada_1_9001_notes.txt": "Soon.", "bo_2_9002_double.py": RIGHT})
    type_in('student = "ada"\nexercise = "double"\nscore = 0  # Nothing came.')
    assert grade("b.zip", {"ada_1_9101_double.py": RIGHT}).exit_code == 1
    assert scores()["ada"] is None and "# Nothing came." in Path("out/decisions.toml").read_text("utf-8")


@pytest.mark.parametrize(
    "entry",
    [
        'exercise = "double"\ndue = "2026-03-01"',
        'student = "ada"\nlate_penalty = 5',
        'student = "ada"\npart = "why"\nexcused = true',
        'student = "ada"\nextension = "03/04/2026"',
        'zone = "Mars/Olympus"',
    ],
)
def test_an_entry_that_is_not_understood_whole_is_refused(entry):
    grade("a.zip", ADA_AND_BO)
    type_in(entry)
    with pytest.raises(UsageError, match="decisions.toml:2"):
        numgrade("adjust out")


def test_nothing_is_exported_beside_a_decision_or_a_table_that_may_be_about_anyone():
    grade("a.zip", ADA_AND_BO)
    type_in('student = "adda"\nexercise = "double"\nscore = 9')
    run, cells = export(canvas("Ada", "Bo"))
    assert (run.exit_code, cells) == (1, []) and "adda" in run.stdout
    answer(run, "Take the decision back")
    save("out/grades.csv", [["student", "double", "total"], ["ada", 9, 9]])
    assert export("canvas.csv")[1] == []
    Path("out/grades-edited-1.csv").unlink()
    assert export("canvas.csv")[1] == ["6.00", "10.00"]


def test_an_older_decisions_file_is_reported_by_whichever_command_comes_next():
    grade("a.zip", ADA_AND_BO)
    numgrade("adjust out ada --score 9 --reason Appeal")
    Path("out/decisions.toml").write_text("")
    assert (
        "ada, double: from 9 of 10 to 6 of 10 (a decision is gone)" in export(canvas("Ada", "Bo"))[0].stdout
    )


def test_a_decision_on_a_renamed_exercise_is_asked_about():
    grade("class", {"ada/work.py": HALF, "bo/work.py": RIGHT})
    numgrade("adjust out ada --score 9 --reason Appeal")
    Path("course/exercises/double").rename("course/exercises/twice")
    Path("course/reference/double.py").rename("course/reference/twice.py")
    assert answer(regrade("-e twice"), "Count all").exit_code == 1 and not scores()
    assert scores("twice") == {"ada": None, "bo": 10}


@pytest.mark.parametrize(("worth", "words", "score"), [(2, "Scale all", 11.6), (10, "Keep all", 14)])
def test_a_score_out_of_another_maximum_is_asked_about(worth, words, score):
    write_double(more=WHY.format(5))
    grade("class", {"ada/double.py": RIGHT + 'why = "So."\n'})
    numgrade("adjust out ada --part why --score 4")
    write_double(more=WHY.format(worth))
    run = regrade()
    assert scores() == {"ada": None}
    answer(run, words)
    assert scores() == {"ada": score}


def test_a_copy_of_a_term_asks_which_course_is_meant():
    grade("class", {"ada/double.py": RIGHT})
    for name in ("course", "out"):
        shutil.copytree(name, f"copy/{name}")
    with pytest.raises(UsageError, match="Give --course"):
        regrade(out="copy/out")
    shutil.rmtree("course")
    assert regrade(out="copy/out").exit_code == 0


def test_data_behind_a_link_is_part_of_the_exercise():
    download("data", {"two.txt": "2"})
    Path("course/exercises/double/files").mkdir()
    Path("course/exercises/double/files/data").symlink_to(Path("data").resolve())
    grade("class", {"ada/double.py": 'def double(x):\n    return x * int(open("data/two.txt").read())\n'})
    Path("data/two.txt").write_text("3")
    assert "from 10 of 10 to 0 of 10" in regrade().stdout


def test_deadlines_are_in_the_assignments_zone_and_an_extension_shortens_nothing(monkeypatch):
    monkeypatch.setenv("TZ", "America/New_York")
    metadata = "s1:\n  :submitters:\n  - :name: ada\n  :created_at: 2026-03-02 01:30:00.000000000 Z\n"
    grade("a.zip", {"x/submission_metadata.yml": metadata, "x/s1/double.py": RIGHT})
    grade("b.zip", blackboard(bo=4))
    run = numgrade("assignment out --late-penalty 50")
    assert set(scores().values()) == {None}
    assert "America/New_York" in answer(run, "Set one", DATE="2026-03-01").stdout
    monkeypatch.setenv("TZ", "UTC")
    numgrade("adjust out bo --extension 2026-03-03 --reason Ill")
    assert scores() == {"ada": 10, "bo": 5}
    numgrade("assignment out --due 2026-03-05")
    assert scores() == {"ada": 10, "bo": 10}


def test_moodles_worksheet_says_what_is_late_and_what_is_a_draft():
    grade("a.zip", moodle(Ada=RIGHT, Bo=RIGHT, Cy=RIGHT))
    sent = "Submitted for grading - "
    sheet = worksheet(Ada=sent + "Graded", Bo=sent + "1 day 3 hours late", Cy="Draft (not submitted)")
    run, cells = export(sheet)
    assert (run.exit_code, cells) == (1, ["10.00", "10.00", ""])
    assert {row[-1] for row in load("filled.csv")[1:]} == {"- Good"}
    assert numgrade("assignment out --daily-penalty 10").exit_code == 1 and set(scores().values()) == {None}
    run = answer(run, "Store the worksheet")
    assert scores() == {"Ada": 10, "Bo": 8, "Cy": None}
    answer(answer(run, "all drafts"), "as on time")
    assert export(sheet)[1] == ["10.00", "8.00", "10.00"]
    numgrade("adjust out --undo", numgrade("adjust out --list").stdout.splitlines()[-1].split()[0])
    grade("b.zip", moodle(Ada=HALF))
    numgrade("assignment out --attempts last")
    assert scores()["Ada"] is None  # The stored worksheet is older than her work.


def test_a_penalty_goes_to_canvas_only_once_canvas_is_known_to_deduct_none():
    grade("a.zip", {"ada_LATE_1_9001_double.py": RIGHT, "bo_2_9002_double.py": RIGHT})
    numgrade("assignment out --late-penalty 10")
    run, cells = export(canvas("Ada", "Bo"))
    assert (run.exit_code, cells) == (1, ["", "10.00"])
    answer(run, "If not")
    assert export("canvas.csv")[1] == ["9.00", "10.00"]


def test_nobody_gets_a_zero_for_absence_while_a_group_may_be_theirs():
    grade("a.zip", {"teama_1_9001_double.py": RIGHT})
    numgrade(f"assignment out --roster {canvas('Ada', 'Bo', 'Cy')} --zero-absent")
    assert export("canvas.csv")[1] == ["10.00", "", ""]
    numgrade(f"assignment out --roster canvas.csv --roster {groups(Ada='Team A', Bo='Team A')}")
    assert scores() == {"Ada": 10, "Bo": 10, "Cy": 0}


@pytest.mark.parametrize("uploader", [1, 2])
def test_a_members_own_work_stays_apart_from_the_groups(uploader):
    grade("a.zip", {"ada_1_9001_double.py": HALF, "ada_1_9002_halve.py": HALVE + "PRIVATE\n"})
    grade("b.zip", {f"teama_{uploader}_9101_double.py": RIGHT})
    run = numgrade(f"assignment out -e double -e halve --roster {groups(Ada='Team A', Bo='Team A')}")
    assert (scores(), scores("halve")) == ({"ada": None, "Bo": 10}, {"ada": 10, "Bo": 0})
    answer(run, "scores 10")
    assert "Packed 0" in export(canvas("Ada", "Bo"), "--feedback f.zip")[0].stdout


def test_a_moodle_group_is_not_the_student_with_its_number_and_gets_no_strangers_page():
    grade("a.zip", {"Red_65_assignsubmission_file/double.py": WRONG, **moodle(Bo=RIGHT)})
    grade("b.zip", moodle(Ada=RIGHT))
    assert scores() == {"Ada": 10, "Bo": 10, "Red": 0}
    head = ["Identifier", "Full name", "Group", "Grade", "Maximum grade", "Grade can be changed"]
    rows = [["Participant 65", "Ada", "", "", 10, "Yes"], ["Participant 67", "Cy", "Red", "", 10, "Yes"]]
    assert "Packed 0" in export(save("w.csv", [head, *rows]), "--feedback f.zip")[0].stdout


@pytest.mark.parametrize("roster", [False, True])
def test_work_by_mail_joins_the_students_other_work(roster):
    grade("a.zip", {"lovelaceada_1_9001_double.py": HALF, "libo_2_9002_double.py": HALF})
    if roster:
        numgrade(f"assignment out --roster {canvas('Lovelace, Ada', 'Li, Bo')}")
    grade("mail", {"Ada Lovelace/double.py": RIGHT, "Bobby/double.py": RIGHT})
    assert scores() == {"lovelaceada": None, "libo": 6, "Bobby": 10}
    numgrade("adjust out Bobby --same-as libo")
    numgrade("assignment out --attempts last")
    assert scores() == {"lovelaceada": 10, "libo": 10}


@pytest.mark.parametrize(
    "table",
    [
        "Marks, week 3, final\n\nstudent,score,reason\nada,７.５,x\n",
        "sep=;\nStudent;Score;Reason\nada;7,5;x\n",
        "student;score;reason\nada;7,5;a, b, c, d, e, f, g, h\n",
        "student\tscore\treason\tnotes\nada\t7.5\tx\t\n",
    ],
)
def test_ordinary_tables_are_understood(table):
    grade("a.zip", ADA_AND_BO)
    Path("t.csv").write_text(table, encoding="utf-8")
    numgrade("adjust out --from t.csv")
    assert scores()["ada"] == 7.5


def test_a_table_that_is_not_understood_whole_is_refused():
    grade("a.zip", ADA_AND_BO)
    for table, cause in {
        "student,score,reason\nada,7,5,x": "under no column",
        "student,exercises,excused,reason\nada,halve,yes,x": '"exercises" is none of',
        "student,score,score,reason\nada,7,8,x": "two columns",
        "student,excused,reason\nada,perhaps,x": "yes or no",
        "student,score,reason\nada,7/10,x": "not a number",
        "student,score,out_of,reason\nada,7,20,x": "now worth 10",
        "student,extension,reason\nada,03/04/2026,x": "more than one date",
        "student,score,reason\nada,7,x\n1,8,x": "otherwise",
    }.items():
        Path("t.csv").write_text(table, encoding="utf-8")
        with pytest.raises(UsageError, match=re.escape(cause)):
            numgrade("adjust out --from t.csv")
    assert not Path("out/decisions.toml").exists()


def test_a_stale_copy_of_the_answers_undoes_nothing():
    write_double(more=WHY.format(2))
    grade("class", {f"{who}/double.py": f'{RIGHT}why = "{who}"\n' for who in ("ada", "bo")})
    numgrade("adjust out ada --part why --score 0.5 --reason '+1 shape; -0.5 bias'")
    head, ada, bo = load("out/answers.csv")
    numgrade("adjust out ada --part why --score 2")
    for score in (1, 1.5):  # A marker may correct their own copy.
        numgrade("adjust out --from", save("mine.csv", [head, ada, [*bo[:5], score, *bo[6:]]]))
    assert scores() == {"ada": 12, "bo": 11.5}
    with pytest.raises(UsageError, match="ada has been given 2 since"):
        numgrade("adjust out --from", save("mine.csv", [head, [*ada[:5], 1, *ada[6:]]]))
    numgrade("adjust out --from", save("mine.csv", [head[:7], ada[:7]]))
    assert results()[0]["written"][0]["comment"] == "+1 shape; -0.5 bias"


def test_a_groups_answer_is_marked_although_a_member_is_excused():
    write_double(more=WHY.format(2))
    grade("a.zip", {"teama_1_9001_double.py": RIGHT + 'why = "Ours."\n'})
    numgrade(f"assignment out --roster {groups(Ada='Team A', Bo='Team A')}")
    numgrade("adjust out Ada --excuse --reason Ill")
    head, row = load("out/answers.csv")
    numgrade("adjust out --from", save("t.csv", [head, [*row[:5], 2, *row[6:]]]))
    numgrade("adjust out 'Team A' --score 11 --reason Talked")
    assert [(r["status"], r["score"]) for r in results()] == [("excused", None), ("graded", 11)]


def test_mail_in_a_name_that_two_students_have_goes_to_neither():
    grade("a.zip", {"liwei_1_9001_double.py": HALF, "bo_3_9002_double.py": RIGHT})
    grade("mail", {"Li Wei/double.py": HALF, "Bo/double.py": RIGHT})
    run, cells = export(canvas("Li, Wei", "Li, Wei", "Bo"))
    assert cells == ["", "", "10.00"]
    run = answer(run, "Store the roster")
    assert answer(run, "the work of Li, Wei").exit_code == 0
    assert export("canvas.csv")[1] == ["6.00", "6.00", "10.00"]


def test_an_untouched_stub_in_a_later_attempt_takes_nothing_away():
    grade("a.zip", ADA_AND_BO)
    grade(
        "b.zip",
        {
            "ada_1_9101_double.py": "def double(x):\n    raise NotImplementedError\n",
            "bo_2_9102_double.py": WRONG,
        },
    )
    assert scores() == {"ada": 6, "bo": 0}
