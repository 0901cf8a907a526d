"""A term's downloads, regrades and decisions, on a tiny course."""

import csv
import itertools
import json
import random
import shlex
import shutil
import stat
import subprocess
import sys
import zipfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from typer.testing import CliRunner

from numgrade.cli import app
from numgrade.course.handout import write_handout
from numgrade.course.model import load_course
from numgrade.grading import fingerprints, scheduler, worker
from numgrade.marks.book import read_marks
from numgrade.model.errors import UsageError
from numgrade.sandbox.selftest import can_confine

RIGHT = "def double(x):\n    return 2 * x\n"
HALF = "def double(x):\n    return 2 * abs(x)\n"
WRONG = "def double(x):\n    return 0\n"
HALVE = "def halve(x):\n    return x / 2\n"
PDF = "%PDF-1.4"
CHECK = '''
@points({points})
def test_{name}(submission, reference):
    """{name}"""
    probes.assert_matches(submission.{function}, reference.{function}, dict(x={x}))
'''
STORED = Path(__file__).parent / "stored/format-1"


def write_exercise(name, source, more="", **checks):
    folder = Path("course/exercises", name)
    folder.mkdir(parents=True, exist_ok=True)
    Path("course/reference").mkdir(exist_ok=True)
    Path(f"course/reference/{name}.py").write_text(source)
    (folder / "exercise.toml").write_text(f'title = "{name}"\n{more}')
    (folder / "stub.py.j2").write_text(f"def {name}(x):\n    raise NotImplementedError\n")
    written = [CHECK.format(name=key, function=name, points=p, x=x) for key, (p, x) in checks.items()]
    head = "from numgrade import probes\nfrom numgrade.checks import points\n"
    (folder / "public_checks.py").touch()
    (folder / "statement.en.md").write_text(f"# {name}\n")
    (folder / "hidden_checks.py").write_text(head + "".join(written))


def write_double(negative=4, more=""):
    write_exercise("double", RIGHT, more, positive=(6, 3.0), negative=(negative, -3.0))


@pytest.fixture(scope="module")
def warm():
    """One real sandbox, and one plan for each state of an exercise, where every run would make its own."""
    bench = worker.Worker(worker.WorkerSettings(can_confine(), ()))
    yield bench, {}
    bench.clear()


@pytest.fixture(autouse=True)
def course(tmp_path, monkeypatch, warm):
    bench, plans = warm
    make_plan = scheduler.make_plan

    def plan(exercise, seed, **options):
        if (key := (fingerprints.of_exercise(exercise), seed)) not in plans:
            plans[key] = make_plan(exercise, seed)
        return plans[key]

    monkeypatch.setattr(worker, "current", lambda settings: bench)
    monkeypatch.setattr(scheduler, "make_plan", plan)
    monkeypatch.chdir(tmp_path)
    write_double()
    write_exercise("halve", HALVE, value=(10, 3.0))


def numgrade(line, *words):
    return CliRunner().invoke(app, [*shlex.split(line), *words], catch_exceptions=False)


def download(name, files, day=1):
    if name.endswith(".zip"):
        with zipfile.ZipFile(name, "w") as archive:
            for path, text in files.items():
                archive.writestr(zipfile.ZipInfo(path, (2026, 3, day, 9, 0, 0)), text)
        return
    shutil.rmtree(name, ignore_errors=True)
    for path, text in files.items():
        Path(name, path).parent.mkdir(parents=True, exist_ok=True)
        Path(name, path).write_text(text, encoding="utf-8")


def grade(name, files=None, options="", out="out", day=1):
    if files:
        download(name, files, day)
    return numgrade(f"grade {name} --out {out} --course course --jobs 1 {options}")


def regrade(options="", out="out"):
    return numgrade(f"regrade {out} --jobs 1 {options}")


def results(out="out"):
    return json.loads(Path(out, "results.json").read_bytes())["results"]


def scores(exercise="double", out="out"):
    return {r["student"]: r["score"] for r in results(out) if r["exercise"] == exercise}


def page(name):
    return " ".join(BeautifulSoup(Path("out", name).read_bytes(), "html.parser").main.text.split())


def contents(folder):
    return {file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()}


def moodle(**files):
    return {f"{name}_{ord(name[0])}_assignsubmission_file/double.py": text for name, text in files.items()}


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


@pytest.mark.parametrize("order", [1, -1])
def test_archives_that_say_nothing_are_ordered_by_their_dates(order):
    for name, text, day in [("a.zip", RIGHT, 1), ("b.zip", HALF, 3)][::order]:
        grade(name, moodle(Ada=text), day=day)
    assert scores() == {"Ada": 6}


@pytest.mark.parametrize("order", [1, -1])
def test_where_nothing_tells_the_order_the_better_counts_until_a_person_chooses(order):
    for name, text in [("a.zip", RIGHT), ("b.zip", HALF)][::order]:
        run = grade(name, moodle(Ada=text))
    assert scores() == {"Ada": 10} and "Please check (1)" in run.stdout
    line = next(line for line in numgrade("adjust out Ada --list").stdout.splitlines() if "b.zip" in line)
    run = numgrade(f"adjust out Ada --attempt {line.split()[0]} --reason Later")
    assert scores() == {"Ada": 6} and "Please check" not in run.stdout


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
        read_marks(Path("out")).counted()
    numgrade("assignment out -e double")
    grade("class")
    assert read_marks(Path("out")).counted() == ["double"] and not scores("halve")


@pytest.mark.parametrize("order", [1, -1])
def test_an_early_students_stray_exercise_is_asked_about_too(order):
    early, rest = (
        {"ada/double.py": RIGHT, "ada/halve.py": HALVE},
        {"bo/double.py": RIGHT, "cy/double.py": HALF},
    )
    for name, files in [("early", early | {"di/notes.txt": ""}), ("rest", rest)][::order]:
        grade(name, files)
    assert read_marks(Path("out")).uncertain == ["halve"]


def test_next_week_is_refused_or_not_added_up():
    grade("w1", {"ada/double.py": RIGHT, "bo/double.py": RIGHT})
    with pytest.raises(UsageError, match="--out of its own"):
        grade("w2", {"ada/halve.py": HALVE, "bo/halve.py": HALVE})
    grade("w2", options="-e halve")
    assert read_marks(Path("out")).uncertain == ["halve"]
    grade("w2", options="-e halve -e double")
    assert read_marks(Path("out")).counted() == ["double", "halve"]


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
    assert scores() == {"ada": 10, "bo": 6} and read_marks(Path("out")).students[0].total() == 10
    assert told in regrade().stdout
    assert scores() == {"ada": 15, "bo": 6}
    assert "10 of 10,15 of 15" in Path("out/changes.csv").read_text(encoding="utf-8")


def test_a_decision_survives_a_regrade_and_newer_work_reopens_it():
    assert grade("a.zip", {"ada_1_9001_double.py": RIGHT, "bo_2_9002_double.pdf": PDF}).exit_code == 1
    card = BeautifulSoup(Path("out/index.html").read_bytes(), "html.parser").select_one("#attention .card")
    assert "a.zip: bo_2_9002_double.pdf" in card.select_one(".where").text
    numgrade(card.select_one(".command").text.removeprefix("numgrade").replace(" N ", " 8 "))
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
        ("ada --score nan --reason x", "between 0 and 10"),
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
    book = read_marks(Path("out"))
    assert len(book.decisions) == 2
    assert [(s.total(), s.maximum()) for s in book.students] == [(17.5, 20), (6, 10), (16, 20)]

    file = Path("out/decisions.toml")
    entry = '# Mine.\n[[decision]]\nstudent = "Cy"\nexercise = "double"\nscore = 1\ndate = 2026-03-01\n'
    file.write_text(file.read_text(encoding="utf-8") + entry, encoding="utf-8-sig")
    edited = file.read_bytes()
    grade("class")
    assert scores()["cy"] == 1 and file.read_bytes() == edited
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


@pytest.mark.parametrize(
    "command", ["grade class --out out", "regrade out", "adjust out ada --excuse --reason x"]
)
def test_a_newer_format_is_refused_untouched(command):
    download("class", {"ada/double.py": RIGHT, "bo/double.py": RIGHT})
    download("out", {".numgrade/run.json": '{"format": 3, "version": "9", "seed": []}', ".x.draft": ""})
    before = contents("out")
    with pytest.raises(UsageError, match="newer numgrade"):
        numgrade(command)
    assert contents("out") == before


class Killed(BaseException):
    pass


@contextmanager
def killed_at(step):
    """Stops a command before its `step`-th change to a file. Gives a list that says whether it came so far."""
    steps, killed = itertools.count(), []

    def guarded(change):
        def run(*args, **options):
            if next(steps) >= step:
                killed.append(True)
                raise Killed
            return change(*args, **options)

        return run

    with pytest.MonkeyPatch.context() as patch, suppress(Killed):
        for name in ("replace", "rename", "unlink"):
            patch.setattr(Path, name, guarded(getattr(Path, name)))
        yield killed


def test_format_1_opens_whole_wherever_its_migration_is_killed():
    table = (STORED / "grades.csv").read_bytes().splitlines()
    for step in (0, 7, 30, 35, 36, 37, 38, 39, 46, 1000):
        shutil.copytree(STORED, out := f"out{step}")
        with killed_at(step):
            numgrade(f"adjust {out}")
        assert [student.total() for student in read_marks(Path(out)).students] == [
            40,
            0,
            None,
            26.5,
            26.5,
            31,
        ]
        numgrade(f"adjust {out}")
        assert Path(out, "grades.csv").read_bytes().splitlines() == table
    stored = [json.loads(file.read_bytes()) for file in STORED.glob(".numgrade/students/*/*")]
    assert {(r["student"], r["exercise"]): [f["code"] for f in r["findings"]] for r in results(out)} == {
        (r["student"], r["exercise"]): [f["code"] for f in r["grade"]["findings"]] for r in stored
    }
    assert "<svg" in Path(out, "feedback/leaky.html").read_text(encoding="utf-8")
    assert not [*Path(out).glob("*edited*"), *Path(out).glob(".numgrade/students")]


def test_a_grade_of_format_1_stands_with_its_id_until_the_work_comes_again():
    record = json.loads((STORED / ".numgrade/students/normal_equations/ridge_qr.json").read_bytes())
    record |= {"exercise": "double", "file": "double.py"}
    record["grade"]["score"] = 6
    download(
        "out",
        {
            f".numgrade/students/s{n}/double.json": json.dumps(
                record | {"student": f"li ({n})", "lms_id": str(n)}
            )
            for n in (1, 2, 3)
        },
    )
    numgrade("adjust out 3 --score 9 --reason Checked")
    write_double(more="order = 1")
    grade("a.zip", {"li_2_9002_double.py": RIGHT, "li_3_9003_double.py": HALF})
    regrade("--seed 3")
    assert scores() == {"li (1)": 6, "li (2)": 10, "li (3)": 9}
    assert [finding["code"] for finding in results()[0]["findings"]] == ["normal-equations"]


@pytest.mark.parametrize("seed", range(6))
def test_any_order_of_downloads_regrades_decisions_and_kills_gives_the_same_marks(seed):
    rng = random.Random(seed)
    worth = {RIGHT: 10, HALF: 6, WRONG: 0, PDF: None}
    people, expected, names = ["li_1", "li_2", "ada_3", "bo_4"], {}, []
    for week in range(3):
        handed_in = {who: rng.choice(list(worth)) for who in (rng.sample(people, 2) if week else people)}
        late = {who: rng.random() < 0.3 for who in handed_in}
        files = {}
        for who, text in handed_in.items():
            name, number = who.split("_")
            file = f"{name}{'_LATE' * late[who]}_{number}_{week + 1}00{number}_double.{'pdf' if text == PDF else 'py'}"
            files[file] = f"{text}\n# Week {week}\n"
            expected[number] = worth[text] and worth[text] - late[who]
        names.append(f"week{week}.zip")
        download(names[-1], files, day=rng.randint(1, 28))
    steps = [f"grade {name} --out out -e double --course course --jobs 1" for name in rng.sample(names, 3)]
    later = [
        "regrade out --jobs 1 --seed 1",
        "regrade out --jobs 1 --preview",
        "assignment out --late-penalty 10",
    ]
    for step in [*later, rng.choice(steps)]:
        steps.insert(rng.randint(1, len(steps)), step)
    steps += [
        "adjust out 1 --extension 2026-04-01 --reason x",
        "adjust out 1 --score 7 --reason x",
        rng.choice(steps),
    ]
    for step in steps:
        with killed_at(rng.randrange(30)):
            numgrade(step)
        numgrade(step)
    assert {r["id"]: r["score"] for r in results()} == expected | {"1": 7}
    book = read_marks(Path("out"))
    assert len(book.decisions) == 3 and not list(Path("out").glob("*edited*"))
    assert {Path("out", student.page) for student in book.students} == set(Path("out/feedback").iterdir())
    for student in book.students:
        shown = "Awaiting" if student.total() is None else f"double {student.total():g} / 10"
        assert shown in page(student.page)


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
    assert "Why? 1 / 2 Thin" in page("feedback/ada.html") and scores()["ada"] == 9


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

    def refuse(job):
        tried.append(job.confined)
        if job.confined:
            raise UsageError("Refused.")

    monkeypatch.setattr("numgrade.cli.grading._grade", refuse)
    monkeypatch.setattr("numgrade.sandbox.selftest.can_confine", lambda: possible)
    with suppress(UsageError):
        numgrade("demo")
    assert tried == tries
