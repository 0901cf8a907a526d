"""An output folder from given grades, for tests of the pages that need no grading."""

from dataclasses import replace

from numgrade.course.model import load_course
from numgrade.grading.records import Attempt, Download, GradedExercise, HandIn, Records, Score, digest
from numgrade.grading.store import Store
from numgrade.marks.book import make_book
from numgrade.model.messages import Message
from numgrade.model.people import Person
from numgrade.reports.publish import publish


def publish_grades(folder, students, lang="en", seed=0, confined=True, title=None):
    """Stores `{student: {exercise: grade}}`, writes every report, and returns the book."""
    store, exercises, hand_ins = Store(folder), {}, []
    for student, grades in students.items():
        attempts = []
        for name, grade in grades.items():
            exercises.setdefault(
                name, GradedExercise(Message(title or name), len(exercises), grade.max_score)
            )
            key = digest(student, name)
            attempt = Attempt(Person(student), name, 0, key[:8], file="w.py", problem=grade.reason)
            if grade.status == "graded":
                store.keep_verdict(key, grade)
                exercises[name].scores[key] = Score.of(key, grade, seed, confined)
                attempt = replace(attempt, work=key)
            attempts += [attempt] * (grade.status != "missing")
        hand_ins.append(HandIn(Person(student), 0, attempts=tuple(attempts)))
    records = Records(seed, lang, exercises=exercises, downloads=(Download(""),), hand_ins=tuple(hand_ins))
    store.save(records)
    publish(store, book := make_book(records, []), load_course())
    return book
