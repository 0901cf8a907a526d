"""What the judge makes of a check's failure: whose fault it is, which case is shown, and what else is known."""

import re

import numpy as np
import pytest

STUB = """
def mean(x):
    raise NotImplementedError

def centre(x):
    raise NotImplementedError
"""
MEAN = "def mean(x):\n    return np.sum(x) / x.size\n"
CENTRE = "def centre(x):\n    return x - mean(x)\n"
CHECKS = """
@points(4)
@settings(max_examples=1)
@given(rng=strategies.generators())
def test_mean(submission, reference, rng):
    "Mean"
    shapes = [(3, 2), (4, 3), (2, 2), (2, 3), (3, 5), (5, 2), (2, 6), (40, 1)]
    for x in following(submission.mean, [rng.normal(size=shape).round(3) for shape in shapes], first=4):
        probes.assert_matches(submission.mean, reference.mean, {"x": x})

@points(2)
@given(rng=strategies.generators())
def test_centre(submission, reference, rng):
    "Centre"
    probes.assert_matches(submission.centre, reference.centre, {"x": rng.normal(size=(2, 2)).round(3)})
"""


@pytest.fixture
def grade(homework):
    return homework(STUB, MEAN + CENTRE, CHECKS)


def blamed(grade):
    return grade.score, [finding.function for finding in grade.findings]


def test_a_function_is_not_blamed_for_the_one_that_it_calls(grade):
    wrong = MEAN.replace("x.size", "7")
    assert blamed(grade(wrong + CENTRE)) == (2, ["mean"])
    assert blamed(grade(wrong + "def helper(x): return mean(x)\ndef centre(x): return x - helper(x)")) == (
        2,
        ["mean"],
    )
    assert blamed(grade(wrong + CENTRE.replace("-", "+"))) == (0, ["mean", "centre"])


def test_the_same_text_is_judged_alike_the_second_time(grade):
    """Its syntax tree is kept, and must not be marked twice."""
    source = MEAN.replace(":\n", ":\n    if x.ndim == 7: return 0\n") + CENTRE
    first = grade(source)
    assert [place.line for place in first.unreached] == [3] and grade(source) == first


def test_the_reference_never_answers_for_a_function_below(grade):
    assert grade("def mean(x): return (x - centre(x)).flat[0]\ndef centre(x): return mean(x)").score == 0


@pytest.mark.parametrize(
    "shortcut",
    [
        "match len(x):\n        case 40: return 0.0",
        "if len(x) > 30: return 0.0",
        "x = x[:30] if len(x) > 30 else x",
        "if len(x) > 30: return helper()",
    ],
)
def test_cases_go_on_until_a_branch_is_reached(grade, shortcut):
    source = "def helper(): return 1\n" + MEAN.replace("    return", f"    {shortcut}\n    return")
    assert blamed(grade(source + CENTRE)) == (2, ["mean"])


def test_straight_code_stops_early_and_a_guard_is_no_branch(grade):
    guarded = MEAN.replace(
        "    return", "    if x is None: raise ValueError\n    assert len(x) < 5\n    return"
    )
    result = grade(guarded + CENTRE)
    assert (result.score, result.unreached) == (6, ())


def test_a_branch_that_is_never_reached_is_reported_and_costs_nothing(grade):
    result = grade(MEAN.replace("    return", "    if len(x) > 999:\n        return 0\n    return") + CENTRE)
    assert (result.score, result.findings, [place.line for place in result.unreached]) == (6, (), [4])


def test_a_table_of_the_shown_cases_earns_nothing(grade):
    table = {}
    for _ in range(12):
        source = f"TABLE = {table}\ndef centre(x):\n    return TABLE.get(x[0, 0], x)\n"
        result = grade(MEAN + source)
        assert result.score == 4
        if not (example := result.findings[0].example):
            break
        x = eval(example.call, {"np": np, "centre": lambda x: x})
        table[float(x[0, 0])] = (x - x.mean()).tolist()
    assert len(table) == 8
    assert not re.search(r"\d", str(result.findings[0].message))


def details(result):
    return " ".join(map(str, result.findings[0].details))


def test_what_the_failing_cases_share_is_said(grade):
    wrong = MEAN.replace("x.size", "(len(x) * min(x.shape))")
    assert "only when x is wide" in details(grade(wrong + CENTRE))
    assert not details(grade(MEAN.replace("x.size", "7") + CENTRE))


def test_a_rebound_name_is_pointed_out(grade):
    result = grade("SCALE = 1\n" + MEAN.replace("return", "return SCALE *") + CENTRE + "SCALE = 3\n")
    assert "SCALE is set again further down (hw.py:7)" in details(result)


def test_a_line_is_marked_only_where_one_is_known(grade):
    assert grade(MEAN + CENTRE.replace("-", "+")).findings[0].place is None
    nan = "def centre(x):\n    a = x - x\n    b = a / a\n    return x + b\n"
    assert grade(MEAN + nan).findings[0].place.line == 6


def test_a_syntax_error_shows_no_call_and_no_advice(grade):
    (finding,) = grade(MEAN + CENTRE.replace("(x):", "(x)")).findings
    assert (finding.code, finding.example, finding.hint) == ("error", None, None)


def test_what_the_failing_call_printed_is_shown(grade):
    (finding,) = grade(MEAN + "def centre(x):\n    print('first', x[0, 0])\n    return x").findings
    first = eval(finding.example.call, {"np": np, "centre": lambda x: x[0, 0]})
    assert finding.printed == f"first {first}\n"


def test_the_students_own_experiment_runs(grade):
    for setup in ("global ONE; ONE = 1", "BOX.append(1)"):
        source = f"BOX, ONE = [], 0\ndef experiment():\n    {setup}\nexperiment()\n"
        assert grade(source + MEAN.replace("return", "return (ONE + len(BOX)) *") + CENTRE).score == 6


def test_plain_pytest_sees_the_students_exceptions_and_results(homework):
    checks = """
        @points(1)
        def test_value(submission):
            "Value"
            assert submission.experiment(2) + 1 == 3

        @points(2)
        def test_refuses(submission):
            "Refuses"
            with pytest.raises(ValueError, match="^negative$"):
                submission.experiment(-1)
    """
    right = "def experiment(x):\n    if x < 0: raise np.linalg.LinAlgError('negative')\n    return x"
    grade = homework("def experiment(x): raise NotImplementedError", right, checks)
    slips = [("np.linalg.LinAlg", "Key"), ("'negative'", "'no'"), ("x < 0", "False")]
    slips += [("x < 0", "True"), ("return x", "return 'two'"), ("return x", "return np.ones(2) * x")]
    assert grade(right).score == 3
    assert [grade(right.replace(*slip)).score for slip in slips] == [1, 1, 1, 0, 0, 0]


SOLVE = "def solve(A, b):\n    return np.linalg.lstsq(A, b, rcond=None)[0]\n"
METHOD = """
CASE = {"A": np.random.default_rng(0).normal(size=(9, 6)), "b": np.arange(9.0)}

@points(1)
def test_value(submission, reference):
    "Value"
    probes.assert_matches(submission.solve, reference.solve, CASE)

@points(1)
def test_method(submission, reference):
    "Method"
    probes.assert_matches(submission.solve, reference.solve, CASE)
    probes.assert_no_gram(submission.solve, CASE)
"""


def test_a_cache_hides_no_method(homework):
    grade = homework("def solve(A, b): raise NotImplementedError", SOLVE, METHOD)
    result = grade("""
        SEEN = {}
        def solve(A, b):
            key = A.tobytes(), b.tobytes()
            if key not in SEEN:
                SEEN[key] = np.linalg.solve(A.T @ A, A.T @ b)
            return SEEN[key]
    """)
    assert [finding.code for finding in result.findings] == ["normal-equations"]
    assert (
        grade(
            "SEEN = {}\n" + SOLVE.replace("return", "return SEEN.setdefault(A.tobytes(),").rstrip() + ")"
        ).score
        == 2
    )
