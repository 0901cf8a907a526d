"""Work unlike the main class, and the probes as a plain pytest file calls them."""

import signal
import subprocess
import sys
import time
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path
from types import FrameType

import numpy as np
from classes import CORE, EXERCISES, source_of, write, write_class
from measuring import grade, measure, row
from threadpoolctl import threadpool_limits

from numgrade import probes, strategies
from numgrade.checks.judge import judge
from numgrade.checks.loader import Loader
from numgrade.grading.planning import make_plan
from numgrade.grading.scheduler import available_cores
from numgrade.model.limits import MIB
from numgrade.model.work import Work
from numgrade.runtime.session import Session

STUDENTS = 40
# The first is seen to repeat itself. The second never does, so only the time limit ends it.
_LOOPS = {
    "loops for ever": "while True:\n        pass",
    "counts for ever": "while lam > -1:\n        lam += 1",
}
_DATA_CHECK = '''from numgrade.checks import points

@points(1)
def test_total(submission, reference):
    """Total"""
    assert submission.total == reference.total
'''


def other_classes(root: Path) -> None:
    """Each against the same number of the main class's notebooks."""

    def compare(what: str, folder: Path, notebooks: int, *options: object) -> float:
        return show(what, grade(folder, *options).seconds / notebooks)

    def show(what: str, each: float) -> float:
        row(what, f"{1000 * each:.0f} ms a notebook against {1000 * usual:.0f} ms", f"{each / usual:.1f}×")
        return each

    count = STUDENTS * len(CORE)
    usual = grade(write_class(root / "usual", STUDENTS)).seconds / count
    heavy = write_class(root / "heavy", STUDENTS, CORE[1:], partial(source_of, heavy=True))
    each = compare("work that uses scikit-learn or pandas", heavy, 3 * STUDENTS)
    show("the same, without the time inside those libraries", each - _library_seconds() / available_cores())
    classes = write_class(root / "classes", 2 * STUDENTS, ["ridge_or_lasso", "case_study"])
    compare("classes, variables and a data file", classes, count, "-e", "ridge_or_lasso", "-e", "case_study")
    compare("20 saved plots in each notebook", write_class(root / "plots", STUDENTS, plots=20), count)
    for what, loop in _LOOPS.items():
        loops = write_class(root / what, count, CORE[:1], partial(_one_in_ten, loop))
        compare(f"one in ten {what}", loops, count)
    compare("a supplied file of 200 MB", _with_large_file(root, count), count, "--course", root / "course")
    with _DaskCluster() as address:
        compare("on a Dask cluster of two local workers", root / "usual", count, "--scheduler", address)


def _one_in_ten(loop: str, name: str, student: int) -> str:
    return source_of(name, student) if student % 10 else f"def ridge_qr(A, b, lam):\n    {loop}\n# {student}"


def _library_seconds() -> float:
    """The CPU time that a notebook spends in pandas and scikit-learn, sampled here once they are warm."""
    plans, samples = {name: make_plan(EXERCISES[name], 0) for name in CORE[1:]}, []

    def sample(_: int, frame: FrameType | None) -> None:
        files = [outer.f_code.co_filename for outer, _ in traceback.walk_stack(frame)]
        samples.append(any("/pandas/" in file or "/sklearn/" in file for file in files))

    def judge_all(students: int) -> None:
        for (name, plan), student in product(plans.items(), range(students)):
            work = Work.from_source(f"{name}.py", source_of(name, student, heavy=True))
            judge(plan, Loader(plan, work, Session({"__name__": name}, MIB)))

    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        judge_all(STUDENTS // 4)
        began = time.process_time()
        signal.signal(signal.SIGPROF, sample)
        signal.setitimer(signal.ITIMER_PROF, 0.01, 0.01)
        judge_all(STUDENTS)
        signal.setitimer(signal.ITIMER_PROF, 0)
    return (time.process_time() - began) * np.mean(samples) / (len(plans) * STUDENTS)


def _with_large_file(root: Path, students: int) -> Path:
    answer = 'import numpy as np\n\ntotal = float(np.load("data.npy", mmap_mode="r")[:1000].sum())\n'
    measure("numgrade", "init", root / "course")
    files = {"exercise.toml": 'title = "Data"', "stub.py.j2": "total = ...", "hidden_checks.py": _DATA_CHECK}
    for name, text in (files | {"public_checks.py": "", "files/data.npy": ""}).items():
        write(root / "course/exercises/data" / name, text)
    np.save(root / "course/exercises/data/files/data.npy", np.arange(25e6))
    write(root / "course/reference/data.py", answer)
    for student in range(students):
        write(root / "large" / f"s{student}" / "data.py", f"{answer}print({student})")
    return root / "large"


class _DaskCluster:
    def __enter__(self) -> str:
        start = (
            "from distributed import LocalCluster\n"
            "with LocalCluster(n_workers=2, threads_per_worker=1, host='127.0.0.1', dashboard_address=None) as c:\n"
            "    print(c.scheduler_address, flush=True)\n"
            "    __import__('sys').stdin.read()"
        )
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self._process = subprocess.Popen([sys.executable, "-c", start], text=True, **pipes)
        return self._process.stdout.readline().strip()

    def __exit__(self, *_: object) -> None:
        self._process.communicate("")


def plain_probes(_: Path) -> None:
    """Each on a small and a large case, in calls of the function that it probes."""
    rng = np.random.default_rng(0)

    def solve(X, y):
        Q, R = np.linalg.qr(X)
        return np.linalg.solve(R, Q.T @ y)

    def predict(X, y, folds):
        predictions = np.empty(len(y))
        for train, test in folds:
            predictions[test] = X[test] @ solve(X[train], y[train])
        return predictions

    def leaky(X, y, folds):
        return predict(X - X.mean(axis=0), y, folds)

    for n, p in [(20, 6), (2000, 30)]:
        case = strategies.regression_data(rng, n, p)
        folded = {**case, "folds": strategies.make_folds(rng, [n // 5] * 5)}
        train = probes.training_rows(folded["folds"], n)
        may_depend = {"X": probes.with_own_row(train), "y": train}
        for probe, function, given, *rest in [
            (probes.assert_matches, solve, case),
            (probes.assert_inputs_unchanged, solve, case),
            (probes.assert_no_gram, solve, case),
            (probes.assert_avoids, solve, case, ["*.lstsq"]),
            (probes.assert_no_leak, predict, folded, may_depend),
            (probes.assert_no_leak, leaky, folded, may_depend),
        ]:
            arguments = (solve, given) if probe is probes.assert_matches else (given, *rest)
            seconds, call = (
                _seconds(partial(probe, function, *arguments)),
                _seconds(partial(function, **given)),
            )
            what = f"`{probe.__name__}`{', with a leak' * (function is leaky)}, {n}×{p}"
            row(what, f"{1000 * seconds:.1f} ms against {1000 * call:.2f} ms", f"{seconds / call:.0f} calls")


def _seconds(action: Callable[[], object]) -> float:
    runs = []
    for _ in range(3):
        began = time.perf_counter()
        with suppress(AssertionError):
            action()
        runs.append(time.perf_counter() - began)
    return min(runs)
