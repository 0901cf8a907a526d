"""`verify --mutants`: the changes that it makes, and what it says of them."""

import numpy as np
import pytest

from numgrade.course.model import load_course
from numgrade.course.scaffold import add_exercise, start_course
from numgrade.verify.equivalence import compare
from numgrade.verify.mutations import mutants_of
from numgrade.verify.scenarios import variations

REFERENCE = """import numpy as np


def centre(x):
    if len(x) == 2:
        return x - (x[0] + x[1]) / 2
    return np.asarray(x) - np.mean(x)
"""


def changed_lines(body):
    return {mutant.diff[-1][2:] for mutant in mutants_of(f"import numpy as np\ndef f(x):\n    {body}\n")}


@pytest.mark.parametrize(
    ("line", "mutated"),
    [
        ("return x * (x + 1)", "return x * (x - 1)"),
        ("return 2 * x ** 3 / x", "return 2 * (x * 3) / x"),
        ("return 0 < x < 5", "return 0 < x <= 5"),
        ("return x.mean(axis=0)", "return x.mean()"),
        ("return x.mean(axis=0)", "return x.mean(axis=1)"),
        ("return np.sqrt(x).T  # ‖x‖", "return x.T  # ‖x‖"),
        ("return 'λ', x.copy()", "return 'λ', x"),
        ("return x < 1e-10", "return x < 1e-05"),
        ("return x[1:-1]", "return x[1:]"),
        ("x -= x[0]", "pass"),
    ],
)
def test_each_kind_of_slip_is_tried(line, mutated):
    assert mutated in changed_lines(line)


def test_prose_and_annotations_are_left_alone():
    source = 'def f(x: int | None) -> int | None:\n    """Why."""\n    raise ValueError("no " + str(x))\n'
    assert [mutant.diff[-1] for mutant in mutants_of(source)] == ["+ pass"]


def test_variations_keep_signs_and_row_numbers():
    found = list(variations((np.array([[1.5, 2.5], [3.5, 4.5]]), np.array([1, 0]), 1, 0.5)))
    assert all((A >= 0).all() and rows.tolist() == [1, 0] and k > 0 and lam >= 0 for A, rows, k, lam in found)
    assert any(A.shape == (2, 2) and (A[:, 0] == A[:, 1]).all() for A, *_ in found)


def test_a_seed_is_never_tried_as_a_size():
    assert max(max(n, k) for n, k, _ in variations((12, 3, 987_654))) == 24


@pytest.fixture
def root(tmp_path):
    start_course(tmp_path / "course", load_course(), ())
    add_exercise(tmp_path / "course", "centre")
    (tmp_path / "course/course.toml").write_text("seed = 0\n", encoding="utf-8")
    return tmp_path / "course"


def test_a_difference_needs_more_than_rounding_and_a_loop_is_one(root):
    with (root / "exercises/centre/exercise.toml").open("a", encoding="utf-8") as file:
        file.write("\n[limits]\ncpu_seconds = 0.2\n")
    bodies = ["return (3 * x - 3 * x.mean()) / 3", "x -= x.mean(); return x", "while True: pass"]
    found = compare(load_course(root).exercises()[0], 0, [f"def centre(x):\n    {b}" for b in bodies])
    assert [bool(example) for example in found.examples] == [False, True, True]


def test_what_a_known_right_solution_does_too_is_no_difference(root):
    exercise = load_course(root).exercises()[0]
    mutant = "def centre(x):\n    return x - x.mean() + (len(x) == 2)\n"
    assert compare(exercise, 0, [mutant]).examples != [None]
    (exercise.folder / "solutions/right/pairs.py").write_text(mutant, encoding="utf-8")
    assert compare(exercise, 0, [mutant]).examples == [None]


def test_a_branch_that_no_case_takes_is_listed_with_a_call_that_takes_it(root, run_numgrade):
    (root / "reference/centre.py").write_text(REFERENCE, encoding="utf-8")
    done = run_numgrade("verify", "--mutants", "--jobs", 1, "--course", root)
    assert done.returncode == 1, done.stderr
    assert "centre.py:6: this change gets full marks" in done.stdout
    assert (
        "- return x - (x[0] + x[1]) / 2\n      + return x + (x[0] + x[1]) / 2\n      call: centre("
        in done.stdout
    )
    assert (
        "centre.py:7" not in done.stdout
    )  # Each is caught, but for dropping np.asarray, which changes nothing.
