"""A term's downloads, regrades and decisions, on a tiny course."""

import csv
import json
import shutil
import stat
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from numgrade.course.handout import write_handout
from numgrade.course.model import load_course
from numgrade.model.errors import UsageError
from tiny_course import (  # noqa: F401
    HALF,
    HALVE,
    PDF,
    RIGHT,
    WRONG,
    book,
    contents,
    course,
    download,
    grade,
    killed_at,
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


def test_namesakes_stay_apart_and_a_decision_stays_with_its_person():
    grade("a.zip", {"liwei_101_9001_double.py": HALF})
    numgrade("adjust out liwei --score 7 --reason Checked")
    grade("b.zip", {"liwei_21_9101_double.py": RIGHT})
    assert scores() == {"liwei (21)": 10, "liwei (101)": 7}
    assert len(list(Path("out/feedback").iterdir())) == 2
    with pytest.raises(UsageError, match=r"Say which: liwei \(101\), liwei \(21\)"):
        numgrade("adjust out liwei --score 1 --reason x")


def test_a_student_who_changes_their_name_stays_one():
    grade("b.zip", {"king_1_9500_double.py": HALF})
    grade("a.zip", {"byron_1_9001_double.py": RIGHT})
    assert scores() == {"king": 6}


def test_a_folder_counts_as_it_is_now_but_loses_no_work():
    for text, score in (RIGHT, 10), (HALF, 6), (RIGHT, 10):
        grade("class", {"ada/double.py": text, "bo/double.py": RIGHT})
        assert scores()["ada"] == score
    grade("class", {"ada/notes.txt": "hello", "cy/double.py": HALF})
    assert scores() == {"ada": 10, "bo": 10, "cy": 6}


def test_unreadable_work_goes_when_it_is_mended_but_not_when_another_download_replaces_it():
    ada = {"ada/double.py": RIGHT, "bo/double.py": RIGHT}
    grade("class", ada | {"cy_hw.rar": "Rar!", "di.rar": "Rar!", "ed.rar": "Rar!"})
    numgrade("adjust out ed --score 5 --reason Paper")
    run = grade("class", ada | {"cy/double.py": HALF, "di.rar": "Rar!"})
    assert scores() == {"ada": 10, "bo": 10, "cy": 6, "di": None, "ed": 5}
    assert "cy_hw, double: from no score to not listed" in run.stdout
    grade("class", {"flo/double.py": RIGHT, "gus/double.py": RIGHT})
    assert scores()["di"] is None


def test_a_stray_exercise_is_asked_about_and_kept_off_the_others_pages():
    grade("class", {f"s{i}/double.py": RIGHT for i in range(3)} | {"s0/halve.py": HALVE})
    assert "halve" not in page("feedback/s1.html")
    with pytest.raises(UsageError, match="includes halve"):
        book().counted()
    numgrade("assignment out -e double")
    grade("class")
    assert book().counted() == ["double"] and not scores("halve")


@pytest.mark.parametrize("order", [1, -1])
def test_an_early_students_stray_exercise_is_asked_about_too(order):
    early, rest = (
        {"ada/double.py": RIGHT, "ada/halve.py": HALVE},
        {"bo/double.py": RIGHT, "cy/double.py": HALF},
    )
    for name, files in [("early", early | {"di/notes.txt": ""}), ("rest", rest)][::order]:
        grade(name, files)
    assert book().uncertain == ["halve"]


def test_next_week_is_refused_or_not_added_up():
    grade("w1", {"ada/double.py": RIGHT, "bo/double.py": RIGHT})
    with pytest.raises(UsageError, match="--out of its own"):
        grade("w2", {"ada/halve.py": HALVE, "bo/halve.py": HALVE})
    grade("w2", options="-e halve")
    assert book().uncertain == ["halve"]
    grade("w2", options="-e halve -e double")
    assert book().counted() == ["double", "halve"]


def test_a_half_written_exercise_does_not_stop_another():
    Path("course/exercises/empty").mkdir()
    Path("course/exercises/halve/stub.py.j2").write_text("def halve(:")
    write_exercise("triple", "", '[written.why]\nquestion = "Why?"\npoints = 2\n')
    Path("course/exercises/triple/statement.en.md").unlink()
    files = {
        "ada/double.py": RIGHT,
        "ada/triple.py": "def triple(x):\n    return 3 * x\n",
        "bo/double.py": HALF,
    }
    grade("class", files, "-e double")
    regrade()
    assert scores() == {"ada": 10, "bo": 6}


def test_work_that_was_not_looked_for_is_no_zero():
    both = {"double.py": RIGHT, "halve.py": HALVE}
    grade("a.zip", {f"{who}/{file}": text for who in ("ada", "bo") for file, text in both.items()})
    Path("course/exercises/halve/stub.py.j2").write_text("def halve(:")
    grade(
        "b.zip", {f"{who}/{file}": text for who in ("cy", "di") for file, text in both.items()}, "-e double"
    )
    assert scores("halve") == {"ada": 10, "bo": 10, "cy": None, "di": None}
    write_exercise("halve", HALVE, value=(10, 3.0))
    grade("b.zip")
    assert scores("halve") == {"ada": 10, "bo": 10, "cy": 10, "di": 10}


def test_an_archive_that_was_mended_leaves_no_ghost():
    grade("a.zip", {"ada/double.py": RIGHT, "cy_hw.rar": "Rar!"})
    assert grade("a.zip", {"ada/double.py": RIGHT, "cy/double.py": HALF}).exit_code == 0
    assert scores() == {"ada": 10, "cy": 6}


def test_a_regrade_needs_no_download_can_be_previewed_and_says_why():
    grade("class", {"ada/double.py": RIGHT, "bo/double.py": HALF})
    shutil.rmtree("class")
    write_double(negative=9)
    told = 'ada, double: from 10 of 10 to 15 of 15 ("negative" earns 9, not 4;'
    assert told in regrade("--preview").stdout
    assert scores() == {"ada": 10, "bo": 6} and book().students[0].total() == 10
    assert told in regrade().stdout
    assert scores() == {"ada": 15, "bo": 6}
    assert "10 of 10,15 of 15" in Path("out/changes.csv").read_text(encoding="utf-8")


def test_a_decision_survives_a_regrade_and_newer_work_reopens_it():
    assert grade("a.zip", {"ada_1_9001_double.py": RIGHT, "bo_2_9002_double.pdf": PDF}).exit_code == 1
    card = BeautifulSoup(Path("out/index.html").read_bytes(), "html.parser").select_one("#attention .card")
    assert "a.zip: bo_2_9002_double.pdf" in card.select_one(".where").text
    numgrade(card.select(".command")[-1].text.removeprefix("numgrade").replace(" N ", " 8 "))
    assert regrade("--seed 5").exit_code == 0
    assert scores()["bo"] == 8 and "gave this 8 points. TEXT" in page("feedback/bo.html")
    assert grade("old.zip", {"bo_2_8000_double.py": WRONG}).exit_code == 0
    assert grade("b.zip", {"bo_2_9500_double.pdf": PDF + "new"}).exit_code == 1
    assert scores()["bo"] is None
    numgrade("adjust out bo --score 9 --reason Again")
    grade("c.zip", {"bo_2_9600_double.py": HALF})
    codes = [line.split()[0] for line in numgrade("adjust out --list").stdout.splitlines()[1:]]
    numgrade(f"adjust out --undo {codes[0]} --undo {codes[1]}")
    assert scores()["bo"] == 6


def test_a_command_on_a_card_holds_any_name_as_one_word():
    grade("class", {"ada/double.py": RIGHT, "-x; rm 'y'/double.pdf": PDF})
    command = BeautifulSoup(Path("out/index.html").read_bytes(), "html.parser").select_one(".command").text
    numgrade(command.removeprefix("numgrade").replace(" N ", " 3 "))
    assert scores()["-x; rm 'y'"] == 3


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("ed --score 1 --reason x", "No student is called ed"),
        ("ada --score 11 --reason x", "between 0 and 10"),
        ("ada --score nan --reason x", "nan is not a number"),
        ("ada --score 1", "Give a reason"),
        ("ada --score 1 --excuse --reason x", "Give one of"),
        ("ada -e halve --score 1 --reason x", "no grades for halve"),
        ("ada --part why --score 1", "no written part"),
        ("ada --extension tomorrow --reason x", "tomorrow is no date"),
        ("--undo abc", "No decision is called abc"),
    ],
)
def test_a_mistaken_decision_is_refused(words, cause):
    grade("class", {"ada/double.py": RIGHT, "bo/double.py": RIGHT})
    with pytest.raises(UsageError, match=cause):
        numgrade(f"adjust out {words}")
    assert not Path("out/decisions.toml").exists()


def test_decisions_come_from_a_table_whole_or_not_at_all_and_from_an_edited_file():
    grade(
        "class",
        {
            f"{name}/{file}": text
            for name in ("ada", "bo", "cy")
            for file, text in (("double.py", HALF), ("halve.py", HALVE))
        },
    )
    table = "Student;exercise;score;excused;reason\r\nada;double;7,5;;Près\r\nbo;halve;;yes;Ill\r\n"
    Path("t.csv").write_text(table + "ed;double;1;;x\r\n", encoding="utf-8-sig")
    with pytest.raises(UsageError, match="row 4: No student"):
        numgrade("adjust out --from t.csv")
    Path("t.csv").write_text(table, encoding="utf-8-sig")
    for _ in range(2):
        numgrade("adjust out --from t.csv")
    assert len(book().decisions) == 2
    assert [(s.total(), s.maximum()) for s in book().students] == [(17.5, 20), (6, 10), (16, 20)]

    file = Path("out/decisions.toml")
    entry = '# Mine.\n[[decision]]\nstudent = "Cy"\nexercise = "double"\nscore = 1\ndate = 2026-03-01\n'
    file.write_text(file.read_text(encoding="utf-8") + entry, encoding="utf-8-sig")
    grade("class")
    assert scores()["cy"] == 1 and entry in file.read_text(encoding="utf-8")
    file.write_text(entry.replace("score", "scroe"))
    with pytest.raises(UsageError, match="decisions.toml:2: .*scroe"):
        regrade()


def test_lateness_is_shown_and_costs_only_what_a_person_says():
    times = {"ada": "01-23-59", "bo": "02-00-01", "cy": "03-12-00", "di": "03-12-00"}
    grade("a.zip", {f"HW_{who}_attempt_2026-03-{time}-00_double.py": RIGHT for who, time in times.items()})
    grade("b.zip", {"ed_LATE_5_9001_double.py": RIGHT})
    numgrade("assignment out --due 2026-03-01")
    assert [(r["late"], r["score"]) for r in results()] == [(False, 10), *[(True, 10)] * 4]
    numgrade("assignment out --late-penalty 10 --daily-penalty 5")
    assert scores()["ed"] is None
    numgrade("adjust out ed --days-late 1 --reason Canvas")
    numgrade("adjust out di --extension 2026-03-04 --reason Ill")
    numgrade("adjust out cy --score 9 --reason Checked")
    grade("c.zip", {"HW_ada_attempt_2026-03-09-09-00-00_double.py": RIGHT})
    assert scores() == {"ada": 10, "bo": 8.5, "cy": 7, "di": 10, "ed": 8.5}
    assert "Points lost for that: 1.5" in page("feedback/bo.html")


def write_roster():
    head = "Identifier,Full name,Email address,Status,Group,Grade,Maximum grade,Grade can be changed\n"
    rows = [(5, "Ada", "Red"), (6, "Bo", "Red"), (7, "Cy", "Blue")]
    Path("r.csv").write_text(
        head + "".join(f"Participant {n},{x},{n}@example.org,-,{g},,10.00,Yes\n" for n, x, g in rows)
    )


def test_a_groups_written_answer_is_marked_once():
    write_double(more='[written.why]\nquestion = "Why?"\npoints = 2\n')
    grade("a.zip", {"Red_7_assignsubmission_file/double.py": HALF + 'why = "So."\n'})
    write_roster()
    numgrade("assignment out --roster r.csv")
    table = Path("out/answers.csv")
    assert len(table.read_bytes().splitlines()) == 2
    table.write_bytes(table.read_bytes().replace(b"So.,2,", b"So.,2,1"))
    numgrade("adjust out --from out/answers.csv")
    assert scores() == {"Ada": 7, "Bo": 7, "Cy": None}


def test_a_roster_lists_the_absent_and_gives_each_member_the_groups_mark():
    grade("a.zip", {"Red_7_assignsubmission_file/double.py": HALF})
    write_roster()
    assert "in no download (1):\n  Cy" in numgrade("assignment out --roster r.csv").stdout
    assert scores() == {"Ada": 6, "Bo": 6, "Cy": None}
    numgrade("adjust out Red --score 8 --reason Team")
    numgrade("adjust out Bo --score 2 --reason Alone")
    numgrade("assignment out --zero-absent")
    assert scores() == {"Ada": 8, "Bo": 2, "Cy": 0}


def test_written_answers_go_out_and_come_back_in_one_table():
    write_double(more='[written.why]\nquestion = "Why?"\npoints = 2\n')
    files = {
        "ada/double.py": HALF + 'why = "=<b>So."\n',
        "bo/double.py": RIGHT,
        "cy/double.py": RIGHT + 'why = "No."\n',
    }
    assert grade("class", files).exit_code == 1
    assert scores() == {"ada": None, "bo": 10, "cy": None}
    assert "ada ? / 2 =<b>So." in page("answers.html") and "negative" in page("feedback/ada.html")
    with Path("out/answers.csv").open(encoding="utf-8-sig", newline="") as file:
        head, ada, cy = csv.reader(file)
    assert ada[3] == "'=<b>So."
    ada[5:7], cy[5] = ["1.5", "Mostly"], "2"
    grade("class", files | {"cy/double.py": RIGHT + 'why = "Yes."\n'})
    with Path("out/answers.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([head, ada, cy])
    numgrade("adjust out --from out/answers.csv")
    assert scores() == {"ada": 7.5, "bo": 10, "cy": None}
    grade("class", files | {"ada/double.py": RIGHT + 'why = "=<b>So."\n'})
    assert scores() == {"ada": 11.5, "bo": 10, "cy": 12}
    assert "Mostly" in page("feedback/ada.html") and not list(Path("out").glob("*edited*"))


def test_an_edited_table_is_kept_and_an_untouched_one_is_not():
    grade("class", {"ada/double.py": RIGHT, "bo/double.py": HALF})
    numgrade("adjust out bo --score 7 --reason x")
    edited = Path("out/grades.csv").read_bytes().replace(b"bo,7", b"bo,8.25")
    Path("out/grades.csv").write_bytes(edited)
    assert "grades-edited-1.csv" in grade("class").stdout
    assert [file.read_bytes() for file in Path("out").glob("*edited*")] == [edited]


def test_a_folder_is_private_and_keeps_a_seed_of_its_own():
    def seed(out, options=""):
        grade("class", {"ada/double.py": RIGHT, "bo/double.py": HALF}, options, out)
        return json.loads(Path(out, "results.json").read_bytes())["seed"]

    assert seed("one") == seed("one") != seed("two") > 10**9
    assert [seed("one", "--seed 0"), seed("one")] == [0, 0]
    Path("course/course.toml").write_text("seed = 77")
    assert [seed("one"), seed("one", "--seed 5"), seed("one")] == [77, 5, 5]
    assert stat.S_IMODE(Path("one").stat().st_mode) == 0o700


def test_a_full_disk_under_a_students_code_is_no_score():
    full = "import os\ndef double(x):\n    raise OSError(28, os.strerror(28))\n"
    assert grade("class", {"ada/double.py": full, "bo/double.py": RIGHT}).exit_code == 1
    assert scores() == {"ada": None, "bo": 10}
    assert "1 work graded" in regrade().stdout


def test_a_regrade_counts_what_its_preview_graded():
    grade("class", {"ada/double.py": RIGHT, "bo/double.py": HALF})
    write_double(negative=9)
    regrade("--preview")
    assert "2 works graded, 0 unchanged" in regrade().stdout
    assert "0 works graded, 2 unchanged" in regrade().stdout


def test_canvas_s_test_student_is_not_absent_and_a_zero_says_why():
    grade("a.zip", {"ada_1_11_double.py": RIGHT})
    Path("r.csv").write_text('Student,ID,HW (5)\nPoints Possible,,10\nAda,1,\nBo,2,\n"Student, Test",9,\n')
    numgrade("assignment out --roster r.csv")
    assert "(those in no download get a zero)" in numgrade("assignment out --zero-absent").stdout
    assert sorted(scores().values()) == [0, 10]


def test_checked_scores_show_before_marking_and_a_comment_outlives_an_override():
    write_double(more='[written.why]\nquestion = "Why?"\npoints = 2\n')
    grade("class", {"ada/double.py": RIGHT + 'why = "So."\n', "bo/double.py": WRONG})
    report = page("index.html")
    assert "needs attention: 0" in report and "Mean: 50%" in report and "10 + written, to mark" in report
    table = Path("out/answers.csv")
    table.write_bytes(table.read_bytes().replace(b"So.,2,,", b"So.,2,1,Thin"))
    numgrade("adjust out --from out/answers.csv")
    numgrade("adjust out ada --score 9 --reason Talked")
    assert "Why? 1 / 2 Your answer So. Your marker Thin" in page("feedback/ada.html") and scores()["ada"] == 9


@pytest.mark.parametrize(
    "typed",
    [
        '"One\nlast."',
        '"One\nk = 3\n\nit\'s last."',
        '"One"\n"last."',
        '"One"\nwhy += "last."',
        '"""One\nlast.',
    ],
)
def test_the_marker_sees_every_line_of_an_answer(typed):
    write_double(more='[written.why]\nquestion = "Why?"\npoints = 2\n')
    grade("class", {"ada/double.py": f"{RIGHT}why = {typed}\nprint(77)\n"})
    table = Path("out/answers.csv").read_text(encoding="utf-8")
    assert "One" in table and "last." in table and "print" not in table


def test_only_an_edited_copy_of_a_supplied_file_is_mentioned():
    download("course/exercises/double/files", {"two.txt": "2\n", "aid.py": "K = 2\n"})
    code = 'import aid\nopen("two.txt").close()\n' + WRONG
    copies = {"ada/two.txt": "3\n", "bo/two.txt": "2\r\n", "cy/aid.py": "K = 3\n"}
    grade("class", copies | {f"{name}/double.py": code for name in ("ada", "bo", "cy")})
    assert "Your copy of two.txt" in page("feedback/ada.html") and "Your copy of aid.py" in page(
        "feedback/cy.html"
    )
    assert "Your copy" not in page("feedback/bo.html")


def test_variables_that_only_main_sets_are_found_and_pass_the_self_check():
    write_exercise("sum_up", "total = 3\n")
    folder = Path("course/exercises/sum_up")
    (folder / "stub.py.j2").write_text("total = ...\n")
    check = 'from numgrade.checks import points\n@points(1)\ndef test_it(submission):\n    "It"\n'
    check += "    assert submission.total > 0\n"
    (folder / "hidden_checks.py").write_text(check)
    (folder / "public_checks.py").write_text(check)
    script = 'def main():\n    global total\n    total = 3\nif __name__ == "__main__":\n    main()\n'
    grade("class", {"ada/sum_up.py": script})
    assert scores("sum_up") == {"ada": 1}
    write_handout(load_course(Path("course")).exercises(["sum_up"]), Path("handout"), "en", "py")
    Path("handout/sum_up/sum_up.py").write_text(script)
    done = subprocess.run(
        [sys.executable, "-m", "pytest"], cwd="handout/sum_up", capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(("possible", "tries"), [(True, [True]), (False, [True, False])])
def test_the_demo_runs_unconfined_only_where_it_cannot_confine(monkeypatch, possible, tries):
    tried = []

    def refuse(job, progress):
        tried.append(job.confined)
        raise UsageError("Refused.")

    monkeypatch.setattr("numgrade.workflow.grade.grade_class", refuse)
    monkeypatch.setattr("numgrade.sandbox.selftest.can_confine", lambda: possible)
    with suppress(UsageError):
        numgrade("demo")
    assert tried == tries
