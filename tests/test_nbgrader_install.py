"""`numgrade nbgrader` beside what an instructor already has."""

import shutil

import pytest

from numgrade.course.model import load_course
from numgrade.course.paths import BUNDLED
from numgrade.course.selfcheck_zip import selfcheck_zip
from numgrade.model.errors import UsageError
from numgrade.nbgrader.install import install
from numgrade.nbgrader.settings import read_settings

COURSE = load_course(BUNDLED)
RIDGE, KFOLD = COURSE.exercises(["ridge_qr", "kfold"])


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_configuration_is_added_once_after_the_instructors_own(tmp_path):
    theirs = "# 数值计算\r\nc.CourseDirectory.source_directory = 'master'".encode()
    (tmp_path / "nbgrader_config.py").write_bytes(theirs)
    install(COURSE, [KFOLD], tmp_path, "ps1", "en", confined=True)
    first = snapshot(tmp_path)
    assert first[tmp_path / "nbgrader_config.py"].startswith(theirs + b"\n")
    assert tmp_path / "master/ps1/kfold.ipynb" in first

    install(COURSE, [KFOLD], tmp_path, "ps1", "en", confined=True)
    assert snapshot(tmp_path) == first
    install(COURSE, [KFOLD], tmp_path, "ps2", "en", confined=False)
    assert (tmp_path / "nbgrader_config.py").read_bytes() == first[tmp_path / "nbgrader_config.py"]
    assert {name: s.confined for name, s in read_settings(tmp_path).items()} == {"ps1": True, "ps2": False}


def test_an_edited_notebook_stays_and_keeps_its_self_check(tmp_path):
    install(COURSE, [KFOLD], tmp_path, "ps1", "en", confined=True)
    notebook = tmp_path / "source/ps1/kfold.ipynb"
    edited = notebook.read_bytes().replace(b"Check your work", b"Check it")
    notebook.write_bytes(edited)
    assert install(COURSE, [RIDGE], tmp_path, "ps1", "en", confined=True) == [notebook]
    assert notebook.read_bytes() == edited
    assert notebook.with_name("ridge_qr.ipynb").exists()
    assert notebook.with_name("selfcheck.zip").read_bytes() == selfcheck_zip([RIDGE, KFOLD], "en")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("source/ps1/kfold.ipynb", '{"nbformat": 4, "cells": [], "metadata": {}}', "is not numgrade's"),
        ("source/ps1/kfold.ipynb", "", "is not numgrade's"),
        ("source/ps1/selfcheck.zip", "mine", "is not numgrade's"),
        ("source", "mine", "is a file"),
        ("numgrade.json", "[]", "is not as numgrade wrote it"),
        ("nbgrader_config.py", "import absent", "fails with ModuleNotFoundError"),
        ("nbgrader_config.py", "c.Autograde.exporter_class = 'my.Exporter'", "which numgrade needs"),
    ],
)
def test_what_is_in_the_way_is_named_and_nothing_is_written(tmp_path, name, content, message):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text(content, encoding="utf-8")
    before = snapshot(tmp_path)
    with pytest.raises(UsageError, match=message):
        install(COURSE, [KFOLD], tmp_path, "ps1", "en", confined=True)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("assignment", ["", "..", "a/b", "a+b", "ps*"])
def test_a_name_that_nbgrader_cannot_use_is_refused(tmp_path, assignment):
    with pytest.raises(UsageError, match="cannot name an assignment"):
        install(COURSE, [KFOLD], tmp_path, assignment, "en", confined=True)


def test_a_course_inside_the_assignment_would_be_released_and_is_refused(tmp_path):
    for folder in ("exercises", "reference"):
        (tmp_path / "source/ps1/course" / folder).mkdir(parents=True)
    with pytest.raises(UsageError, match="the solutions too"):
        install(load_course(tmp_path / "source/ps1/course"), [], tmp_path, "ps1", "en", confined=True)


def test_an_assignment_keeps_its_course_unless_that_has_moved(tmp_path):
    shutil.copytree(KFOLD.folder, tmp_path / "private/exercises/kfold")
    shutil.copytree(BUNDLED / "reference", tmp_path / "private/reference")
    install(load_course(tmp_path / "private"), [KFOLD], tmp_path / "class", "ps1", "en", confined=True)
    with pytest.raises(UsageError, match="Give it as --course"):
        install(COURSE, [KFOLD], tmp_path / "class", "ps1", "en", confined=True)
    moved = (tmp_path / "private").rename(tmp_path / "moved")
    install(load_course(moved), [KFOLD], tmp_path / "class", "ps1", "en", confined=True)
    assert read_settings(tmp_path / "class")["ps1"].root == moved


def test_each_assignment_draws_a_secret_seed_and_keeps_it(tmp_path):
    course = load_course(BUNDLED)
    seeds = []
    for assignment in ("ps1", "ps2", "ps1"):
        install(course, course.exercises(["bias_variance"]), tmp_path, assignment, "en", True)
        seeds.append(read_settings(tmp_path)[assignment].seed)
    assert seeds[0] == seeds[2] != seeds[1]
