"""An author's mistake names its file, its line and its cure, and costs no student a point."""

import json
import re

import pytest

from numgrade.course.model import load_course
from numgrade.course.scaffold import add_exercise, start_course
from numgrade.grading.job import Job
from numgrade.grading.planning import make_plan
from numgrade.grading.scheduler import Scheduler
from numgrade.grading.unit import grade_work
from numgrade.model.errors import CourseError
from numgrade.model.work import Work
from numgrade.sandbox.selftest import can_confine
from numgrade.verify.audit import verify
from numgrade.workflow.grade import grade_class

HIDDEN, PUBLIC = "exercises/centre/hidden_checks.py", "exercises/centre/public_checks.py"
SETTINGS, STUB = "exercises/centre/exercise.toml", "exercises/centre/stub.py.j2"
REFERENCE, CATALOG = "reference/centre.py", "exercises/centre/locale/zh-Hans.po"
WRONG = "exercises/centre/solutions/wrong/mine.py"

RIGHT = "def centre(x):\n    return x - x.mean()\n"
MEDIAN = "import numpy as np\ndef centre(x):\n    return x - np.median(x)\n"
IMPORTS = """\
import numpy as np, pytest
from hypothesis import assume, given, strategies as st
from numgrade import probes, strategies
from numgrade.checks import fail, points
X, CENTRED = np.array([1.0, 2, 6]), [-2, -1, 3]
"""
CALL = "probes.assert_returns(submission.centre, {'x': X}, CENTRED)"
HERE = "  # here"  # Marks the line that the message must name. Without it, that is line 1.


def check(body=CALL, above="", parameters="submission", points="@points(1)", name="test_it"):
    lines = [
        points,
        above,
        f"def {name}({parameters}):",
        '    """Centres"""',
        "    " + body.replace("\n", "\n    "),
    ]
    return "\n".join(filter(None, lines)) + "\n"


def hidden(*parts):
    return HIDDEN, IMPORTS + "".join(parts)


MARKED = "@points(1)" + HERE
PART = 'title = "T"\n[written.a]\nquestion = "Why?"\npoints = 1\n'
FIXTURE = "@pytest.fixture\ndef thing(submission):\n    {}\n"

# These stop grade too. Each is a file, what it holds, and words of the cure.
STOPPING = {
    "broken toml": (SETTINGS, f'title = "T"\norder = {HERE}\n', "valid TOML"),
    "wrong type": (SETTINGS, f'title = "T"\n# Its order:\norder = "first"{HERE}\n', "Correct that setting"),
    "no title": (SETTINGS, "order = 1\n", "`title`"),
    "unknown setting": (SETTINGS, f'title = "T"\npoints = 3{HERE}\n', "Use one of: title"),
    "unknown limit": (SETTINGS, f'title = "T"\n[limits]\ncpu = 3{HERE}\n', "Use one of: cpu_seconds"),
    "zero limit": (SETTINGS, f'title = "T"\n[limits]\nthreads = 0{HERE}\n', "positive"),
    "hint for no code": (SETTINGS, f'title = "T"\n[hints]\nleek = "x"{HERE}\n', "Use one of: missing"),
    "hint for no function": (
        SETTINGS,
        f'title = "T"\n[hints]\ncenter.leak = "x"{HERE}\n',
        "Use one of: centre",
    ),
    "written without name": (SETTINGS, f'title = "T"\n[written]\nquestion = "Why?"{HERE}\n', "[written.why]"),
    "written name": (SETTINGS, f'title = "T"\n[written.part-1]{HERE}\n', "letters, digits"),
    "written as function": (SETTINGS, f'title = "T"\n[written.centre]{HERE}\n', "another name"),
    "written without question": (SETTINGS, f'title = "T"\n[written.why]{HERE}\npoints = 1\n', "Add question"),
    "written key": (SETTINGS, f"{PART}[written.b]\nmarks = 1{HERE}\n", "Use one of: question"),
    "written points": (SETTINGS, f'{PART}[written.b]\nquestion = "?"\npoints = 0{HERE}\n', "positive number"),
    "seed in quotes": ("course.toml", f'language = "en"\nseed = "abc"{HERE}\n', "Correct that setting"),
    "undefined in template": (
        STUB,
        f"def centre(x):\n    return {{{{ nothing }}}}{HERE}\n",
        "Correct this line",
    ),
    "template syntax": (STUB, f"def centre(x):\n    {{% fi %}}{HERE}\n", "Correct this line"),
    "stub syntax": (STUB, f"{{# a\nremark #}}\n\ndef centre(x){HERE}\n    pass\n", "valid Python"),
    "stub not utf-8": (STUB, f"def centre(x):\n    '\udce9'{HERE}\n", "as UTF-8"),
    "stub without function": (STUB, "import numpy\n", "Add one"),
    "catalogue keyword": (CATALOG, 'msgid "a"\nmsgtsr "b"\n', "pairs of msgid and msgstr", 2),
    "catalogue quote": (CATALOG, 'msgid "a"\nmsgstr "b\n', "Write msgid", 2),
    "catalogue in GBK": (CATALOG, 'msgid "a"\nmsgstr "\udcd6\udcd0"\n', "as UTF-8", 2),
    "catalogue with a mark": (CATALOG, '\ufeffmsgid "a"\nmsgstr "b"\n', "no byte-order mark"),
    "catalogue placeholder": (CATALOG, 'msgid "%(n)s rows"\nmsgstr "%(m)s 行"\n', "Keep each", 2),
    "catalogue name": (CATALOG.replace("zh-Hans", "zh_CN"), "", "zh-Hans"),
    "reference syntax": (REFERENCE, f"\ndef centre(x){HERE}\n", "Correct it"),
    "reference lacks function": (REFERENCE, "def center(x):\n    pass\n", "Add it"),
    "reference raises": (REFERENCE, f"def centre(x):\n    return x.meen(){HERE}\n", "Correct the reference"),
    "solution without finding": (WRONG, RIGHT, "must set FINDING"),
    "solution not utf-8": (WRONG, "'\udce9'\n", "as UTF-8"),
    "finding in a right one": (WRONG.replace("wrong", "right"), 'FINDING = "leak"\n', "Move it"),
    "no checks": (*hidden(), "begins with test_"),
    "check syntax": (*hidden(f"def test_it({HERE}\n"), "Correct it"),
    "unknown import": (*hidden(f"import helpers{HERE}\n"), "can be imported"),
    "check raises": (*hidden(check(f"{CALL}\n1 / 0{HERE}")), "Correct the check"),
    "check exits": (*hidden(check(f"raise SystemExit{HERE}")), "Correct the check"),
    "function not in stub": (*hidden(check(f"submission.center(X){HERE}")), "it defines centre"),
    "wrong parameter": (*hidden(check(CALL.replace("'x'", "'y'") + HERE)), "takes (x)"),
    "fails the reference": (*hidden(check(CALL.replace("CENTRED", "X"), points=MARKED)), "one of the two"),
    "np.testing fails it": (
        *hidden(check("np.testing.assert_allclose(submission.centre(X), X)", points=MARKED)),
        "one of the two",
    ),
    "no points": (*hidden(check(points="").replace("):", "):" + HERE)), "Put @points"),
    "no points on @given": (
        *hidden(check(points="", above="@given(n=st.just(1))" + HERE, parameters="submission, n")),
        "Put @points",
    ),
    "bare @points": (*hidden(check(points="@points" + HERE)), "as in @points(2)"),
    "needs by name": (*hidden(check(points="@points(1, needs=['test_a'])" + HERE)), "list of checks"),
    "no docstring": (*hidden(check(points=MARKED).replace('"""Centres"""', "")), "docstring"),
    "calls nothing": (*hidden(check("pass", points=MARKED)), "Call one"),
    "no value check": (
        *hidden(check("probes.assert_inputs_unchanged(submission.centre, {'x': X})", points=MARKED)),
        "Add a check of the values",
    ),
    "same name twice": (*hidden(check(), check().replace("):", "):" + HERE)), "Rename"),
    "not named test": (*hidden(check(), check(name="check_it").replace("):", "):" + HERE)), "Begin its name"),
    "async": (*hidden(check(points=MARKED).replace("def", "async def")), "plain function"),
    "in a class": (*hidden(f"class TestIt:\n    def test_it(self):{HERE}\n        pass\n"), "top level"),
    "skip mark": (*hidden(check(points=MARKED, above="@pytest.mark.skip")), "Remove the mark"),
    "skipif mark": (
        *hidden(check(points=MARKED, above="@pytest.mark.skipif(False, reason='')")),
        "Remove the mark",
    ),
    "xfail mark": (*hidden(check(points=MARKED, above="@pytest.mark.xfail")), "Remove the mark"),
    "skip call": (*hidden(check(f"pytest.skip('later'){HERE}")), "must pass, or fail"),
    "xfail call": (*hidden(check(f"pytest.xfail('later'){HERE}")), "must pass, or fail"),
    "importorskip": (*hidden(f"pytest.importorskip('helpers'){HERE}\n"), "can be imported"),
    "skipping fixture": (
        *hidden(FIXTURE.format("pytest.skip()" + HERE), check(parameters="submission, thing")),
        "fixtures",
    ),
    "fixture uses submission": (
        *hidden(FIXTURE.format("return submission.centre" + HERE), check(parameters="thing")),
        "plain helper",
    ),
    "unknown argument": (*hidden(check(points=MARKED, parameters="submission, n")), "Name it in @given"),
    "unused parameter": (
        *hidden(check(points=MARKED, above="@pytest.mark.parametrize('n', [1])")),
        "no argument 'n'",
    ),
    "bad strategy": (
        *hidden(check(points=MARKED, above="@given(n=st.integers(2, 1))", parameters="submission, n")),
        "strategies",
    ),
    "st.data": (
        *hidden(check(points=MARKED, above="@given(data=st.data())", parameters="submission, data")),
        "st.composite",
    ),
    "assumes too much": (*hidden(check(f"assume(False)\n{CALL}", points=MARKED)), "into the strategy"),
    "pytest.raises": (
        *hidden(check(f"with pytest.raises(AssertionError):{HERE}\n    submission.centre(None)")),
        "probes.assert_rejects",
    ),
    "cannot be pickled": (
        *hidden("numbers = (n for n in X)\n", check(f"{CALL}\nnumbers", points=MARKED)),
        "data or functions",
    ),
}

# These do not keep a class from being graded, so verify alone reports them.
QUIET = {
    "unseeded randomness": (
        *hidden(check(f"{CALL}\nsubmission.centre(np.random.rand(3))", points=MARKED)),
        "from @given",
    ),
    "too lax": (
        *hidden(check(), check("submission.centre(X)", points=MARKED, name="test_lax")),
        "gives points for",
    ),
    "public check raises": (PUBLIC, IMPORTS + check(f"1 / 0{HERE}", points=""), "Correct the check"),
    "page template": ("templates/feedback.html.j2", f"\n{{{{ pupil }}}}{HERE}\n", "Correct this line"),
    "handout template": ("templates/handout/module.py.j2", f"\n{{{{ stubb }}}}{HERE}\n", "Correct this line"),
}

WORKING = {
    "assert": check("got = submission.centre(X)\nassert np.shape(got) == (3,) and np.allclose(got, CENTRED)"),
    "approx": check("assert submission.centre(X) == pytest.approx(CENTRED)"),
    "np.testing": check("np.testing.assert_allclose(submission.centre(X), CENTRED)"),
    "pytest.fail": check("if submission.centre(X)[0] != -2:\n    pytest.fail('100% off')"),
    "fail with plain text": check(
        "if submission.centre(X)[0] != -2:\n    fail(submission.centre, {'x': X}, 'Off')"
    ),
    "assume": check(
        f"assume(n % 2)\nassert n % 2\n{CALL}", "@pytest.mark.parametrize('n', [2, 3, 4])", "submission, n"
    ),
    "fixture": FIXTURE.format("return X")
    + check(CALL.replace("X}", "thing}"), parameters="submission, thing"),
    "points below @given": check(above="@points(1)", points="@given(st.just(1))", parameters="submission, n"),
    "check alters its case": check(
        "x -= 1\nprobes.assert_returns(submission.centre, {'x': x * x}, [-26 / 3, -23 / 3, 49 / 3])",
        "@pytest.mark.parametrize('x', [X])",
        "submission, x",
    ),
}


@pytest.fixture
def root(tmp_path):
    start_course(tmp_path / "course", load_course(), ())
    add_exercise(tmp_path / "course", "centre")
    write(tmp_path / "course/course.toml", "seed = 1\n")
    write(tmp_path / "class/ada/centre.py", RIGHT)
    return tmp_path / "course"


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8", errors="surrogateescape")


def verified(root):
    try:
        course = load_course(root)
        [audit] = verify(course, course.exercises()[:1], 1, Scheduler(1, can_confine()))
        return audit.problems
    except CourseError as error:
        return [str(error)]


def grade(root):
    course = load_course(root)
    grade_class(
        Job(course, root.parent / "class", root.parent / "out", course.seed, "en", 1, confined=can_confine())
    )


def refusal_to_grade(root):
    with pytest.raises(CourseError) as refused:
        grade(root)
    assert not list(root.parent.glob("out/**/*.json"))
    return str(refused.value)


def make_mistake(root, file, text, cure, line=None):
    """Returns a pattern for the one line that must report it."""
    write(root / file, text)
    line = line or (text.partition(HERE)[0].count("\n") + 1 if HERE in text else 1)
    return re.compile(f"{re.escape(str(root / file))}:{line}: .*{re.escape(cure)}.*")


@pytest.mark.parametrize("name", STOPPING)
def test_a_mistake_is_named_with_file_line_and_cure(root, name):
    report = make_mistake(root, *STOPPING[name])
    with pytest.raises(CourseError) as refused:
        make_plan(load_course(root).exercises()[0], 1)
    assert report.fullmatch(str(refused.value))


@pytest.mark.parametrize("name", ["broken toml", "bad strategy", "cannot be pickled"])
def test_verify_and_grade_report_it_alike(root, name):
    report = make_mistake(root, *STOPPING[name])
    assert verified(root) == [problem := refusal_to_grade(root)]
    assert report.fullmatch(problem), problem


@pytest.mark.parametrize("name", QUIET)
def test_verify_finds_what_grade_cannot(root, name):
    report = make_mistake(root, *QUIET[name])
    problems = verified(root)
    assert any(map(report.fullmatch, problems)), problems


@pytest.mark.parametrize("file", [SETTINGS, STUB, REFERENCE, HIDDEN, PUBLIC])
def test_a_missing_file_is_named(root, file):
    (root / file).unlink()
    [problem] = verified(root)
    assert f"{file} does not exist. Create it" in problem
    assert refusal_to_grade(root) == problem


def test_a_missing_statement_is_named(root):
    (root / "exercises/centre/statement.en.md").unlink()
    [problem] = verified(root)
    assert "statement.en.md does not exist. Write" in problem


@pytest.mark.parametrize("name", WORKING)
def test_habits_of_pytest_work(root, shared_sandbox, name):
    write(root / HIDDEN, IMPORTS + WORKING[name])
    plan, sandbox = make_plan(load_course(root).exercises()[0], 1), shared_sandbox
    wrong, right = (
        grade_work(plan, Work.from_source("centre.py", source), sandbox) for source in (MEDIAN, RIGHT)
    )
    assert (wrong.score, right.score) == (0, 1)
    assert [finding.code for finding in wrong.findings] == ["wrong-result"]
    assert wrong.findings[0].message.render({})


def test_a_check_that_trips_over_right_work_gives_no_score(root):
    report = make_mistake(
        root, *hidden(check(f"{CALL}\nshape = submission.centre(X).shape{HERE}")), "Correct"
    )
    write(root.parent / "class/bo/centre.py", "def centre(x):\n    return list(x - x.mean())\n")
    grade(root)
    ada, bo = json.loads((root.parent / "out/results.json").read_text(encoding="utf-8"))["results"]
    assert (ada["score"], bo["score"], bo["status"]) == (1, None, "needs-attention")
    assert report.search(bo["reason"])
    assert any(map(report.search, verified(root)))


def test_files_saved_by_windows_work(root):
    for file in root.rglob("*.*"):
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert verified(root) == []


def test_a_folder_that_hides_a_module_is_refused(root):
    (root / "exercises/centre").rename(root / "exercises/random")
    assert "Rename the exercise" in refusal_to_grade(root)
