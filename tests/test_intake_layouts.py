"""Classes as learning management systems and instructors lay them out."""

import io
import os
import zipfile

import pytest

from numgrade.course.model import load_course
from numgrade.intake.finding_work import find_work
from numgrade.intake.uploads import open_class
from numgrade.lms import LAYOUTS as SYSTEMS
from numgrade.model.errors import UsageError
from numgrade.model.limits import Limits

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
            if work := found.works.get("ridge_qr"):
                mark = work.cells[0].text.split("'")[1]
            else:
                mark = "attention" if found.problems or found.stray else None
            marks[upload.student, upload.lms_id] = mark
    return marks


BLACKBOARD = "Home_work 3_{}_attempt_2026-03-{}-09-30-00{}".format
LAYOUTS = {
    "folders": (
        {"ada/ridge_qr.py": solution("a"), "王小明/hw/x.py": solution("w"), "cy/": "", "roster.csv": "a,b"},
        {("ada", ""): "a", ("王小明", ""): "w", ("cy", ""): None},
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
            ("liwei (102)", "102"): "late",
            ("liwei (103)", "103"): "namesake",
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
        {("Ada Lovelace", "11"): "a", ("王 小明 (12)", "12"): "w", ("王 小明 (13)", "13"): "namesake"},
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


def test_canvas_keeps_files_whose_names_only_look_like_copies(tmp_path):
    files = {"ada_1_10_hw-1.py": solution("a"), "ada_1_11_hw-2.py": "def lasso(X, y, lam):\n    return 0\n"}
    with open_class(write(tmp_path, files), Limits(), NAMES, SYSTEMS) as (upload,):
        assert set(find_work(upload, EXERCISES).works) == {"ridge_qr", "lasso"}


def test_canvas_modules_get_their_names_back(tmp_path):
    files = {"ada_1_10_ridge_qr-2.py": "import mine\n" + solution("a"), "ada_1_11_mine-1.py": "x = 1\n"}
    with open_class(write(tmp_path, files), Limits(), NAMES, SYSTEMS) as (upload,):
        assert find_work(upload, EXERCISES).works["ridge_qr"].modules == {"mine.py": "x = 1\n"}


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
        ({"class.rar": b"Rar!"}, "class.rar", "neither a folder nor a zip"),
    ],
)
def test_what_is_no_class_is_refused(tmp_path, files, inner, message):
    with pytest.raises(UsageError, match=message):
        read_class(write(tmp_path, files) / inner)
