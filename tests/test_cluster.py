"""Grading on a real Dask scheduler and workers, all on loopback."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from functools import partial

import psutil
import pytest

from numgrade.course.model import load_course
from numgrade.course.paths import PACKAGE
from numgrade.grading.notebook_plan import work_of
from numgrade.grading.scheduler import Scheduler, Unit
from numgrade.model.work import Work
from source_notebooks import HOMEWORK, PRICES, saved

distributed = pytest.importorskip("distributed", reason="needs the extra numgrade[cluster]")


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address, and a function that adds a worker."""
    processes = []

    def dask(*words, **env):
        command = [sys.executable, "-m", "dask", *words, "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        processes.append(psutil.Popen(command, cwd=tmp_path, env={**os.environ, **env}, **quiet))
        return processes[-1]

    file = tmp_path / "scheduler.json"
    dask("scheduler", "--port", "0", "--scheduler-file", file)
    with distributed.Client(scheduler_file=str(file), timeout=60, set_as_default=False) as client:
        address = json.loads(file.read_text(encoding="utf-8"))["address"]

        def add_worker(name, **env):
            process = dask("worker", address, "--name", name, "--nthreads", "2", "--no-nanny", **env)
            client.wait_for_workers(len(processes) - 1, timeout=60)
            return process

        yield address, add_worker
    for process in processes:
        if process.poll() is None:
            process.kill()
            process.wait()


@pytest.fixture
def submissions(tmp_path, write_class, source_of):
    pairs = [("ridge_qr", None), ("ridge_qr", "normal_equations"), ("choose_lambda", "no_refit")]
    files = {
        f"s{i:02}/{exercise}.py": f"import time; time.sleep(0.1)  # {i}\n" + source_of(exercise, name)
        for i, (exercise, name) in enumerate(pairs * 7)
    }
    return write_class(tmp_path / "class", files)


def test_losing_a_worker_changes_no_grade(cluster, submissions, tmp_path, run_numgrade):
    address, add_worker = cluster
    doomed, _ = add_worker("doomed"), add_worker("steady")
    out, options = tmp_path / "remote", ["--seed", "1", "-e", "ridge_qr", "-e", "choose_lambda"]
    command = [sys.executable, "-m", "numgrade", "grade", submissions, "--out", out, "--scheduler", address]
    with subprocess.Popen([*command, *options]) as run:
        while len(list(out.glob(".numgrade/verdicts/*"))) < 4:
            assert run.poll() is None
            time.sleep(0.01)
        assert doomed.children(), "it takes part in the grading"
        doomed.kill()
    assert run.returncode == 0
    run_numgrade("grade", submissions, "--out", tmp_path / "local", *options, "--jobs", "1")
    for name in ("grades.csv", "results.json"):
        assert (out / name).read_bytes() == (tmp_path / "local" / name).read_bytes()


def test_supplied_files_travel_to_a_worker_once(cluster, homework, tmp_path, write_class):
    """The course is gone before the worker grades, as if it had never been on that disk."""
    address, add_worker = cluster
    (theirs := tmp_path / "worker").mkdir()
    add_worker("far", TMPDIR=str(theirs))
    source = "import tools\ndef total(x):\n    return tools.twice(x) + float(open('data/a.csv').read())\n"
    checks = '''
        @points(1)
        def test_total(submission, reference):
            """Adds"""
            probes.assert_matches(submission.total, reference.total, {"x": 1.0})
    '''
    files = {"files/data/a.csv": "5", "files/tools.py": "def twice(x): return 2 * x"}
    plan = homework("def total(x): ...", source, checks, files=files).plan
    write_class(tmp_path / "course/exercises/nb", {"nb.ipynb": saved(HOMEWORK), "files/prices.txt": PRICES})
    [notebook] = load_course(tmp_path / "course").exercises(["nb"])
    grades = []
    with Scheduler(1, confined=False, address=address) as scheduler:
        shared, imported = scheduler.share(plan), scheduler.plan(notebook, 0)
        shutil.rmtree(tmp_path / "course")
        for text in (source, source.replace("+", "-"), source):
            scheduler.add([Unit(shared, partial(Work.from_source, "hw.py", text), grades.append)])
        scheduler.add([Unit(imported, partial(work_of, notebook, {"total": ""}), grades.append)])
        scheduler.finish()
    assert sorted(grade.score for grade in grades) == [0, 1, 1, 3]
    assert len({file.stat().st_ino for file in theirs.rglob("a.csv")}) == 1


@pytest.mark.parametrize(
    ("fault", "reason"), [("version", "has numgrade 0.0.1"), ("seccomp", "cannot be confined")]
)
def test_an_unfit_worker_is_refused_by_name(cluster, submissions, tmp_path, run_numgrade, fault, reason):
    address, add_worker = cluster
    path = tmp_path / "other"
    if fault == "version":
        shutil.copytree(PACKAGE, path / "numgrade")
        (path / "numgrade" / "__init__.py").write_text('__version__ = "0.0.1"', encoding="utf-8")
    else:
        path.mkdir()
        (path / "pyseccomp.py").write_text("raise RuntimeError('no libseccomp')", encoding="utf-8")
    add_worker("odd-one", PYTHONPATH=str(path))
    run = run_numgrade("grade", submissions, "--out", tmp_path / "out", "--scheduler", address)
    assert run.returncode == 2
    assert "Worker odd-one" in run.stderr
    assert reason in run.stderr


def test_an_unreachable_scheduler_is_a_clear_error(submissions, tmp_path, run_numgrade):
    with socket.socket() as held:  # Bound and not listening, so the port is ours and refuses.
        held.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{held.getsockname()[1]}"
        run = run_numgrade("grade", submissions, "--out", tmp_path / "out", "--scheduler", address)
    assert (run.returncode, run.stderr.count("\n")) == (2, 1)
    assert f"Cannot reach a Dask scheduler at {address}" in run.stderr
