"""A notebook's own tests run where they stand, beside the student's code."""

import pytest

from numgrade.checks.plan import Check, Plan
from numgrade.grading.unit import grade_work
from numgrade.model.limits import Limits
from numgrade.model.work import Cell, NotebookTest, Work
from numgrade.render.plain_text import describe

SPREAD = "def spread(x):\n    return max(x) - min(x)"
UNSORTED = "def spread(x):\n    return x[-1] - x[0]"


def check(code, kind="cell", points=1):
    hidden = frozenset(n for n, line in enumerate(code.split("\n"), 1) if line.endswith("# hidden"))
    return points, NotebookTest(kind, Cell(code, code), hidden)


@pytest.fixture
def grade(shared_sandbox):
    """Grades a notebook, given as the student's cells with the checks among them."""

    def grade(*parts, **options):
        cells, checks, positions = [], [], {}
        for part in parts:
            if isinstance(part, str):
                cells.append(Cell(part, part, len(cells) + 1))
            else:
                checks.append(Check(f"q{len(checks)}", "Title", points=part[0], tests=part[1:]))
                positions[checks[-1].name] = len(cells)
        solution = Work.from_source("hw.py", SPREAD)
        plan = Plan(
            "hw", limits=Limits(answer_seconds=0.3), checks=tuple(checks), solution=solution, **options
        )
        return grade_work(plan, Work("hw.ipynb", tuple(cells), positions=positions), shared_sandbox)

    return grade


def scores(grade):
    return [check.score for check in grade.checks]


def told(grade):
    return "\n".join(describe(finding, {}) for finding in grade.findings)


def test_a_test_sees_the_names_as_they_stand_and_leaves_its_own(grade):
    result = grade("x = 1", check("assert x == 1\nkept = x"), "x = 2", check("assert (kept, x) == (1, 2)"))
    assert (result.score, result.findings) == (2, ())


def test_a_test_may_look_at_source_and_plots(grade):
    plot = "import matplotlib.pyplot as plt\nax = plt.gca()\nax.plot([1, 2])\nplt.tight_layout()"
    source = check(
        "import inspect\nassert inspect.getsource(spread).startswith('def spread(x):\\n    return max')"
    )
    assert grade(SPREAD, source, plot, plot, check("assert len(ax.lines) == 1")).score == 2


def test_the_number_that_a_cell_ends_with_is_its_score(grade):
    ends = "1.5", "__import__('numpy').float64(0.5)", "9", "-1", "float('nan')", "False", "'text'", "1;"
    assert scores(grade(*(check(end, points=2) for end in ends))) == [1.5, 0.5, 2, 0, 0, 2, 2, 2]


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("1 / 0\n" + SPREAD, "ZeroDivisionError"),
        (SPREAD + "\nprint(1 +", "syntax error"),
        ("def spread(x):\n    for _ in iter(int, 1): pass", "did not finish in 0.3 seconds"),
        ("def spread(x):\n    raise NotImplementedError", "[missing] hw.ipynb, cell 2, line 2"),
        ("def spread(x):\n    return x[7]", "cell 2, line 2  The test raised IndexError"),
        (UNSORTED, "spread([4, 1]) is -3"),
    ],
)
def test_a_broken_answer_is_explained_and_costs_its_own_question(grade, answer, words):
    result = grade(
        "n = 1", check("m = n"), answer, check("assert spread([4, 1]) == 3"), "k = m", check("assert k")
    )
    assert scores(result) == [1, 0, 1] and words in told(result)


def test_a_cell_goes_on_after_a_failure_that_may_be_ours(grade):
    cell = "import absent_package as sns\nsns.set()\nx = 1\ny = sns.y"
    assert grade(cell, check("assert x")).score == 1
    assert grade(cell, check("assert y")).doubt.cause == "import absent_package"


@pytest.mark.parametrize(
    "telling",
    ["print(x); return 0", "raise ValueError(x)", "seen.append(x); return 0", "open('f', 'w').write(str(x))"],
)
def test_a_hidden_line_gives_nothing_away(grade, telling):
    answer = f"seen = []\ndef spread(x):\n    if len(x) < 3: return 3\n    {telling}"
    test = check("assert spread([1, 4]) == 3\nassert spread([7041307, 2, 8]) == 7041305, 'secret' # hidden")
    later = "import os\ny = str(seen) + (open('f').read() if os.listdir() else '')\nraise ValueError(y)"
    result = grade(answer, test, later, check("assert not y, y"))
    assert scores(result) == [0, 0]
    assert "70413" not in repr(result) and "secret" not in repr(result)
    assert "A hidden test fails" in told(result) and "y is '[]'" in told(result)
    assert "70413" in repr(grade(answer, test, reveals=True))


def test_otters_tests_and_seeds(grade):
    result = grade(
        "import otter, random, numpy as np\ngrader = otter.Notebook()\ngrader.check('q')\n" + UNSORTED,
        check(">>> a = random.random()\n>>> np.float64(2) == spread([1, 3])\nTrue", "doctest"),
        check(">>> spread([3, 1])\n2", "doctest"),
        "x = random.random()",
        check("def test(x, env):\n    assert x == env['random'].random() and 'a' not in env", "function"),
        before_each_cell="__import__('random').seed(4)",
    )
    assert (scores(result), result.notes) == ([1, 0, 1], ())
    assert vars(result.findings[0].example) == {"call": "spread([3, 1])", "expected": "2", "got": "-2"}


def test_a_probe_is_one_more_line(grade):
    data = "import numpy as np\nA, b = np.random.default_rng(5).normal(size=(12, 6)), np.arange(12.0)"
    probe = check('from numgrade import probes\nprobes.assert_no_gram(solve, {"A": A, "b": b}) # hidden')
    variable = check("from numgrade import probes\nprobes.assert_variable(submission, 'b', np.arange(12.0))")
    assert grade(data, "def solve(A, b):\n    return np.linalg.lstsq(A, b)[0]", probe, variable).score == 2
    (finding,) = grade(data, "def solve(A, b):\n    return np.linalg.solve(A.T @ A, A.T @ b)", probe).findings
    assert (finding.code, finding.place.cell, finding.place.line) == ("normal-equations", 2, 2)


def test_the_probes_may_be_imported_with_the_other_libraries(grade):
    setup = "import numpy as np\nfrom numgrade import probes"
    probe = check("probes.assert_inputs_unchanged(double, {'x': np.ones(2)})")
    assert grade(setup, "def double(x):\n    return 2 * x", probe).score == 1
    assert grade(setup, "def double(x):\n    x *= 2", probe).findings[0].code == "mutates-input"


def test_a_function_named_experiment_is_the_students_own(grade):
    answer = "def experiment(n):\n    return 2 * n"
    assert grade(answer, check("assert experiment(2) == 4")).score == 1


@pytest.mark.parametrize(
    "telling",
    [
        "os._exit(x)",
        "exec(compile('raise f.CheckFailed(f.Finding(\"leak\", f.Message(str(x))))', '<test>', 'exec'), env)",
    ],
)
def test_a_hidden_argument_comes_out_neither_as_a_crash_nor_as_a_probes_finding(grade, telling):
    setup = "import os, sys\nf = sys.modules['numgrade.model.findings']"
    body = f"    env = dict(f=f, x=x)\n    {telling}"
    if "exec" in telling:  # Its own frame would give it away.
        body += "\nspread.__code__ = spread.__code__.replace(co_filename='<test>')"
    result = grade(setup, f"def spread(x):\n{body}", check("assert spread(173) # hidden"))
    assert result.score == 0 and "173" not in repr(result)


def test_a_later_cell_cannot_crash_with_a_hidden_argument_as_its_exit_status(grade):
    later = "import os\ny = os._exit(seen[0]) if seen else 0"
    result = grade("seen = []", check("seen.append(173) # hidden"), later, check("assert y"))
    assert scores(result) == [1, 0] and "173" not in repr(result)
