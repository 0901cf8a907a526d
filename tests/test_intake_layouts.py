"""Classes as learning management systems and instructors lay them out."""

import io
import os
import zipfile

import pytest

from numgrade.course.model import load_course
from numgrade.intake.downloads import open_class
from numgrade.intake.finding_work import find_work
from numgrade.lms import LAYOUTS as SYSTEMS
from numgrade.model.errors import UsageError
from numgrade.model.limits import Limits
from numgrade.model.people import Stamp

EXERCISES = load_course().exercises()
NAMES = [exercise.name for exercise in EXERCISES]


def solution(mark):
    return f"def ridge_qr(A, b, lam):\n    return {mark!r}\n"


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def write(folder, files):
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        path = folder / name
        (path if name.endswith("/") else path.parent).mkdir(parents=True, exist_ok=True)
        if not name.endswith("/"):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def read_class(path):
    """For each student and id, the mark in their ridge_qr, "attention" or None."""
    marks = {}
    with open_class(path, Limits(), NAMES, SYSTEMS) as uploads:
        for upload in uploads:
            found = find_work(upload, EXERCISES)
            if "ridge_qr" in found and (work := found["ridge_qr"].work):
                mark = work.cells[0].text.split("'")[1]
            else:
                mark = "attention" if any(one.unsure for one in found.values()) else None
            marks[upload.person.name, upload.person.lms_id] = mark
    return marks


BLACKBOARD = "Home_work 3_{}_attempt_2026-03-{}-09-30-00{}".format
GRADESCOPE = """
submission_1:
  :submitters:
  - {":name": Ada, ":sid": 7, ":email": Ada@uni.example}
  - :name: 王小明
    :sid: 0123
  :created_at: 2026-03-01 09:30:00.000000000 -08:00
submission_2:
  :submitters:
  - :name: No
    :sid:
submission_3:
  :submitters: []
"""
LAYOUTS = {
    "folders": (
        {
            "ada/ridge_qr.py": solution("a"),
            "王小明/hw/x.py": solution("w"),
            "cy.bak/": "",
            "roster.csv": "a,b",
        },
        {("ada", ""): "a", ("王小明", ""): "w", ("cy.bak", ""): None},
    ),
    "nbgrader": (
        {
            "ada/ps1/ridge_qr.py": solution("a"),
            "ada/ps1/timestamp.txt": "2026",
            "bo/ps1/ridge_qr.py": solution("b"),
        },
        {("ada", ""): "a", ("bo", ""): "b"},
    ),
    "loose files beside folders": (
        {
            "ada/ridge_qr.py": solution("a"),
            "bo.zip": zipped({"ridge_qr.py": solution("b")}),
            "cy_ridge_qr.py": solution("c"),
            "di.rar": b"Rar!",
            "ed.pdf": b"%PDF-",
            "flo/": "",
            "gus.txt": solution("g"),
            "README.txt": "Week 3",
        },
        {
            ("ada", ""): "a",
            ("bo", ""): "b",
            ("cy", ""): "c",
            ("di", ""): "attention",
            ("ed", ""): "attention",
            ("flo", ""): None,
            ("gus", ""): "g",
        },
    ),
    "canvas": (
        {
            "lovelaceada_101_9001_ridge_qr.py": solution("first"),
            "lovelaceada_101_9050_ridge_qr-1.py": solution("again"),
            "liwei_LATE_102_9002_hw_1_2_final.py": solution("late"),
            "liwei_103_9003_hw.zip": zipped({"ridge_qr.py": solution("namesake")}),
            "王小明_104_text.html": "<p>see my e-mail</p>",
            "LATE_anon_Xy12z_9004_ridge_qr.py": solution("anonymous"),
        },
        {
            ("lovelaceada", "101"): "again",
            ("liwei", "102"): "late",
            ("liwei", "103"): "namesake",
            ("王小明", "104"): "attention",
            ("anon_Xy12z", ""): "anonymous",
        },
    ),
    "moodle folders": (
        {
            "Ada Lovelace_11_assignsubmission_file_/ridge_qr.py": solution("a"),
            "Ada Lovelace_11_assignsubmission_onlinetext_/onlinetext.html": "<p>Done</p>",
            "王 小明_12_assignsubmission_file/hw/ridge_qr.py": solution("w"),
            "王 小明_13_assignsubmission_file/ridge_qr.py": solution("namesake"),
        },
        {("Ada Lovelace", "11"): "a", ("王 小明", "12"): "w", ("王 小明", "13"): "namesake"},
    ),
    "moodle flat": (
        {
            "Ada Lovelace_11_assignsubmission_file_ridge_qr.py": solution("a"),
            "Bo Li_12_assignsubmission_file_hw_3_1_x.zip": zipped({"ridge_qr.py": solution("b")}),
        },
        {("Ada Lovelace", "11"): "a", ("Bo Li", "12"): "b"},
    ),
    "blackboard": (
        {
            BLACKBOARD("ann_smith", "01", "_ridge_qr.py"): solution("first"),
            BLACKBOARD("ann_smith", "01", ".txt"): "Name: Ann Smith (ann_smith)",
            BLACKBOARD("ann_smith", "02", "_final.py"): solution("second"),
            BLACKBOARD("bo_smith", "01", "_ridge_qr.py"): solution("only code"),
            BLACKBOARD("bo_smith", "02", "_report.pdf"): b"%PDF-",
            BLACKBOARD("cy", "01", "_ridge_qr.py"): solution("superseded"),
            BLACKBOARD("cy", "02", "_hw.zip"): b"PK cut off",
            BLACKBOARD("di", "01", ".txt"): "Name: Di (di)",
        },
        {
            ("ann_smith", "ann_smith"): "second",
            ("bo_smith", "bo_smith"): "only code",
            ("cy", "cy"): "attention",
            ("di", "di"): None,
        },
    ),
    "blackboard logins that begin alike": (
        {
            BLACKBOARD("stu_01", "01", "_ridge_qr.py"): solution("a"),
            BLACKBOARD("stu_01", "01", ".txt"): "Name: Ann (Annie) Li (stu_01)\r\nAssignment: Home_work 3",
            BLACKBOARD("stu_02", "01", "_ridge_qr.py"): solution("b"),
        },
        {("stu_01", "stu_01"): "a", ("stu_02", "stu_02"): "b"},
    ),
    "canvas in any script": (
        {
            "शर्माराहुल_101_9001_ridge_qr.py": solution("a"),
            "jose\u0301_102_9002_ridge_qr-7.py": solution("seventh"),
            "jose\u0301_102_9003_ridge_qr-0f8fad5b-d9cb-469f-a165-70867728950e.py": solution("eighth"),
            "bo_103_9004_part2_question_1_2_x.py": solution("no quiz"),
        },
        {("शर्माराहुल", "101"): "a", ("jose\u0301", "102"): "eighth", ("bo", "103"): "no quiz"},
    ),
    "canvas quiz": (
        {
            "lovelace_ada101_question_55_9001_ridge_qr.py": solution("a"),
            "lovelace_ada101_question_56_9002_notes.txt": "",
            "_102_question_55_9003_ridge_qr.py": solution("w"),
        },
        {("lovelace_ada", "101"): "a", ("102", "102"): "w"},
    ),
    "brightspace": (
        {
            "index.html": "<html>",
            "31-7 - Ada Lovelace - Sep 30, 2026 926 PM/ridge_qr.py": solution("first"),
            "31-7 - Ada Lovelace - Oct 1, 2026 1001 AM/ridge_qr.py": solution("second"),
            "32-7 - Li - Wei 20261234 - 1 October 2026 1205 AM - ridge_qr - final.py": solution("flat"),
            "33-7 - Cy - 03-04-2026 1000/ridge_qr.py": solution("which"),
            "33-7 - Cy - 04-03-2026 1000/ridge_qr.py": solution("is later"),
        },
        {("Ada Lovelace", "31"): "second", ("Li - Wei", "32"): "flat", ("Cy", "33"): "attention"},
    ),
    "gradescope": (
        {
            "submission_metadata.yml": GRADESCOPE,
            **{f"submission_{n}/ridge_qr.py": solution(str(n)) for n in (1, 2, 3)},
        },
        {
            ("Ada", "ada@uni.example"): "1",
            ("王小明", "0123"): "1",
            ("No", ""): "2",
            ("submission_3", ""): "3",
        },
    ),
    "assignment, then student": (
        {"ps1/ada/x.py": solution("a"), "ps1/bo.zip": zipped({"x.py": solution("b")}), "ps2/ada/y.py": ""},
        {("ada", ""): "a", ("bo", ""): "b"},
    ),
    "the same with any names": (
        {f"{w}/s{n}/{e}.py": solution("a") for n in (1, 2) for w, e in [("qr", "ridge_qr"), ("l1", "lasso")]},
        {("s1", ""): "a", ("s2", ""): "a"},
    ),
    "student, then assignment": (
        {f"s{n}/{w}/{e}.py": solution("a") for n in (1, 2) for w, e in [("qr", "ridge_qr"), ("l1", "lasso")]},
        {("s1", ""): "a", ("s2", ""): "a"},
    ),
}


@pytest.mark.parametrize("packing", ["folder", "zip", "zip in a folder"])
@pytest.mark.parametrize("wrapper", ["", "week 3/", "downloads/week 3/"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_however_it_is_packed(tmp_path, layout, wrapper, packing):
    files, expected = LAYOUTS[layout]
    files = {wrapper + name: content for name, content in files.items()}
    files |= {"__MACOSX/._x": b"\0", ".DS_Store": b"\0"}
    path = write(tmp_path / "class", files if packing == "folder" else {"download.zip": zipped(files)})
    assert read_class(path / "download.zip" if packing == "zip" else path) == expected


@pytest.mark.parametrize(
    "files",
    [
        {"ada/ridge_qr.py": solution("a")},
        {"ada/ps1/ridge_qr.py": solution("a")},
        {"ada/ridge_qr/ridge_qr.py": solution("a"), "ada/kfold/kfold.py": ""},
        {"ada/hw/src/ridge_qr.py": solution("a"), "ada/hw/data/x.csv": ""},
        {"submitted/ada/ps1/ridge_qr.py": solution("a"), "source/ps1/ridge_qr.py": solution("teacher")},
    ],
)
def test_a_class_of_one_is_not_taken_for_a_wrapper(tmp_path, files):
    assert read_class(write(tmp_path, files)) == {("ada", ""): "a"}


@pytest.mark.parametrize(
    ("name", "stamp"),
    [
        ("ada_LATE_1_9001_ridge_qr-1.py", Stamp("", 9001, True, "9001", "ridge_qr-1.py")),
        ("ada_1_9001_ridge_qr.pdf", Stamp("", 9001, False, "9001", "ridge_qr.pdf")),
        (BLACKBOARD("ada", "01", "_x.py"), Stamp("2026-03-01T09:30:00", 20260301093000)),
        ("1-2 - Ada - May 14, 2020 1229 AM/x.py", Stamp("2020-05-14T00:29:00", 20200514002900)),
        ("1-2 - Ada - 13 September 2025 310 PM/x.py", Stamp("2025-09-13T15:10:00", 20250913151000)),
        ("1-2 - Ada - 3 juil. 2026 20 h 26/x.py", Stamp("2026-07-03T20:26:00", 20260703202600)),
        ("1-2 - Ada - 2026年9月24日 下午 926/x.py", Stamp("2026-09-24T21:26:00", 20260924212600)),
        ("submission_1/x.py", Stamp("2026-03-01T09:30:00-08:00", 20260301173000)),
        ("ada/ps1/x.py", Stamp("2026-03-01 09:30:00.5 UTC", 20260301093000)),
        ("Ada_1_assignsubmission_file/x.py", Stamp()),
    ],
)
def test_what_a_download_says_of_an_attempt(tmp_path, name, stamp):
    files = {name: solution("a"), "submission_metadata.yml": GRADESCOPE}
    if name.startswith("ada/"):
        files |= {"ada/ps1/timestamp.txt": "2026-03-01 09:30:00.5 UTC", "ada/ps2/timestamp.txt": "2027-01-01"}
    with open_class(write(tmp_path, files), Limits(), NAMES, SYSTEMS) as uploads:
        assert find_work(uploads[0], EXERCISES)["ridge_qr"].stamp == stamp


def test_work_is_as_new_as_its_newest_module(tmp_path):
    files = {"ada_1_10_ridge_qr.py": "import mine\n" + solution("a"), "ada_LATE_1_12_mine (1)-1.py": ""}
    with open_class(write(tmp_path, files), Limits(), NAMES, SYSTEMS) as (upload,):
        assert find_work(upload, EXERCISES)["ridge_qr"].stamp == Stamp("", 12, True, "10", "ridge_qr.py")


def test_an_unreadable_upload_is_known_by_its_bytes(tmp_path):
    digests = []
    for content in (b"one", b"two", b"one"):
        with open_class(write(tmp_path, {"ada/hw/a.pdf": content}), Limits(), NAMES) as (upload,):
            digests.append(upload.digest())
    assert digests[0] == digests[2] != digests[1]


def test_a_stub_does_not_replace_a_solution_in_silence(tmp_path):
    files = {
        "ada_1_10_ridge_qr.py": solution("a"),
        "ada_1_11_ridge_qr (1).py": "def ridge_qr(A, b, lam): ...",
    }
    assert read_class(write(tmp_path, files)) == {("ada", "1"): "attention"}


def test_loose_files_give_whole_names(tmp_path):
    names = ["Copy of ada_ridge_qr.py", "“bo_ridge_qr.ipynb”的副本.py", "j.smith", "cy.md", "README.md"]
    marks = read_class(write(tmp_path, dict.fromkeys(names, solution("a"))))
    assert marks == {("ada", ""): "a", ("bo", ""): "a", ("j.smith", ""): "a", ("cy", ""): "attention"}


def test_canvas_keeps_files_whose_names_only_look_like_copies(tmp_path):
    files = {"ada_1_10_hw-1.py": solution("a"), "ada_1_11_hw-2.py": "def lasso(X, y, lam):\n    return 0\n"}
    with open_class(write(tmp_path, files), Limits(), NAMES, SYSTEMS) as (upload,):
        assert set(find_work(upload, EXERCISES)) == {"ridge_qr", "lasso"}


def test_canvas_modules_get_their_names_back(tmp_path):
    files = {"ada_1_10_ridge_qr-2.py": "import mine\n" + solution("a"), "ada_1_11_mine-1.py": "x = 1\n"}
    with open_class(write(tmp_path, files), Limits(), NAMES, SYSTEMS) as (upload,):
        assert find_work(upload, EXERCISES)["ridge_qr"].work.modules == {"mine.py": "x = 1\n"}


def test_names_in_a_zip_that_does_not_declare_its_encoding(tmp_path):
    content = zipped({"111111/ridge_qr.py": solution("a"), "2222/ridge_qr.py": solution("b")})
    content = content.replace(b"111111/", "王明/".encode()).replace(b"2222/", "王明/".encode("gbk"))
    assert read_class(write(tmp_path, {"class.zip": content}) / "class.zip") == {
        ("王明", ""): "a",
        (r"\xcd\xf5\xc3\xf7", ""): "b",
    }


def test_names_that_are_not_utf8_stay_apart(tmp_path):
    try:
        write(tmp_path, {os.fsdecode(b"ren\xe9/x.py"): solution("a"), os.fsdecode(b"ren\xe8/x.py"): ""})
    except OSError:
        pytest.skip("this file system allows only UTF-8 names")
    assert read_class(tmp_path) == {(r"ren\xe9", ""): "a", (r"ren\xe8", ""): None}


def test_a_linked_student_is_named_and_not_followed(tmp_path):
    write(tmp_path, {"ada/ridge_qr.py": solution("a")})
    (tmp_path / "bo.li").symlink_to(tmp_path / "ada")
    assert read_class(tmp_path) == {("ada", ""): "a", ("bo.li", ""): "attention"}


@pytest.mark.parametrize(
    ("files", "inner", "message"),
    [
        ({}, "absent", "does not exist"),
        ({".DS_Store": "", "notes.txt": ""}, "", "holds no submissions"),
        ({"ridge_qr.py": "", "kfold.ipynb": "", "data/x.csv": ""}, "", "one student's work"),
        ({"homework.py": ""}, "", "one student's work"),
        ({"ridge_qr/ridge_qr.py": "", "kfold/kfold.py": ""}, "", "one student's work"),
        ({"exercises/": "", "reference/": ""}, "", "is a course"),
        ({".numgrade/lock": "", "results.json": "", "feedback/a.html": ""}, "", "numgrade's results"),
        ({"class.zip": b"PK"}, "class.zip", "damaged or cut off"),
        ({"submission_metadata.yml": "a: [", "submission_1/x.py": ""}, "", "Export from Gradescope again"),
        ({"class.rar": b"Rar!"}, "class.rar", "neither a folder nor a zip"),
    ],
)
def test_what_is_no_class_is_refused(tmp_path, files, inner, message):
    with pytest.raises(UsageError, match=message):
        read_class(write(tmp_path, files) / inner)
