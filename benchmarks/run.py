"""Reproduces the table in docs/performance.md. Takes about ten minutes on two idle cores."""

import os
import statistics
import sys
import tempfile
from pathlib import Path

import nbgrader_courses
from classes import EXERCISES, source_of, write, write_class
from floor import own_seconds
from measuring import Cost, measure, median_seconds

from numgrade.grading.plan import make_plan

STUDENTS, NBGRADER_STUDENTS = 150, 100
NOTEBOOKS = STUDENTS * len(EXERCISES)


def row(what: str, measured: str, result: str, target: str) -> None:
    print(f"| {what} | {measured} | {result} | {target} |", flush=True)


def grade(folder: Path, out: str, *options: object) -> Cost:
    return measure("numgrade", "grade", folder, "--out", folder.with_name(out), *options)


def against_nbgrader(root: Path, first: Cost) -> None:
    stock = nbgrader_courses.stock(root / "stock", NBGRADER_STUDENTS).seconds
    each, ours = stock / NBGRADER_STUDENTS, first.seconds / NOTEBOOKS
    measured = f"{1000 * ours:.0f} ms against {1000 * each:.0f} ms"
    row("`grade` against stock `nbgrader autograde`, per notebook", measured, f"{each / ours:.0f}×", "≥ 20×")
    route = nbgrader_courses.ours(root / "ours", NBGRADER_STUDENTS).seconds
    measured = f"{route:.1f} s against {stock:.1f} s"
    row("`nbgrader autograde` with our checks against stock", measured, f"{stock / route:.1f}×", "≥ 3×")


def scaling(root: Path, first: Cost) -> None:
    again = grade(root / "class", "first")
    measured = f"{again.seconds:.1f} s against {first.seconds:.1f} s"
    row("a second run with nothing changed", measured, f"{again.seconds / first.seconds:.0%}", "≤ 15%")
    # Single runs vary by a tenth, which is more than the margin here: take turns, and compare medians.
    pairs = [[grade(root / "class", f"jobs{n}-{i}", "--jobs", n).seconds for n in (1, 2)] for i in range(3)]
    one, two = map(statistics.median, zip(*pairs))
    row("2 jobs against 1", f"{two:.1f} s against {one:.1f} s", f"{one / two:.2f}×", "≥ 1.7×")
    large = grade(write_class(root / "large", 10 * STUDENTS), "large-out")
    measured = f"{large.seconds:.0f} s against {first.seconds:.1f} s"
    row("ten times the students: time", measured, f"{large.seconds / first.seconds:.1f}×", "≤ 11×")
    measured = f"{large.peak_mib:.0f} MiB against {first.peak_mib:.0f} MiB"
    row(
        "ten times the students: the parent's peak memory",
        measured,
        f"{large.peak_mib / first.peak_mib:.2f}×",
        "≤ 1.5×",
    )


def heavy_imports(root: Path) -> None:
    """What each further submission pays for importing scikit-learn and pandas; start-up cancels out."""
    imports = "import pandas\nfrom sklearn.linear_model import Ridge\n"

    def each(label: str, header: str) -> float:
        seconds = []
        for students in (10, 110):
            folder = root / f"{label}{students}"
            for student in range(students):
                write(folder / f"s{student}" / "ridge_qr.py", header + source_of("ridge_qr", student))
            seconds.append(grade(folder, f"{folder.name}-out", "--jobs", 1).seconds)
        return (seconds[1] - seconds[0]) / 100

    extra, cold = each("heavy", imports) - each("light", ""), median_seconds(sys.executable, "-c", imports)
    measured = f"{1000 * extra:.0f} ms more, against {1000 * cold:.0f} ms to import them"
    row("a submission that imports scikit-learn and pandas", measured, f"{extra / cold:.1%}", "no import")


def start_up(root: Path) -> None:
    imports = median_seconds(sys.executable, "-c", "import numpy, scipy.linalg, pytest, hypothesis")
    measure("numgrade", "handout", root / "handout")
    checks = []
    for name, exercise in EXERCISES.items():
        write(root / "handout" / name / f"{name}.py", exercise.reference.read_text(encoding="utf-8"))
        checks.append(median_seconds("pytest", cwd=root / "handout" / name))
    for what, seconds, target in [
        ("the slowest core self-check", max(checks), "≤ 3×"),
        ("`numgrade --help`", median_seconds("numgrade", "--help"), "≤ 0.5×"),
    ]:
        measured = f"{seconds:.2f} s against {imports:.2f} s"
        row(
            f"{what} against importing numpy, scipy, pytest and hypothesis",
            measured,
            f"{seconds / imports:.2f}×",
            target,
        )


def over_the_floor(first: Cost) -> None:
    plans = [make_plan(exercise, 0) for exercise in EXERCISES.values()]
    floor = statistics.mean(own_seconds(p, source_of(p.name, s)) for p in plans for s in range(STUDENTS))
    cpu = first.cpu_seconds / NOTEBOOKS
    measured = f"{1000 * cpu:.0f} ms against {1000 * floor:.1f} ms"
    row(
        "CPU time per notebook, against the time in its own code",
        measured,
        f"+{1000 * (cpu - floor):.0f} ms",
        "",
    )


def main() -> None:
    print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}\n")
    row("what", "measured", "result", "target")
    print("|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        first = grade(write_class(root / "class", STUDENTS), "first")
        against_nbgrader(root, first)
        scaling(root, first)
        heavy_imports(root)
        start_up(root)
        over_the_floor(first)


if __name__ == "__main__":
    main()
