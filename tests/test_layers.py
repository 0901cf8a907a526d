"""Each combination of layers, with the missing ones' system calls failing as on an old kernel."""

import os
import stat
import sys
import textwrap
from pathlib import Path

import pytest

from numgrade.model.errors import GradingFault, UsageError
from numgrade.model.limits import Limits
from numgrade.sandbox.pool import Sandbox
from numgrade.sandbox.remote import RemoteSession
from numgrade.sandbox.scratch import Scratch
from numgrade.sandbox.selftest import require_protections
from numgrade.sandbox.unprivileged import ClosedFolders

pytestmark = pytest.mark.usefixtures("confined_sandbox")
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can change its user")

FILES = {"read", "read-numgrade", "read-private", "write", "delete", "memory"}
CALLS = {"chmod", "network", "process"}


@pytest.fixture
def old_kernel(tmp_path, monkeypatch):
    """From then on, servers start on a kernel that lacks these features."""

    def lacking(features):
        python = tmp_path / "python"
        words = (
            f"'{sys.executable}' '{Path(__file__).with_name('old_kernel.py')}' {features} '{sys.executable}'"
        )
        python.write_text(f'#!/bin/sh\nexec {words} "$@"\n', encoding="utf-8")
        python.chmod(0o755)
        monkeypatch.setattr(sys, "executable", str(python))

    return lacking


@pytest.fixture
def open_folder():
    """One that every user can reach, as pytest's own are not."""
    scratch = Scratch.create()
    (folder := scratch.root / "course").mkdir()
    (folder / "reference.py").write_text("secret", encoding="utf-8")
    (folder / "reference.py").chmod(0o644)
    folder.chmod(0o755)
    yield folder
    scratch.remove()


def others_may(path):
    return path.stat().st_mode & stat.S_IRWXO


@pytest.mark.parametrize(
    ("lacking", "open_ways"),
    [
        pytest.param("landlock", set(), marks=as_root),
        pytest.param("landlock=EPERM", set(), marks=as_root),
        pytest.param("landlock=EOPNOTSUPP,seccomp", {"network", "process"}, marks=as_root),
        ("seccomp", CALLS),
        ("landlock,users", FILES),
        ("landlock,seccomp,users", FILES | CALLS | {"truncate", "signal"}),
    ],
)
def test_every_layer_that_is_left_is_used(old_kernel, open_folder, lacking, open_ways, capfd):
    old_kernel(lacking)
    with Sandbox(confined=False, hidden=(open_folder,)) as sandbox:
        found = {name for name, holds in require_protections(sandbox).items() if not holds}
        # Landlock's hold on signals, and Yama's on memory, depend on the kernel that runs this test.
        assert (
            open_ways - {"memory"}
            <= found
            <= open_ways | ({"signal", "truncate"} if lacking == "seccomp" else set())
        )
        sandbox.confined = True
        if open_ways:
            with pytest.raises(UsageError, match=r"not blocked: .*; no \w+: .*--unconfined"):
                require_protections(sandbox)
    assert others_may(open_folder) == 0o5
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("lacking", ["nothing", pytest.param("landlock", marks=as_root)])
def test_supplied_files_can_be_used_and_not_changed(old_kernel, open_folder, write_class, lacking):
    files = write_class(open_folder / "files", {"data/a.csv": "1", "tools.py": "two = 2", "private.csv": "3"})
    (files / "private.csv").chmod(0o600)
    using = """
        import os, tools
        assert (open("data/a.csv").read(), tools.two, open("private.csv").read()) == ("1", 2, "3")
        open("mine.csv", "a").write(open("mine.csv").read())
        open("data/new.csv", "w").close()
    """
    forbidden = [
        "open('data/a.csv', 'a')",
        "open('private.csv', 'a')",
        "os.remove(os.path.realpath('tools.py'))",
        "os.chmod('tools.py', 0o666)",
        f"open({str(open_folder / 'reference.py')!r})",
    ]
    old_kernel(lacking)
    with Sandbox(True, (open_folder,)) as sandbox:
        for _ in range(2):
            with RemoteSession(sandbox.server(), "work", Limits(), {"mine.csv": b"4"}, files) as session:
                codes = [textwrap.dedent(using), *forbidden, "os.remove('tools.py')"]
                failures = [session.execute(compile(code, "", "exec")).failure for code in codes]
            assert [f and f.types[0] for f in failures] == [None, *["PermissionError"] * len(forbidden), None]


@as_root
def test_a_secret_that_cannot_be_closed_stops_the_grading(old_kernel, open_folder):
    old_kernel("landlock,chmod")
    with Sandbox(True, (open_folder,)) as sandbox, pytest.raises(UsageError, match="read-private"):
        require_protections(sandbox)


def test_a_later_server_may_not_have_less_than_the_tested_one(old_kernel):
    with Sandbox(confined=True) as sandbox:
        require_protections(sandbox)
        sandbox.close()
        old_kernel("seccomp")
        with pytest.raises(GradingFault, match="seccomp comes and goes"):
            _ = sandbox.server().layers


def test_a_folder_stays_closed_while_another_server_has_a_child(open_folder, monkeypatch):
    monkeypatch.setattr("numgrade.sandbox.unprivileged.secret_paths", lambda hidden, _: hidden)
    first, second = (ClosedFolders((open_folder,), Scratch(Path("/nowhere"))) for _ in range(2))
    with first.held():
        assert not others_may(open_folder)
    with second.held():
        first.reopen()
        assert not others_may(open_folder)
    first.reopen()
    assert others_may(open_folder) == 0o5
