"""`numgrade grade` as an instructor runs it."""

import errno
import os
import shutil
import signal
import subprocess
import sys
import time
from functools import partial

import psutil
import pytest

from numgrade.course.model import load_course
from numgrade.course.paths import BUNDLED
from numgrade.grading import store
from numgrade.grading.job import Job
from numgrade.workflow.grade import grade_class

SLOW = "import time; time.sleep(0.15)\n"


@pytest.fixture
def small_class(tmp_path, write_class, source_of):
    files = {
        "ada/ridge_qr.py": source_of("ridge_qr"),
        "ada/lasso.py": source_of("lasso"),
        "bo/ridge_qr.py": source_of("ridge_qr", "normal_equations"),
    }
    return write_class(tmp_path / "class", files)


@pytest.fixture(scope="module")
def slow_class(tmp_path_factory, write_class, source_of, run_numgrade):
    """A class that takes long enough to interrupt, and the grades.csv of an undisturbed run."""
    names = [None, "normal_equations", "lam_for_sqrt_lam"]
    files = {
        f"s{i:02}/ridge_qr.py": f"{SLOW}N = {i}\n" + source_of("ridge_qr", names[i % 3]) for i in range(12)
    }
    folder = write_class(tmp_path_factory.mktemp("slow") / "class", files)
    assert run_numgrade("grade", folder, "--out", folder.with_name("out")).returncode == 0
    return folder, (folder.with_name("out") / "grades.csv").read_bytes()


def start_grading(folder, out, *options):
    """Returns once the run has stored some results."""
    command = [sys.executable, "-m", "numgrade", "grade", folder, "--out", out, *options]
    # Tests that a shell runs in the background inherit a deaf ear to Ctrl-C.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, preexec_fn=listen)
    while len(list(out.glob(".numgrade/verdicts/[!.]*"))) < 2:
        assert process.poll() is None
        time.sleep(0.01)
    return process


def test_a_class_is_graded_on_the_exercises_that_anyone_handed_in(
    small_class, tmp_path, run_numgrade, read_results
):
    run = run_numgrade("grade", small_class, "--out", tmp_path / "out")
    assert run.returncode == 1 and "whether the assignment includes lasso" in run.stdout
    assert str(tmp_path / "out" / "index.html") in run.stdout
    results = read_results(tmp_path / "out")
    assert {key: (r["status"], r["score"]) for key, r in results.items()} == {
        ("ada", "ridge_qr"): ("graded", 10),
        ("ada", "lasso"): ("graded", 10),
        ("bo", "ridge_qr"): ("graded", 5),
        ("bo", "lasso"): ("missing", 0),
    }
    assert [finding["code"] for finding in results["bo", "ridge_qr"]["findings"]] == ["normal-equations"]
    assert sorted(page.name for page in (tmp_path / "out" / "feedback").iterdir()) == ["ada.html", "bo.html"]


def test_workers_that_share_a_large_class_give_what_one_job_gives(
    tmp_path, write_class, source_of, monkeypatch
):
    sources = [source_of("ridge_qr", name) for name in (None, "normal_equations", "column_result")]
    files = {f"s{i:02}/ridge_qr.py": f"N = {i}\n{sources[i % 3]}" for i in range(60)}
    files |= {f"s{i:02}/kfold.py": f"N = {i}\n{source_of('kfold')}" for i in range(33)}
    folder = write_class(tmp_path / "class", files)
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    for jobs in "12":
        words = ["grade", folder, "--out", tmp_path / jobs, "--seed", "3", "--jobs", jobs]
        subprocess.run([sys.executable, "-m", "numgrade", *words], check=True, stdout=subprocess.DEVNULL)
        assert list(temporary.iterdir()) == []
    assert (tmp_path / "1/results.json").read_bytes() == (tmp_path / "2/results.json").read_bytes()


def test_a_mistake_in_a_plan_that_a_worker_makes_stops_the_run(slow_class, tmp_path, run_numgrade):
    course = tmp_path / "course"
    shutil.copytree(BUNDLED / "exercises" / "ridge_qr", course / "exercises" / "ridge_qr")
    shutil.copytree(BUNDLED / "reference", course / "reference")
    with (course / "exercises/ridge_qr/hidden_checks.py").open("a", encoding="utf-8") as checks:
        checks.write("\ndef test_unpriced(submission): pass\n")
    run = run_numgrade("grade", slow_class[0], "--out", tmp_path / "out", "--course", course, "--jobs", 2)
    assert (run.returncode, run.stderr.count("\n")) == (2, 1)
    assert "test_unpriced has no points" in run.stderr
    assert not (tmp_path / "out" / "grades.csv").exists()


def test_a_second_run_regrades_only_what_changed(small_class, tmp_path, run_numgrade, read_results):
    course = tmp_path / "course"
    for name in ("ridge_qr", "lasso"):
        shutil.copytree(BUNDLED / "exercises" / name, course / "exercises" / name)
    shutil.copytree(BUNDLED / "reference", course / "reference")

    def written(*options):
        run = run_numgrade(
            "grade", small_class, "--out", tmp_path / "out", "--course", course, "--jobs", 1, *options
        )
        return int(run.stdout.split()[2])

    assert written() == 3
    assert written("--lang", "zh-Hant") == 0
    assert "條件數" in (tmp_path / "out" / "feedback" / "bo.html").read_text(encoding="utf-8")
    shutil.copy(small_class / "ada" / "ridge_qr.py", small_class / "bo")
    assert written() == 0  # The same work has been graded for ada.
    checks = course / "exercises" / "lasso" / "hidden_checks.py"
    checks.write_text(checks.read_text(encoding="utf-8").replace("points(3,", "points(5,"), encoding="utf-8")
    assert written() == 1
    assert written("--seed", 7, "-e", "ridge_qr") == 2
    assert [result["score"] for result in read_results(tmp_path / "out").values()] == [10, 12, 10, 0]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_run_that_is_stopped_carries_on(slow_class, tmp_path, run_numgrade, how):
    folder, grades = slow_class
    process = start_grading(folder, tmp_path)
    helpers = process.children(recursive=True)
    process.send_signal(how)
    process.wait()
    alive = psutil.wait_procs(helpers, timeout=3)[1]
    assert [p for p in alive if p.status() != psutil.STATUS_ZOMBIE] == []
    assert not (tmp_path / "grades.csv").exists()
    run = run_numgrade("grade", folder, "--out", tmp_path)
    assert "0 unchanged" not in run.stdout.replace("10 unchanged", "")
    assert (tmp_path / "grades.csv").read_bytes() == grades


def test_a_full_disk_loses_nothing(slow_class, tmp_path, monkeypatch):
    folder, grades = slow_class
    job, write_whole, room = (
        Job(load_course(BUNDLED), folder, tmp_path, 0, "en", 2),
        store.write_whole,
        iter(range(7)),
    )

    def write_until_full(path, content):
        if path.parent.name == "verdicts" and next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        write_whole(path, content)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(store, "write_whole", write_until_full)
        grade_class(job)
    assert grade_class(job).unchanged == 7
    assert (tmp_path / "grades.csv").read_bytes() == grades


def test_a_second_run_on_the_same_folder_is_refused(slow_class, tmp_path, run_numgrade):
    folder, grades = slow_class
    first = start_grading(folder, tmp_path)
    first.suspend()
    second = run_numgrade("grade", folder, "--out", tmp_path)
    first.resume()
    assert (second.returncode, first.wait()) == (2, 0)
    assert "Another run" in second.stderr
    assert (tmp_path / "grades.csv").read_bytes() == grades


def test_a_killed_worker_is_nobodys_zero(slow_class, tmp_path, run_numgrade, read_results):
    folder, grades = slow_class
    process = start_grading(folder, tmp_path, "--jobs", "2")
    next(child for child in process.children() if child.children()).kill()
    assert process.wait() == 1
    undisturbed = read_results(folder.with_name("out"))
    assert all(r["score"] in (None, undisturbed[key]["score"]) for key, r in read_results(tmp_path).items())
    assert run_numgrade("grade", folder, "--out", tmp_path).returncode == 0
    assert (tmp_path / "grades.csv").read_bytes() == grades


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["class", "--out", "out", "-e", "rigde"], "No exercise is named rigde"),
        (["absent", "--out", "out"], "absent"),
        (["class", "--out", "theirs"], "did not write"),
        (["class", "--out", "class/out"], "inside the submissions"),
        (["class", "--out", "out", "--course", "theirs"], "not a course"),
    ],
)
def test_wrong_usage_gets_one_line_and_changes_nothing(
    small_class, tmp_path, write_class, run_numgrade, words, cause
):
    write_class(tmp_path, {"theirs/grades.csv": "precious"})
    before = sorted(tmp_path.rglob("*"))
    run = run_numgrade("grade", *words, cwd=tmp_path)
    assert (run.returncode, run.stderr.count("\n"), run.stdout) == (2, 1, "")
    assert cause in run.stderr
    assert sorted(tmp_path.rglob("*")) == before


def test_unconfined_is_recorded(small_class, tmp_path, run_numgrade, read_results):
    run_numgrade("grade", small_class, "--out", tmp_path / "out", "--unconfined", "-e", "ridge_qr")
    assert [result["confined"] for result in read_results(tmp_path / "out").values()] == [False, False]


def test_a_system_that_cannot_confine_refuses_to_grade_but_verifies(
    small_class, tmp_path, write_class, run_numgrade
):
    lacking = write_class(tmp_path / "lacking", {"pyseccomp.py": "raise RuntimeError('no libseccomp')"})
    env = {**os.environ, "PYTHONPATH": str(lacking)}
    refused = run_numgrade("grade", small_class, "--out", tmp_path / "out", env=env)
    assert refused.returncode == 2
    assert "cannot be confined" in refused.stderr and "--unconfined" in refused.stderr
    assert not (tmp_path / "out" / "grades.csv").exists()
    assert run_numgrade("verify", "-e", "ridge_qr", "--seeds", 1, env=env).returncode == 0
