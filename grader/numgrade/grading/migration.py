"""Converting output folders of formats 1 and 2. No other file knows of them.

Format 1 kept a result per student and exercise, and no work. Format 2 kept each work, and not the upload that it
came from. A folder stands as it was until its run.json is replaced, so a kill at any point loses nothing.
"""

import json
import shutil
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace
from typing import Any

import msgspec

from numgrade.grading.records import (
    FORMAT,
    NOTHING,
    Attempt,
    Download,
    GradedExercise,
    HandIn,
    Published,
    Records,
    ReportedMark,
    ReportedStudent,
    Score,
    digest,
    unsought,
)
from numgrade.grading.store import Store
from numgrade.model.errors import UsageError
from numgrade.model.grades import Grade
from numgrade.model.messages import Message
from numgrade.model.people import EARLIEST, Person, Stamp
from numgrade.render.spreadsheet import rows_digest, to_csv


class _Head(msgspec.Struct):
    """What every format's run.json holds."""

    format: int
    version: str = ""


class _Result(msgspec.Struct):
    """A file of format 1."""

    student: str
    exercise: str
    title: Message
    order: int
    grade: Grade
    seed: int
    file: str = ""
    lms_id: str = ""
    confined: bool = True


def format_of(store: Store) -> int | None:
    """None where nothing has been graded. Raises UsageError for a format that we do not know."""
    if not (head := store.decode("run.json", _Head)):
        return 1 if (store.private / "students").is_dir() else None
    if head.format > FORMAT:
        raise UsageError(
            f"{store.folder} was written by a newer numgrade ({head.version}). Upgrade this one."
        )
    return head.format


def migrate(store: Store) -> None:
    if convert := {1: _from_format_1, 2: _from_format_2}.get(format_of(store) or FORMAT):
        store.save(convert(store))
    shutil.rmtree(store.private / "students", ignore_errors=True)


def _from_format_1(store: Store) -> Records:
    """Each result becomes an attempt with a score and no stored work, which any later attempt follows."""
    results = []
    for file in sorted(store.private.glob("students/*/*.json")):
        with suppress(msgspec.DecodeError):  # Cut off by a power cut. Format 1 took it for absent, too.
            results.append(msgspec.json.decode(file.read_bytes(), type=_Result))
    exercises: dict[str, GradedExercise] = {}
    students: dict[str, dict[str, _Result]] = defaultdict(dict)
    for result in sorted(results, key=lambda result: (result.order, result.exercise)):
        exercises.setdefault(
            result.exercise, GradedExercise(result.title, result.order, result.grade.max_score)
        )
        students[result.student][result.exercise] = result
    hand_ins = tuple(_hand_in_of(theirs, exercises, store) for theirs in students.values())
    _remember_format_1(store, list(exercises), students)
    run = store.decode("run.json", Records) or Records()
    # The seed 0 is the bundled course's, which anyone can read.
    run = replace(run, format=FORMAT, seed=run.seed or None)
    return replace(run, exercises=exercises, downloads=(Download(""),), hand_ins=hand_ins)


def _hand_in_of(results: dict[str, _Result], exercises: dict[str, GradedExercise], store: Store) -> HandIn:
    """Also puts each of one student's scores into `exercises`, and its verdict into the store."""
    first = next(iter(results.values()))
    person = Person(first.student.removesuffix(f" ({first.lms_id})"), lms_id=first.lms_id)
    hand_in = HandIn(person, 0, Stamp(rank=EARLIEST))
    attempts = [unsought(hand_in, name) for name in exercises if name not in results]
    for name, result in results.items():
        grade, key = result.grade, digest(result.student, name)
        attempt = Attempt(person, name, 0, key[:8], hand_in.stamp, file=result.file, problem=grade.reason)
        if grade.status == "graded":
            store.keep_verdict(key, grade)
            exercises[name].scores[key] = Score.of(key, grade, result.seed, result.confined)
            attempts.append(replace(attempt, work=key))
        elif grade.status != "missing":
            attempts.append(attempt)
    return replace(hand_in, attempts=tuple(attempts))


def _remember_format_1(store: Store, names: list[str], students: dict[str, dict[str, _Result]]) -> None:
    """What it had reported and written, so that a changed mark and an edited grades.csv are noticed."""
    rows: list[list[Any]] = [["student", *names, "total"]]
    reported = []
    for label, results in students.items():
        scores = [results[name].grade.score if name in results else None for name in names]
        rows.append([label, *scores, None if None in scores else sum(filter(None, scores))])
        marks = {
            name: ReportedMark(r.grade.score, r.grade.max_score, r.grade.status)
            for name, r in results.items()
        }
        reported.append(ReportedStudent(label, marks=marks))
    store.save_reported(reported)
    pages = {page.name: "" for page in store.folder.glob("feedback/*.html")}
    store.save_published(Published(pages, {"grades.csv": [rows_digest(to_csv(rows))]}))


def _from_format_2(store: Store) -> Records:
    """Each attempt becomes a hand-in without files, so it is regraded but never derived again."""
    run = store.decode("run.json", dict) or {}
    exercises, sources = run.pop("sheets"), {"": {"path": ""}} | run.pop("downloads")
    readings: dict[tuple[str, int], int] = {}  # A folder that was read again kept its name.
    seen: Counter[str] = Counter()
    hand_ins = []
    for old in run.pop("attempts"):
        seen[whose := repr((old["source"], old["person"], old["exercise"]))] += 1
        old["download"] = readings.setdefault((old["source"], seen[whose]), len(readings))
        if old["source"]:
            parts = exercises.get(old["exercise"], {}).get("written", ())
            old["answers"] = dict.fromkeys(parts, NOTHING) | old["answers"]
        else:  # It had come from format 1.
            old["stamp"]["rank"] = EARLIEST
        attempt = msgspec.convert(old, Attempt)
        hand_in = HandIn(attempt.person, attempt.download, attempt.stamp, attempt.place)
        attempts = (attempt,) if attempt.exercise else ()
        hand_ins.append(replace(hand_in, attempts=attempts, withdrawn=old["withdrawn"]))
    # It named a folder by its path, and a zip file by its content.
    downloads = [Download(path := sources[name]["path"], name == digest(path)) for name, _ in readings]
    _remember_format_2(store)
    records = msgspec.convert(run | {"format": FORMAT, "exercises": exercises}, Records)
    return replace(records, downloads=tuple(downloads), hand_ins=tuple(hand_ins))


def _remember_format_2(store: Store) -> None:
    """The marks that it had reported, so that the instructor is told of any that today's rules change."""
    students: dict[str, ReportedStudent] = {}
    with suppress(FileNotFoundError, ValueError):
        for result in json.loads((store.folder / "results.json").read_bytes())["results"]:
            written = {part["part"]: part["score"] for part in result.get("written", ())}
            student = students.setdefault(result["student"], ReportedStudent(result["student"]))
            student.marks[result["exercise"]] = msgspec.convert(
                result | {"written": written, "decisions": None}, ReportedMark
            )
    store.save_reported(list(students.values()))
