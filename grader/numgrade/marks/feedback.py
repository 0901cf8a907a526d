"""A student's page: one self-contained file with all their exercises."""

from numgrade.course.model import Course
from numgrade.course.templates import render
from numgrade.grading.store import Store
from numgrade.marks.pages import page_environment, total
from numgrade.model.files import write_whole


def write_page(store: Store, student: str, course: Course, lang: str) -> None:
    results = store.results(student)
    page = render(
        page_environment(course, lang),
        "feedback.html.j2",
        student=student,
        results=results,
        total=total(result.grade.score for result in results),
    )
    write_whole(store.page(student), page.encode())
