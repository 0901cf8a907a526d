"""Work that is alike is listed for the instructor, and ordinary work is not."""

# ruff: noqa: F811

from pathlib import Path

from bs4 import BeautifulSoup

from numgrade.course.solutions import known_solutions
from numgrade.grading.shapes import Shapes
from numgrade.model.work import Work
from test_questions import WHY, groups
from tiny_course import RIGHT, WRONG, course, grade, numgrade, page, scores, warm, write_double  # noqa: F401


def roundabout(steps, factor=2):
    body = "".join(f"    total = total + x * {n} - x * {n}\n" for n in range(steps))
    helper = "def start():\n    return 0\n\n\n"
    return f"{helper}def double(x):\n    total = start()\n{body}    return total + {factor} * x\n"


def disguised(source):
    helper, function = (
        source.replace("total", "acc").replace("start", "zero").replace(" * ", "*").split("\n\n\n")
    )
    function = function.replace(":\n", ':\n    "Mine."\n    # Step by step.\n')
    return f"import math\n{function}\n{helper}\nprint(double(1))\n"


def listed():
    report = BeautifulSoup(Path("out/index.html").read_bytes(), "html.parser")
    return [" ".join(summary.text.split()) for summary in report.select("#alike summary")], report


def handing_in(**sources):
    grade("in", {f"{name}/double.py": source for name, source in sources.items()})


def test_long_or_oddly_wrong_work_is_listed_side_by_side():
    long, odd, short = roundabout(15), roundabout(4, 3), roundabout(4)
    handing_in(
        a=long,
        b=disguised(long),
        c=roundabout(16),
        d=odd,
        e=disguised(odd),
        f=short,
        g=short,
        h=WRONG,
        i=WRONG,
    )
    summaries, report = listed()
    assert summaries == ["a, b double the same long code"]  # Others fail just as d and e do.
    assert ["acc" in code.text for code in report.select("#alike pre")] == [False, True]
    assert scores()["a"] == scores()["b"] == 10 and "alike" not in page("feedback/a.html")
    handing_in(a=RIGHT, b=RIGHT, d=odd, e=disguised(odd), h=RIGHT, i=RIGHT)
    assert listed()[0] == ["d, e double the same unusual mistake"]


def test_a_long_answer_is_listed_and_a_groups_members_are_not():
    write_double(more=WHY.format(2))
    essay = f"why = {'it grows with the input and ' * 7!r}\n"
    handing_in(reds=roundabout(15) + essay, cy=RIGHT + "why = 'No'", di=RIGHT + "why = 'No'")
    numgrade("assignment out --roster", groups(ada="reds", bo="reds", cy="", di=""))
    assert listed()[0] == []
    handing_in(reds=roundabout(15) + essay, cy=RIGHT + essay.replace("it", "It"))
    assert listed()[0] == ["ada, cy double: why the same long answer"]


def test_no_known_right_solution_can_be_listed(bundled):
    for exercise in (exercise for exercise in bundled.values() if not exercise.notebook):
        shapes = Shapes(exercise)
        right = [solution.source for solution in known_solutions(exercise) if not solution.is_wrong]
        for source in (exercise.reference.read_text("utf-8"), *right):
            assert shapes.of(Work.from_source("a.py", f"# Mine\n{source}")) is None


def test_another_routine_makes_another_shape(bundled):
    code = "from numpy.linalg import {} as f\n\ndef ridge_qr(A, b, lam):\n    return f(A)\n"
    shapes = Shapes(bundled["ridge_qr"])
    assert shapes.of(Work.from_source("", code.format("qr"))) != shapes.of(
        Work.from_source("", code.format("svd"))
    )
