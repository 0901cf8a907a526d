"""Each protection, on files, listeners and processes that the test sets up."""

import os
import socket
import subprocess
import sys
import sysconfig
from pathlib import Path

import psutil
import pytest

from numgrade.model.limits import Limits
from numgrade.runtime.interpreter import Request
from numgrade.sandbox import preloading, readable
from numgrade.sandbox.pool import Sandbox
from numgrade.sandbox.remote import RemoteSession


def attempt(sandbox, code, **names):
    """The failure of running `code` in a child, or None."""
    setup = "import os, socket, subprocess, sys\n" + "".join(f"{k} = {v!r}\n" for k, v in names.items())
    with RemoteSession(sandbox.server(), "work", Limits(), {}) as session:
        return session.execute(compile(setup + code, "<test>", "exec")).failure


def is_denied(failure):
    return failure is not None and "PermissionError" in failure.types


@pytest.mark.parametrize(
    "code",
    [
        "open(file).read()",
        "os.listdir(folder)",
        "open(file, 'w')",
        "open(folder + '/new', 'w')",
        "os.truncate(file, 0)",
        "os.remove(file)",
        "os.rename(file, 'mine')",
        "os.link(file, 'mine')",
        "os.chmod(file, 0o777)",
        "os.chown(file, os.getuid(), os.getgid())",
        "os.utime(file, (0, 0))",
        "os.setxattr(file, 'user.note', b'x')",
    ],
)
def test_files_outside_the_scratch_folder(confined_sandbox, tmp_path, code):
    file = tmp_path / "classmate.py"
    file.write_text("secret", encoding="utf-8")
    before = file.stat()
    assert is_denied(attempt(confined_sandbox, code, file=str(file), folder=str(tmp_path)))
    assert file.stat() == before
    assert list(tmp_path.iterdir()) == [file]


def test_the_course_and_the_graders_memory(confined_sandbox, bundled):
    exercise = bundled["ridge_qr"]
    grader = Path("/proc", str(os.getpid()))
    for file in (
        exercise.reference,
        exercise.folder / "hidden_checks.py",
        grader / "environ",
        grader / "mem",
    ):
        assert is_denied(attempt(confined_sandbox, "open(file, 'rb')", file=str(file)))


def test_a_secret_among_the_packages_is_carved_out():
    packages = Path(sysconfig.get_path("purelib")).resolve()
    secret = packages / "jinja2" / "ext.py"
    allowed = list(readable.readable_paths([secret]))
    assert not any(secret.is_relative_to(path) for path in allowed)
    assert {packages / "numpy", packages / "jinja2" / "nodes.py"} <= set(allowed)


def test_the_instructors_environment(monkeypatch, confined_sandbox):
    monkeypatch.setenv("LMS_TOKEN", "secret")
    with Sandbox(confined=True) as sandbox:
        assert not attempt(
            sandbox, "assert 'LMS_TOKEN' not in os.environ and os.environ['HOME'] == os.getcwd()"
        )


@pytest.mark.parametrize("kind", ["tcp", "udp", "unix"])
def test_the_network(confined_sandbox, tmp_path, kind):
    family = socket.AF_UNIX if kind == "unix" else socket.AF_INET
    style = socket.SOCK_DGRAM if kind == "udp" else socket.SOCK_STREAM
    with socket.socket(family, style) as listener:
        listener.bind(str(tmp_path / "s") if kind == "unix" else ("127.0.0.1", 0))
        if kind != "udp":
            listener.listen()
        code = f"s = socket.socket({int(family)}, {int(style)}); s.connect(address); s.send(b'x')"
        assert is_denied(attempt(confined_sandbox, code, address=listener.getsockname()))


@pytest.mark.parametrize(
    "code",
    [
        "os.kill(other, 9)",
        "import resource; resource.prlimit(other, resource.RLIMIT_NOFILE, (1, 1))",
        "os.setpriority(os.PRIO_PROCESS, other, 19)",
        "os.fork()",
        "subprocess.run(['/bin/true'])",
        "os.execv(sys.executable, ['python'])",
    ],
)
def test_other_processes(confined_sandbox, code):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as other:
        assert is_denied(attempt(confined_sandbox, code, other=other.pid))
        assert other.poll() is None
        other.kill()


def test_the_scratch_folder_works_and_is_emptied_for_the_next_student(shared_sandbox):
    code = "import tempfile; os.makedirs('a/b'); open('a/b/c', 'w').write('x'); tempfile.mkstemp(); os.mkdir('d', 0)"
    assert not attempt(shared_sandbox, code)
    assert not attempt(shared_sandbox, "assert not os.listdir()")


def test_the_child_has_imported_nothing_secret(shared_sandbox):
    secret = ("numgrade.course", "numgrade.checks", "numgrade.grading", "numgrade_course")
    assert not attempt(
        shared_sandbox, "assert not any(m.startswith(secret) for m in sys.modules)", secret=secret
    )


def test_nothing_is_left_behind(confined_sandbox):
    with Sandbox(confined=True) as sandbox:
        before = set(psutil.Process().children(recursive=True))
        attempt(sandbox, "import threading; threading.Thread(target=threading.Event().wait).start()")
        scratch = sandbox.server().scratch.root
    assert set(psutil.Process().children(recursive=True)) <= before
    assert not scratch.exists()


@pytest.mark.parametrize(
    ("source", "extras"),
    [
        ("import numpy as np, scipy.linalg  # Display the result", set()),
        ("import matplotlib.pyplot as plt", {"matplotlib.pyplot"}),
        ("from scipy import stats", {"scipy.stats"}),
        ("from sklearn.linear_model import Ridge", {"sklearn", "sklearn.linear_model"}),
        (
            "from sklearn import metrics\nmetrics.PredictionErrorDisplay.from_predictions",
            {"sklearn", "sklearn.metrics", "matplotlib.pyplot"},
        ),
        ("import pandas as pd", {"pandas"}),
    ],
)
def test_work_gets_the_libraries_that_it_names(source, extras):
    assert preloading.extras_for([source]) == extras


def test_the_second_server_loads_more_when_it_is_asked():
    def seen(*extras):
        with RemoteSession(sandbox.server(frozenset(extras)), "work", Limits(), {}) as session:
            source = """if True:
                import os, sys
                seen = ["sklearn" in sys.modules, "matplotlib" in sys.modules, os.listdir(), os.getppid()]
                seen += [os.path.expanduser("~") == os.getcwd()]
                if seen[1]: seen += [sys.modules["matplotlib"].get_cachedir().startswith(os.getcwd())]
            """
            session.execute(compile(source, "<test>", "exec"))
            return session.get(Request("seen")).value

    with Sandbox(confined=False) as sandbox:
        first, second = seen("sklearn"), seen("matplotlib.pyplot")
        assert first == [True, False, [], first[3], True]
        assert second == [True, True, [], first[3], True, False]  # It keeps its list of fonts.
        assert seen()[:2] == [False, False]


def test_scikit_learn_still_keeps_the_thread_pools_that_it_found():
    """If this fails, scikit-learn has moved the private function that sandbox/preloading.py calls."""
    assert preloading.find_thread_pools() is preloading.find_thread_pools()
