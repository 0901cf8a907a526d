"""`verify` on homework with a class, variables, supplied files and a written part."""

import shutil

import pytest

from numgrade.course.model import load_course
from numgrade.course.scaffold import start_course
from numgrade.grading.scheduler import Scheduler
from numgrade.verify.audit import verify
from numgrade.verify.equivalence import compare
from numgrade.verify.secrecy import leaked_secrets

GIVEN = """import numpy as np


def load():
    return np.loadtxt("data.csv", delimiter=",", dtype=float)
"""
CLASS = """
class Centrer:
    def fit(self, x):
        self.mean_ = float(np.mean(x))
        return self

    def transform(self, x):
        return np.asarray(x) - self.mean_
"""
HELPER = "def root_mean_square(x):\n    return float(np.sqrt(np.mean(np.square(x))))\n"
WHY = "Centring moves every value by the same amount."
REFERENCE = f"""{GIVEN}{CLASS}
{HELPER}
spread = root_mean_square(Centrer().fit(load()).transform(load()))
offset = 0
letter = "b"
why = "{WHY}"

def size(x):
    return root_mean_square(x) + 0 * len(x)
"""
STUB = f"""{GIVEN}
def size(x):
    raise NotImplementedError

class Centrer:
    def fit(self, x):
        raise NotImplementedError

    def transform(self, x):
        raise NotImplementedError

spread = ...
offset = ...
letter = ...
"""
HEAD = """import numpy as np
from hypothesis import given, settings
from numgrade import probes, strategies
from numgrade.checks import points
"""
HIDDEN = f'''{HEAD}
@points(2)
@settings(max_examples=2)
@given(rng=strategies.generators())
def test_class(submission, reference, rng):
    """Centres new values"""
    x, new = rng.normal(3, 1, 5), rng.normal(size=3)
    expected = reference.Centrer().fit(x).transform(new)
    probes.assert_returns(submission.Centrer().fit(x).transform, {{"x": new}}, expected)
    probes.assert_matches(submission.size, reference.size, {{"x": x}})

@points(1)
def test_numbers(submission, reference):
    """The spread"""
    probes.assert_variable(submission, "spread", reference.spread)

@points(1)
def test_offset(submission):
    """The offset"""
    probes.assert_variable(submission, "offset", 0)

@points(1)
def test_letter(submission):
    """The choice"""
    probes.assert_choice(submission, "letter", "b")
'''
PUBLIC = f'''{HEAD}
def test_letter(submission):
    """Is a letter"""
    probes.assert_is_choice(submission, "letter", "abc")
'''
WRONG = 'FINDING = "wrong-result"\n'
FILES = {
    "course.toml": "seed = 0\n",
    "reference/hw.py": REFERENCE,
    "exercises/hw/exercise.toml": 'title = "Homework"\n[written.why]\nquestion = "Why?"\npoints = 1\n',
    "exercises/hw/statement.en.md": "# Homework\n",
    "exercises/hw/stub.py.j2": STUB,
    "exercises/hw/hidden_checks.py": HIDDEN,
    "exercises/hw/public_checks.py": PUBLIC,
    "exercises/hw/files/data.csv": "1.5,2.25,7\n",
    "exercises/hw/files/helpers.py": f"import numpy as np\n{HELPER}",
    "exercises/hw/solutions/wrong/guesses.py": f'{WRONG}spread = 2\noffset = 1\nletter = "a"\nsize = lambda x: 1\n',
}
SPREAD = 2.4353  # Rounded.


@pytest.fixture
def homework(tmp_path, write_class):
    """Gives the course, with some files changed."""
    root = tmp_path / "course"
    start_course(root, load_course(), ())
    return lambda changes=(): load_course(write_class(root, FILES | dict(changes)))


def problems_of(course, seeds=1):
    [audit] = verify(course, course.exercises(), seeds, Scheduler(1, confined=False))
    return audit.problems


def test_supplied_code_is_no_leak_and_a_right_answer_may_be_a_constant(homework):
    assert problems_of(homework()) == []


def test_an_exercise_may_have_written_parts_alone(homework):
    course = homework({"exercises/hw/stub.py.j2": ""})
    for name in ("reference/hw.py", "exercises/hw/hidden_checks.py", "exercises/hw/public_checks.py"):
        (course.root / name).unlink()
    shutil.rmtree(course.root / "exercises/hw/solutions")
    assert problems_of(course) == []


@pytest.mark.parametrize("body", ["submission.spread", "submission.Centrer().fit(np.ones(2)).mean_"])
def test_a_check_that_a_constant_passes_is_named(homework, body):
    lax = f'{HIDDEN}\n@points(1)\ndef test_lax(submission):\n    """Lax"""\n    assert isinstance({body}, float)\n'
    problems = problems_of(homework({"exercises/hw/hidden_checks.py": lax}))
    assert any("test_lax gives points for returning 1.0" in problem for problem in problems), problems


def test_a_self_check_that_tells_the_right_letter_is_named(homework):
    telling = f"{PUBLIC}    assert ord(submission.letter) == 98\n"
    [problem] = problems_of(homework({"exercises/hw/public_checks.py": telling}))
    assert "only the right answer to letter passes" in problem


def test_near_misses_that_no_case_tells_apart_are_named(homework):
    def doubling(name):
        return f'{WRONG}NEAR_MISS = "{name}"\ndef size(x):\n    return 2 * root_mean_square(x)\n'

    folder = "exercises/hw/solutions/wrong"
    assert problems_of(homework({f"{folder}/twice.py": doubling("Twice.")})) == []
    problems = problems_of(homework({f"{folder}/double.py": doubling("Double.")}))
    assert ["NEAR_MISS is never shown" in problem for problem in problems] == [True, True]


def test_a_score_that_depends_on_the_seed_is_named(homework):
    lucky = "@points(1)\n@settings(max_examples=1)\n@given(rng=strategies.generators())\n"
    lucky += 'def test_luck(submission, reference, rng):\n    """Luck"""\n'
    lucky += '    probes.assert_matches(submission.size, reference.size, {"x": np.array([rng.choice([1.0, 5.0])])})\n'
    problems = problems_of(homework({"exercises/hw/hidden_checks.py": f"{HIDDEN}\n{lucky}"}), seeds=5)
    assert any("guesses.py:1: its score depends on the seed" in problem for problem in problems), problems


STORING = f'''{PUBLIC}
def test_size(submission, reference):
    """Size"""
    x = np.array([1.5, 2.25, 7])
    probes.assert_matches(submission.size, reference.size, {{"x": x - x.mean()}})
'''


@pytest.mark.parametrize(
    ("file", "text", "secret"),
    [
        ("statement.en.md", f"You should get about {SPREAD}.", "the value of spread"),
        ("statement.en.md", "For example, letter = 'B'.", "the value of letter"),
        ("statement.en.md", WHY, "the answer to why"),
        ("public_checks.py", STORING, "the value of spread is in the handout's selfcheck.zip"),
        ("files/old.py", CLASS, "Centrer.fit is in the handout's old.py"),
        ("stub.py.j2", f"{STUB}# return np.asarray(x) - self.mean_\n", "Centrer.transform"),
    ],
)
def test_an_answer_in_the_handout_is_named(homework, file, text, secret):
    leaks = leaked_secrets(homework({f"exercises/hw/{file}": text}).exercises()[0], 0)
    assert any(secret in leak for leak in leaks), leaks


def test_a_number_that_is_only_near_an_answer_is_no_leak(homework):
    course = homework({"exercises/hw/statement.en.md": f"Between 2.4 and {SPREAD + 0.001:.4f}."})
    assert leaked_secrets(course.exercises()[0], 0) == []


def test_mutants_of_methods_and_variables_are_told_from_the_reference(homework):
    changes = [("np.asarray(x)", "x"), ("float(np.mean(x))", "np.mean(x) * (len(x) > 2)"), ('= "b"', '= "c"')]
    found = compare(homework().exercises()[0], 0, [REFERENCE.replace(*change) for change in changes])
    alike, method, variable = found.examples
    assert alike is None
    assert method.call.startswith("Centrer(); Centrer.fit(") and "Centrer.transform(" in method.call
    assert (variable.call, variable.expected, variable.got) == ("letter", "'b'", "'c'")


@pytest.mark.parametrize(
    ("value", "check"),
    [
        ("type('Model', (), {'alpha': 2, 'fit': None})()", "submission.spread.alpha == 2"),
        ("__import__('pandas').DataFrame(np.ones((30_000, 17))).assign(k='a')", "len(submission.spread) > 9"),
    ],
)
def test_a_variable_may_be_a_fitted_model_or_a_large_table(homework, value, check):
    hidden = f'{HEAD}@points(1)\ndef test_it(submission):\n    """It"""\n    assert {check}\n'
    changes = {"reference/hw.py": f"{REFERENCE}spread = {value}\n", "exercises/hw/hidden_checks.py": hidden}
    assert not [problem for problem in problems_of(homework(changes)) if "reference/hw.py" in problem]
