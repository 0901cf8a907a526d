"""Noise costs nothing, a failure costs only what needs it, and our own failure costs nobody."""

import dataclasses
import threading
from contextlib import suppress

import psutil
import pytest

from numgrade.checks.plan import Plan
from numgrade.grading.unit import grade_work, open_program
from numgrade.model.limits import Limits
from numgrade.model.work import Cell, Work

QUICK = Limits(cpu_seconds=0.4, memory_mib=300, output_mib=1, scratch_mib=1, threads=8)


@pytest.fixture
def grade(plan_of, shared_sandbox):
    def grade(source, exercise="ridge_qr", modules=None):
        work = (
            source
            if isinstance(source, Work)
            else Work(f"{exercise}.py", (Cell(source, source),), modules or {})
        )
        return grade_work(dataclasses.replace(plan_of(exercise), limits=QUICK), work, shared_sandbox)

    return grade


def body(*lines):
    return "import numpy as np, os, time\ndef ridge_qr(A, b, lam):\n" + "".join(
        f"    {line}\n" for line in lines
    )


@pytest.mark.parametrize(
    ("statement", "note"),
    [
        ("1 / 0", "raised ZeroDivisionError"),
        ("print(1 +", "syntax error"),
        ("return 3", "syntax error"),
        ("raise SystemExit", "calls exit()"),
        ("input()", "waits for input"),
        ("__import__('os')._exit(3)", "exit status 3"),
        ("__import__('ctypes').string_at(0)", "Segmentation fault"),
        ("while True: pass", "can never finish"),
        ("for _ in iter(int, 1): pass", "did not finish"),
        ("__import__('time').sleep(1000)", "did not finish"),
        ("hoard = bytearray(10**10)", "memory"),
        ("for i in range(9999): print('x' * 1000)", "printed more"),
    ],
)
def test_noise_is_noted_and_costs_nothing(grade, source_of, statement, note):
    result = grade(f"{statement}\n{source_of('ridge_qr')}")
    assert (result.score, result.findings) == (10, ())
    assert [(n.place.line, note in str(n.message)) for n in result.notes] == [(1, True)]


@pytest.mark.parametrize(
    ("lines", "code", "words"),
    [
        (["while np.linalg.norm(b) >= 0: b = -b"], "limit", "can never finish"),
        (["while lam > -1: lam += 1"], "limit", "did not finish"),
        (["time.sleep(1000)"], "limit", "did not finish"),
        (["return np.ones(10**9)"], "limit", "memory"),
        (["return np.ones(2 * 10**6)"], "limit", "far more data"),
        (["return iter(int, 1)"], "limit", "far more data"),
        (["for i in range(9999): print('x' * 1000)"], "limit", "printed more"),
        (["for i in range(9): open(str(i), 'w').write('x' * 10**6)", "time.sleep(9)"], "limit", "of files"),
        (
            ["import threading", "for _ in range(12): threading.Timer(9, int).start()", "time.sleep(9)"],
            "limit",
            "threads",
        ),
        (["os.abort()"], "error", "ended the whole"),
        (["raise KeyboardInterrupt"], "error", "ended the whole"),
        (
            ["for fd in range(3, 30):", "    try: os.write(fd, b'junk' * 9)", "    except OSError: pass"],
            "error",
            "connection",
        ),
        (["return ridge_qr(A, b, lam)"], "error", "RecursionError"),
        (["raise ValueError('\\ud800 \\x1b[2J')"], "error", "ValueError: \ufffd \ufffd[2J"),
        (["return np.zeros((A.shape[1], 1))"], "wrong-result", "is a column"),
        (["pass"], "wrong-result", "None"),
        (["raise NotImplementedError"], "missing", "not written yet"),
    ],
)
def test_a_failing_function_gets_zero_and_the_cause(grade, lines, code, words):
    result = grade(body(*lines))
    assert (result.status, result.score, result.findings[0].code) == ("graded", 0, code)
    assert words in str(result.findings[0].message)


@pytest.mark.parametrize(
    "loop",
    [
        "import time\nend = time.time() + 0.05\nwhile time.time() < end: pass",
        "from numpy.random import rand\nwhile rand() > 1e-5: pass",
        "left = iter([1] * 9000 + [0])\nwhile next(left): pass",
        "def step(n=[0]):\n    n[0] += 1\n    return n[0]\nwhile step() < 9000: pass",
        "n = 0\ndef step():\n    global n\n    n += 1\n    return n < 9000\nwhile step(): pass",
        "def ones():\n    while True: yield 1\nfor _ in zip(range(9000), ones()): pass",
        "for _ in [0] * 9000:\n    while True: break",
    ],
)
def test_a_loop_that_only_looks_stuck_runs_to_its_end(shared_sandbox, loop):
    with open_program(Plan("a"), Work.from_source("a.py", loop), shared_sandbox) as program:
        program.advance()
        assert not program.passed_over


def test_a_loop_costs_only_the_checks_of_that_function(grade, source_of):
    result = grade(
        source_of("choose_lambda") + "def search_lambda(f, *_):\n    while True: f(1.0)", "choose_lambda"
    )
    assert {c.name for c in result.checks if c.outcome != "passed"} == {"test_search", "test_search_gives_up"}
    assert [finding.code for finding in result.findings] == ["limit"]


def test_a_crash_on_one_edge_costs_only_that_check(grade, source_of):
    result = grade(
        source_of("ridge_qr").replace(
            'raise ValueError("lam must not be negative")', "__import__('os').abort()"
        )
    )
    assert [c.name for c in result.checks if c.outcome != "passed"] == ["test_rejects_negative_lam"]


def test_a_lacking_name_points_to_the_statement_that_failed(grade):
    (finding,) = grade("x = 1\nscale = open('absent.txt').read()\n" + body("return scale * b")).findings
    assert (finding.code, finding.place.line) == ("error", 2)
    assert "scale was never defined" in str(finding.message)


def test_functions_that_parse_are_graded_beside_one_that_does_not(grade, source_of):
    result = grade(source_of("choose_lambda").replace("max_rounds=5):", "max_rounds=5)"), "choose_lambda")
    assert result.score == 7.5
    assert "search_lambda was never defined" in str(result.findings[0].message)


def test_a_traceback_holds_only_the_students_lines(grade):
    (finding,) = grade(
        "def solve(A):\n    return np.linalg.inv(A[:0, 0])\n" + body("return solve(A)")
    ).findings
    assert [place.line for place in finding.trace] == [5, 2]


def test_bad_arguments_to_a_callback_are_the_students_error(grade, source_of):
    result = grade(source_of("choose_lambda") + "def search_lambda(f, *_):\n    return f()", "choose_lambda")
    assert [(f.code, "TypeError" in str(f.message)) for f in result.findings] == [("error", True)]


def test_noise_in_the_students_own_module_costs_nothing(grade, source_of):
    modules = {
        "mine/solver.py": "open('absent')\nfor _ in iter(int, 1): pass\nimport os\nos._exit(1)\n"
        + source_of("ridge_qr")
    }
    assert (
        grade("import seaborn_absent, numpy\nfrom mine.solver import ridge_qr", modules=modules).score == 10
    )


def test_the_handouts_own_cells_are_not_run(grade, source_of):
    sources = [source_of("ridge_qr"), "from numgrade.selfcheck.notebook import check\ncheck('x', {})"]
    sources.append("def experiment():\n    1 / 0\nexperiment()")
    result = grade(Work("a.ipynb", tuple(Cell(s, s, n) for n, s in enumerate(sources, 1))))
    assert (result.score, result.notes) == (10, ())


def test_threads_and_parallel_scikit_learn_work(grade_with):
    result = grade_with(
        "choose_lambda",
        """
        from concurrent.futures import ThreadPoolExecutor
        from sklearn.linear_model import Ridge
        from sklearn.model_selection import cross_val_score

        def ridge_cv_error(X, y, folds, lam):
            options = dict(cv=folds, n_jobs=-1, scoring="neg_mean_squared_error")
            with ThreadPoolExecutor(2) as pool:
                return -pool.submit(cross_val_score, Ridge(lam, fit_intercept=False), X, y, **options).result().mean()
        """,
    )
    assert result.score == 10


def test_a_child_that_the_system_kills_needs_attention(plan_of, source_of, shared_sandbox):
    def kill_the_child(stop):
        while not stop.wait(0.05):
            for server in psutil.Process().children():
                with suppress(psutil.NoSuchProcess):
                    for child in (
                        server.children() if "numgrade.sandbox.fork_server" in server.cmdline() else []
                    ):
                        child.kill()

    stop = threading.Event()
    threading.Thread(target=kill_the_child, args=[stop]).start()
    result = grade_work(
        plan_of("ridge_qr"), Work.from_source("a.py", body("time.sleep(1.5)")), shared_sandbox
    )
    stop.set()
    assert (result.status, result.score) == ("needs-attention", None)
    right = Work.from_source("a.py", source_of("ridge_qr"))
    assert grade_work(plan_of("ridge_qr"), right, shared_sandbox).score == 10


def test_far_too_much_code_needs_attention(grade):
    assert grade("x = 1\n" * 200_000).status == "needs-attention"


def test_a_limit_that_the_reference_cannot_meet_is_nobodys_zero(plan_of, source_of, shared_sandbox):
    plan = dataclasses.replace(plan_of("ridge_qr"), limits=Limits(reply_mib=0.0001))
    result = grade_work(plan, Work.from_source("a.py", source_of("ridge_qr", "householder")), shared_sandbox)
    assert (result.score, "exercise.toml" in str(result.reason)) == (None, True)


def test_many_slow_statements_cost_nothing(grade, source_of):
    result = grade(source_of("ridge_qr") + "import time\n" + "time.sleep(0.3)\n" * 8)
    assert (result.score, bool(result.notes)) == (10, True)


def test_work_that_cannot_be_watched_needs_attention(grade, source_of):
    result = grade(
        source_of("ridge_qr").replace("    n = ", "    __import__('sys').settrace(None)\n    n = ")
    )
    assert (result.score, "cannot be watched" in str(result.reason)) == (None, True)


def test_objects_that_only_look_like_matrices_do_not_upset_the_watcher(grade, source_of):
    odd = "class Table:\n    columns = toarray = None\n"
    assert grade(odd + source_of("ridge_qr").replace("    n = ", "    table = Table()\n    n = ")).score == 10


def test_a_relative_import_and_raw_output_work(grade, source_of):
    mine = source_of("ridge_qr").replace(
        "    n = ", "    __import__('sys').stdout.buffer.write(b'x')\n    n = "
    )
    assert grade("from .mine import ridge_qr", modules={"mine.py": mine}).score == 10


def test_time_asleep_on_macos_is_limited_and_left_to_a_person(grade, monkeypatch):
    """There psutil calls every process running."""
    monkeypatch.setattr("sys.platform", "darwin")
    monkeypatch.setattr(psutil.Process, "status", lambda _: psutil.STATUS_RUNNING)
    assert grade(body("time.sleep(1000)")).doubt.cause == "idle on macOS"
