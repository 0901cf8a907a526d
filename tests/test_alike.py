"""Work that is alike is listed for the instructor, and ordinary work is not."""

# ruff: noqa: F811

from pathlib import Path

from bs4 import BeautifulSoup

from numgrade.course.solutions import known_solutions
from numgrade.model.work import Work
from numgrade.source.shapes import shape_of
from test_questions import WHY, groups
from tiny_course import RIGHT, WRONG, course, download, grade, numgrade, page, scores, warm, write_double  # noqa: F401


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


def test_no_known_right_solution_is_listed(bundled):
    right = [solution for solution in known_solutions(bundled["ridge_qr"]) if not solution.is_wrong]
    download("in", {f"{s.name}{n}/ridge_qr.py": s.source for s in right for n in (1, 2)})
    numgrade("grade in --out out --jobs 1")
    assert set(scores("ridge_qr").values()) == {10} and listed()[0] == []


def test_another_routine_makes_another_shape():
    code = "from numpy.linalg import {} as f\n\ndef ridge_qr(A, b, lam):\n    return f(A)\n"
    qr, svd = (shape_of(Work.from_source("", code.format(name)), ["ridge_qr"]) for name in ("qr", "svd"))
    assert qr != svd
