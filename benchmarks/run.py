"""Reproduces the tables in docs/performance.md. Name sections to run only those: `run.py small_jobs`."""

import os
import re
import shutil
import statistics
import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

import nbgrader_courses
import other_work
from classes import CORE, EXERCISES, source_of, write, write_class
from imported_notebook import imported_notebook
from marking import marking
from measuring import Cost, beside_imports, grade, measure, row
from studies import leaks_in_notebooks
from term import measure_term

STUDENTS, NBGRADER_STUDENTS, TERM_STUDENTS = 150, 100, 1000
NOTEBOOKS = STUDENTS * len(CORE)


def a_class(root: Path) -> None:
    folder = write_class(root / "class", STUDENTS)
    # The machine's pace drifts from minute to minute, so the two take turns, and ours is first and last.
    runs, stocks = [grade(folder)], []
    for turn in range(3):
        stocks.append(nbgrader_courses.stock(root / f"stock-{turn}", NBGRADER_STUDENTS).seconds)
        runs.append(grade(folder))
    stock = statistics.median(stocks)
    each, ours = stock / NBGRADER_STUDENTS, statistics.median(run.seconds for run in runs) / NOTEBOOKS
    measured = f"{1000 * ours:.1f} ms against {1000 * each:.0f} ms"
    row("`grade` against stock `nbgrader autograde`, per notebook", measured, f"{each / ours:.0f}×")
    spread = (f"{min(times):.1f}–{max(times):.1f} s" for times in ([run.seconds for run in runs], stocks))
    row("the range of those runs", " against ".join(spread), "")
    route = nbgrader_courses.ours(root / "ours", NBGRADER_STUDENTS).seconds
    row("`nbgrader autograde` with our checks against stock", _against(route, stock), f"{stock / route:.1f}×")
    again = grade(folder, afresh=False).seconds
    row(
        "a second run with nothing changed",
        _against(again, runs[-1].seconds),
        f"{again / runs[-1].seconds:.0%}",
    )
    _variety(folder.with_name("class-out"))


def _variety(out: Path) -> None:
    texts = {source_of(name, student).rpartition("print")[0] for name in CORE for student in range(STUDENTS)}
    pages = [page.read_text(encoding="utf-8") for page in out.glob("feedback/*.html")]
    pictures = Counter(svg for page in pages for svg in re.findall(r"<svg.*?</svg>", page, re.S))
    measured = (
        f"{len(texts)} programs in {NOTEBOOKS} notebooks, {len(pictures)} pictures in {pictures.total()}"
    )
    row("what is distinct in the class", measured, "")


def scaling(root: Path) -> None:
    folder = write_class(root / "class", STUDENTS)
    pairs = [[grade(folder, "--jobs", jobs) for jobs in (1, 2)] for _ in range(3)]
    one, two = (sorted(costs, key=lambda cost: cost.seconds)[1] for costs in zip(*pairs))
    row("2 jobs against 1", _against(two.seconds, one.seconds), f"{one.seconds / two.seconds:.2f}×")
    _growth("ten times the students", grade(write_class(root / "large", 10 * STUDENTS)), two)


def a_term(root: Path) -> None:
    (root / "tenth").mkdir()
    tenth, costs = measure_term(root / "tenth", TERM_STUDENTS // 10), measure_term(root, TERM_STUDENTS)
    first = costs["grade 1"].seconds
    for command in ("adjust", "export"):
        seconds = costs[command].seconds
        row(
            f"`{command}` against the term's first `grade`",
            _against(seconds, first),
            f"{seconds / first:.1%}",
        )
    for step, what in [("grade 3", "the third `grade`"), ("adjust", "`adjust`"), ("export", "`export`")]:
        _growth(f"ten times the term, {what}", costs[step], tenth[step])


def small_jobs(root: Path) -> None:
    """Each run starts cold: with no output folder, and nothing of numgrade's in a cache."""
    out, right = root / "out", EXERCISES["ridge_qr"].reference.read_text(encoding="utf-8")
    write(root / "one" / "ada" / "ridge_qr.py", right)
    write(root / "wrong" / "ada" / "ridge_qr.py", right.replace("np.sqrt(lam)", "lam"))
    measure("numgrade", "demo", root / "demo")
    samples = root / "demo" / "samples"
    jobs = {
        "`list`": ["list"],
        "`handout -e ridge_qr`": ["handout", out, "-e", "ridge_qr"],
        "`grade`, one student": ["grade", root / "one", "--out", out],
        "`grade`, one student with a mistake": ["grade", root / "wrong", "--out", out],
        "`verify -e ridge_qr`": ["verify", "-e", "ridge_qr"],
        "`gradescope -e ridge_qr`": ["gradescope", out / "autograder.zip", "-e", "ridge_qr"],
        "`nbgrader -e ridge_qr`": ["nbgrader", out, "--assignment", "hw", "-e", "ridge_qr"],
        "`demo`": ["demo", out],
        "`init -e ridge_qr`": ["init", out, "-e", "ridge_qr"],
        "`import`, a notebook of five cells": ["import", samples / "hw3.ipynb", "--course", out],
        "`leaks`, a script of ten lines": ["leaks", samples / "study.py"],
    }
    clear = partial(shutil.rmtree, out, ignore_errors=True)
    for what, words in jobs.items():
        _against_imports(what, *beside_imports("numgrade", *words, before=clear))
    measure("numgrade", "handout", root / "handout")
    checks = {}
    for name, exercise in EXERCISES.items():
        if exercise.notebook:  # It has no pytest self-check.
            continue
        write(root / "handout" / name / f"{name}.py", exercise.reference.read_text(encoding="utf-8"))
        checks[name] = min(measure("pytest", cwd=root / "handout" / name).seconds for _ in range(2))
    slowest = max(checks, key=checks.__getitem__)
    timed = beside_imports("pytest", cwd=root / "handout" / slowest)
    _against_imports(f"the slowest self-check (`{slowest}`)", *timed)


def _against_imports(what: str, seconds: float, imports: float) -> None:
    row(
        f"{what}, against the imports",
        f"{seconds:.2f} s against {imports:.2f} s",
        f"{seconds / imports:.2f}×",
    )


def _against(seconds: float, other: float) -> str:
    return f"{seconds:.1f} s against {other:.1f} s"


def _growth(what: str, large: Cost, small: Cost) -> None:
    measured = (
        f"{_against(large.seconds, small.seconds)}; {large.peak_mib:.0f} MiB against {small.peak_mib:.0f}"
    )
    result = f"{large.seconds / small.seconds:.1f}× time, {large.peak_mib / small.peak_mib:.1f}× memory"
    row(what, measured, result)


SECTIONS = [
    a_class,
    imported_notebook,
    scaling,
    small_jobs,
    a_term,
    marking,
    leaks_in_notebooks,
    other_work.other_classes,
    other_work.plain_probes,
]


def main() -> None:
    print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}")
    for section in SECTIONS:
        if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
            print(f"\n{section.__name__}\n| what | measured | result |\n|---|---|---|")
            with tempfile.TemporaryDirectory() as scratch:
                section(Path(scratch))


if __name__ == "__main__":
    main()
