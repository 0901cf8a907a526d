"""What a child finds in its working folder, and what a full disk does."""

import errno
import os
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from numgrade.model.errors import GradingFault
from numgrade.model.limits import MIB, Limits
from numgrade.sandbox.scratch import Scratch


@pytest.fixture
def scratch():
    scratch = Scratch.create()
    yield scratch
    scratch.remove()
    assert not scratch.root.exists()


@pytest.fixture
def supplied(tmp_path, write_class):
    return write_class(tmp_path / "files", {"a.csv": "ours", "data/b.csv": "ours", "tools.py": "ours"})


def contents(folder):
    walk = os.walk(folder, followlinks=True)
    files = [Path(parent, name) for parent, _, names in walk for name in names]
    return {str(file.relative_to(folder)): file.read_text(encoding="utf-8") for file in files}


@pytest.mark.parametrize(
    "name", ["a.csv", "a.csv/inner", "data", "data/b.csv", "tools.py", "tools/__init__.py", "../outside"]
)
def test_the_courses_files_win_over_an_upload(scratch, supplied, name):
    scratch.fill({name: b"theirs", "mine.csv": b"theirs"}, supplied, None, True)
    assert contents(scratch.work) == contents(supplied) | {"mine.csv": "theirs"}
    assert not (scratch.root / "outside").exists()


def test_an_upload_joins_a_supplied_folder_of_any_size(scratch, supplied, write_class):
    write_class(supplied, {f"{folder}/{i}": "" for folder in ("data", "images") for i in range(150)})
    scratch.fill({"data/mine.csv": b"theirs"}, supplied, None, True)
    assert contents(scratch.work) == contents(supplied) | {"data/mine.csv": "theirs"}
    assert (scratch.work / "images").is_symlink()


@pytest.mark.parametrize("guarded", [True, False])
def test_supplied_files_are_placed_once_and_shared_with_the_course_only_under_guard(
    scratch, supplied, guarded
):
    (supplied / "a.csv").chmod(0o644)
    scratch.fill({}, supplied, None, guarded)
    first = (scratch.work / "a.csv").resolve()
    scratch.empty()
    scratch.fill({}, supplied, None, guarded)
    assert (scratch.work / "a.csv").resolve() == first
    assert first.samefile(supplied / "a.csv") == guarded


def test_only_what_the_child_writes_counts_against_its_limit(scratch, supplied):
    (supplied / "large").write_bytes(bytes(2 * MIB))
    scratch.fill({"mine": bytes(2 * MIB)}, supplied, None, True)
    (scratch.work / "written").write_bytes(bytes(MIB // 2))
    with subprocess.Popen(
        ["cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as idle:
        assert (scratch.exceeds(idle.pid, MIB), scratch.exceeds(idle.pid, MIB // 4)) == (False, True)


def test_emptying_needs_a_shell_only_for_a_folder_that_python_cannot_delete(scratch, supplied, monkeypatch):
    before = contents(supplied)
    scratch.fill({"a/b/c": b""}, supplied, None, True)
    with monkeypatch.context() as patch:
        patch.delattr(subprocess, "run")
        scratch.empty()
    assert (list(scratch.work.iterdir()), contents(supplied)) == ([], before)
    subprocess.run(["mkdir", "-p", "a/" * 1500], cwd=scratch.work, check=True)
    scratch.empty()
    assert not list(scratch.work.iterdir())


def test_no_room_for_the_uploads_is_our_fault(shared_sandbox, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Path, "write_bytes", refuse)
    with pytest.raises(GradingFault, match="No space left"):
        shared_sandbox.server().start_child("work", Limits(), {"mine.py": b""}, None)


def test_a_disk_that_fills_while_the_child_runs_is_our_fault(shared_sandbox, monkeypatch):
    server = shared_sandbox.server()
    with closing(server.start_child("work", Limits(), {}, None)[1]):
        monkeypatch.setattr(
            os, "statvfs", lambda _: os.statvfs_result((4096, 4096, 99, 0, 0, 9, 9, 9, 0, 255))
        )
        with pytest.raises(GradingFault, match="is full"):
            server.end_child()
