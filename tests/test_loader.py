"""A program runs up to a position and can be run again. What fails only here is served, or left to a person."""

import sys
from contextlib import contextmanager

import pytest

from numgrade.checks.importing import beside
from numgrade.checks.loader import Loader
from numgrade.checks.plan import Plan
from numgrade.grading.unit import grade_work, open_program
from numgrade.model.limits import Limits
from numgrade.model.work import Cell, Work
from numgrade.runtime.outcome import Failure
from numgrade.runtime.rerun import Values
from numgrade.sandbox.doubts import cause_of
from numgrade.selfcheck.local_session import LocalSession
from numgrade.source.newer_syntax import needs_newer_python
from numgrade.source.slicer import needed_for
from numgrade.source.statements import split_statements


@pytest.fixture(params=["self-check", "sandbox"])
def opened(request, shared_sandbox, tmp_path):
    (tmp_path / "table.csv").write_text("1\n2\n")
    (tmp_path / "given.py").write_text("import numpy as np\ntable = np.loadtxt('table.csv')\n")

    @contextmanager
    def opened(*sources):
        work = Work("a.ipynb", tuple(Cell(source, source, n) for n, source in enumerate(sources, 1)))
        if request.param == "sandbox":
            with open_program(Plan("a", files=tmp_path), work, shared_sandbox) as program:
                yield program
        else:
            with beside(tmp_path), LocalSession({"__name__": "__main__"}, Limits()) as session:
                yield Loader(Plan("a"), work, session)

    return opened


def test_a_program_is_run_again_up_to_its_position_on_other_files(opened):
    cells = "from given import table\ntotal = table.sum()\n1 / 0", "total = -1"
    with opened(*cells) as program:
        program.advance(1)
        assert program.rerun(Values(("total",)), {"table.csv": b"5\n6\n"}).value == {"total": 11}
        assert program.rerun(Values(("total",))).value == {"total": 3}
        program.advance()
        assert program.rerun(Values(("total",))).value == {"total": -1}


def test_a_rerun_leaves_the_program_and_its_files_alone(opened):
    first = "open('copy', 'w').write(open('table.csv').read())\ntext = open('copy').read()\nother = 1"
    with opened(first, "assert text == open('copy').read() == '1\\n2\\n'") as program:
        program.advance(1)
        assert program.rerun(Values(("text",)), {"table.csv": b"9"}).value == {"text": "9"}
        assert program.rerun(Values(("text", "other")), None, program.behind("other")).value == {"other": 1}
        program.advance()
        assert not program.passed_over


@pytest.mark.parametrize(
    "source",
    [
        "a = 1 #\nb = 2\nx = a #\na = 3",
        "a = 0\na = 1 #\na += 1 #\nx = a #",
        "import plt #\nt = plt.load() #\nt.loc[0] = 1 #\nprint(t)\nplt.plot(t)\nx = t #",
        "s = list() #\nu = s.fit_transform(1) #\nv = s.transform(1)\nx = s.transform(2) #",
        "t = [] #\ndef clean(rows): rows.clear() #\nclean(t) #\nx = t #",
        "t = [] #\ndef add(): t.append(1) #\nn = add() #\nx = t #",
        "def x(): return g\ndef x(): return h #\ng = 1\nh = 2 #",
        "from a import * #\nx = unknown #",
        "from a import *\nx = len('') #",
    ],
)
def test_a_slice_holds_the_marked_lines(source):
    marked = [i for i, line in enumerate(source.split("\n")) if line.endswith("#")]
    assert needed_for(["x"], split_statements(source)) == marked


def test_a_check_sees_the_program_as_it_stands_at_its_position(grade, shared_sandbox):
    cells = tuple(Cell(source, source) for source in ("import numpy as np\n" + TOTAL, ANSWER, "answer = 4"))
    works = [Work("hw.py", cells, positions={"test_answer": position}) for position in (1, 2, 3)]
    assert [grade_work(grade.plan, work, shared_sandbox).score for work in works] == [1, 3, 1]


STUB = "def total():\n    raise NotImplementedError\n\nanswer = ...\n"
TOTAL = "def total():\n    return np.loadtxt('data/table.csv').sum()\n"
ANSWER = "answer = 3\n"
CHECKS = """
from numgrade.checks import say
from numgrade.model.grades import CannotTell

@points(1)
def test_total(submission):
    "Total"
    assert submission.total() == 3

@points(2)
def test_answer(submission):
    "Answer"
    if submission.answer == "unclear":
        raise CannotTell("unclear answer", say("It may be either."))
    assert submission.answer == 3
"""


@pytest.fixture
def grade(homework):
    return homework(STUB, TOTAL + ANSWER, CHECKS, files={"files/data/table.csv": "1\n2\n"})


def test_what_would_run_at_home_is_served(grade):
    paths = "/content/table.csv", "../data/table.csv", r"C:\\Users\\me\\Table.CSV", "table.csv"
    sources = [TOTAL.replace("data/table.csv", path) + ANSWER for path in paths]
    sources += [
        TOTAL
        + "import pandas, pathlib\nanswer = pandas.read_csv(pathlib.Path('/x/table.csv'), header=None)[0].sum()",
        TOTAL + "from multiprocessing.pool import ThreadPool\nanswer = sum(ThreadPool().map(abs, [1, 2]))",
        TOTAL + ANSWER + STUB,
        TOTAL + "import getpass, os\nanswer = 3 * (os.getlogin() == getpass.getuser())",
        TOTAL + "import matplotlib.pyplot as plt\nfor answer in [2, 3]:\n    plt.figure()\n    plt.show()",
    ]
    assert [(result.score, result.notes) for result in map(grade, sources)] == [(3, ())] * len(sources)


def test_a_scripts_main_part_runs_only_if_its_functions_need_it(homework):
    checks = CHECKS[: CHECKS.index("@points(2)")]
    grade = homework(STUB.replace("answer = ...", ""), "def total():\n    return 3\n", checks)
    main = "\nif __name__ == '__main__':\n    import math\n    one = 1\n    input()"
    needing = grade("def total():\n    return math.floor(2.5) + one" + main)
    assert (needing.score, len(needing.notes)) == (1, 1)
    alone = grade("def total():\n    return 3" + main)
    assert (alone.score, alone.notes) == (1, ())


def test_a_loss_that_may_be_ours_is_left_to_a_person(grade):
    causes = {
        "import absent_package as p\nanswer = p.three": "import absent_package",
        "from absent_package import *\nanswer = 2\nanswer = three": "import absent_package",
        "from mine import three\nanswer = three()": "import absent_package",
        "answer = np.loadtxt('/content/other.csv')": "missing file",
        "answer = np.float_(3)": "library version",
        "answer = 'unclear'": "unclear answer",
    }
    if sys.version_info < (3, 12):
        causes['answer = int(f"{dict(a=3)["a"]}")'] = "syntax of a newer Python"
    modules = {"mine.py": "import absent_package\ndef three():\n    return absent_package.three"}
    for source, cause in causes.items():
        result = grade(TOTAL + source, modules=modules)
        assert (result.score, result.doubt.cause, result.accepted().score) == (None, cause, 1)


def test_a_refused_process_is_left_to_a_person(grade, confined_sandbox):
    result = grade(
        ANSWER + "import multiprocessing\ndef total(): return multiprocessing.Pool(1).apply(abs, [3])"
    )
    assert (result.doubt.cause, result.doubt.score) == ("refused by the sandbox", 2)


def test_ordinary_mistakes_and_failures_that_cost_nothing_raise_no_question(grade):
    noise = "import absent_package\nopen('/content/other.csv')\n"
    for source, score in [(ANSWER, 3), ("answer = 4", 1), ("answer = (3", 1), ("answer = np.trhee", 1)]:
        assert grade(noise + TOTAL + source).score == score


def test_a_crash_on_macos_may_come_of_the_fork(monkeypatch):
    crash, leaving = Failure("crashed", "Segmentation fault: 11"), Failure("crashed", "exit status 3")
    monkeypatch.setattr(sys, "platform", "darwin")
    assert (cause_of(crash, {}), cause_of(leaving, {})) == ("crash on macOS", "")


@pytest.mark.parametrize(
    ("source", "is_newer"),
    [
        ('x = f"{a["b"]:.2f} {c}"', True),
        ("x = f'{'\\n'.join(a)}'", True),
        ('x = f"{a +\n b}"', True),
        ("def f[T](x: T): pass", True),
        ("type Rows = list[int]", True),
        ("try: pass\nexcept KeyError, OSError: pass", True),
        ('x = f"{a"', False),
        ('x = f"{a +}"', False),
        ('print(f"{a["b"]}"', False),
        ("try: pass\nexcept KeyError, e: pass", False),
        ("def f[x]: pass", False),
    ],
)
def test_newer_syntax_is_told_from_a_slip(source, is_newer):
    assert needs_newer_python(source) == is_newer
