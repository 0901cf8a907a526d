"""A term: three downloads of one assignment, then a decision and an export. `python term.py STUDENTS` runs it."""

import csv
import sys
import tempfile
import zipfile
from pathlib import Path

from classes import source_of
from measuring import Cost, measure

ATTEMPTS = 3
NAMES = ["time_series_cv"]


def measure_term(folder: Path, students: int) -> dict[str, Cost]:
    """Each student hands the exercise in three times, through Canvas, and each text is new."""
    out, costs = folder / "out", {}
    for attempt in range(ATTEMPTS):
        download = _write_download(folder / f"download-{attempt}.zip", students, attempt)
        costs[f"grade {attempt + 1}"] = measure("numgrade", "grade", download, "--out", out)
    decision = "s0", "-e", NAMES[0], "--score", 7, "--reason", "Marked on paper"
    costs["adjust"] = measure("numgrade", "adjust", out, *decision)
    gradebook = _write_gradebook(folder / "gradebook.csv", students)
    costs["export"] = measure("numgrade", "export", out, gradebook, "--to", folder / "filled.csv")
    return costs


def _write_download(file: Path, students: int, attempt: int) -> Path:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for student in range(students):
            author = attempt * students + student
            for number, name in enumerate(NAMES, len(NAMES) * author + 1):
                archive.writestr(f"s{student}_{student + 1}_{number}_{name}.py", source_of(name, author))
    return file


def _write_gradebook(file: Path, students: int) -> Path:
    with file.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Homework (5)"])
        writer.writerow(["Points Possible", "", "", "", "", 10 * len(NAMES)])
        writer.writerows([f"s{student}", student + 1, "", "", "A", ""] for student in range(students))
    return file


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for step, cost in measure_term(Path(scratch), int(sys.argv[1])).items():
            print(f"{step:8} {cost.seconds:7.2f} s {cost.cpu_seconds:7.2f} s of CPU {cost.peak_mib:5.0f} MiB")
