"""Marking by hand: what a key press costs, in a class of 100 and of 1,000, against one `adjust`."""

import json
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlencode, urljoin, urlsplit
from urllib.request import Request, urlopen

from classes import write
from measuring import measure, row

ROUNDS, MARKS = 5, 15
COURSE = {
    "reference/essay.py": "",
    "exercises/essay/stub.py.j2": "",
    "exercises/essay/statement.en.md": "# Essay\n",
    "exercises/essay/exercise.toml": 'title = "Essay"\n[written.why]\nquestion = "Why?"\npoints = 2\n',
}


def marking(root: Path) -> None:
    """The assignment is one written part, since checks would only make `adjust` slower."""
    for name, text in COURSE.items():
        write(root / "course" / name, text)
    (small, _), (large, adjust) = (_measure(root, students) for students in (100, 1000))
    what = "saving a mark and showing the next answer"
    row(
        f"{what}, against one `adjust`",
        f"{1000 * large:.1f} ms against {adjust:.2f} s",
        f"{large / adjust:.1%}",
    )
    row(
        f"{what}, ten times the students",
        f"{1000 * large:.1f} ms against {1000 * small:.1f} ms",
        f"{large / small:.2f}×",
    )


def _measure(root: Path, students: int) -> tuple[float, float]:
    """The median seconds of a step on the page, and of an `adjust` beside it. They take turns."""
    folder, out = root / f"class-{students}", root / f"out-{students}"
    for student in range(students):
        write(folder / f"s{student}" / "essay.ipynb", _notebook(student))
    measure("numgrade", "grade", folder, "--out", out, "--course", root / "course")
    steps, adjusts = [], []
    command = [sys.executable, "-m", "numgrade", "mark", out, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[1]
            for turn in range(ROUNDS):
                page = _open(address, "answers/essay/why")
                for _ in range(MARKS):
                    start = time.perf_counter()
                    page = _mark_and_go_on(address, page)
                    steps.append(time.perf_counter() - start)
                adjusts.append(
                    measure("numgrade", "adjust", out, "s0", "--part", "why", "--score", turn / 10).seconds
                )
        finally:
            server.kill()
    return statistics.median(steps), statistics.median(adjusts)


def _notebook(student: int) -> str:
    """An answer with a formula, and a saved plot of 60 kB."""
    answer = f"The variance is $\\sigma^2 / {student}$, so the error **rises**."
    plot = {"output_type": "display_data", "data": {"image/png": f"{student:04}" * 20_000}}
    cells = [
        {"cell_type": "markdown", "id": "written-why", "source": answer},
        {"cell_type": "code", "source": "# The plot", "outputs": [plot]},
    ]
    return json.dumps({"cells": cells})


def _mark_and_go_on(address: str, page: str) -> str:
    """The requests that the keys f and n make."""
    action = re.search(r'action="([^"]+)" class="rubric"', page)[1]
    version = re.search(r'name="version" value="(\w+)"', page)[1]
    saved = _open(address, action, {"score": "2", "version": version, "back": urlsplit(action).path})
    assert "Saved by" in saved
    return _open(address, re.search(r'href="([^"]+)" data-key="n"', saved)[1])


def _open(address: str, path: str, form: dict | None = None) -> str:
    request = Request(urljoin(address, path), form and urlencode(form).encode(), {"Cookie": "marker=TA"})
    with urlopen(request) as response:
        return response.read().decode()
