"""An exercise's statement and templates, as text in one language."""

from numgrade.course.catalogs import load_catalog
from numgrade.course.model import Exercise
from numgrade.course.templates import environment, render
from numgrade.model.errors import CourseError
from numgrade.model.messages import LANGUAGES, Catalog


def statement(exercise: Exercise, lang: str) -> str:
    """The statement in `lang`, or else in a language that the exercise has."""
    for choice in (lang, *LANGUAGES):
        file = exercise.folder / f"statement.{choice}.md"
        if file.exists():
            try:
                return file.read_text(encoding="utf-8-sig").strip()
            except UnicodeDecodeError:
                raise CourseError.at(file, 1, "this is not UTF-8. Save the statement as UTF-8.") from None
    raise CourseError(
        f"{exercise.folder / f'statement.{lang}.md'} does not exist. Write the statement there."
    )


def catalog_of(exercise: Exercise, lang: str) -> Catalog:
    return load_catalog(lang, exercise.folder)


def fill(template: str, exercise: Exercise, lang: str, /, **values: object) -> str:
    """Render `template`, which may use `exercise`, `title` and `lang` beside `values`."""
    catalog = catalog_of(exercise, lang)
    title = catalog.get(exercise.title, exercise.title)
    env = environment(exercise.root, catalog)
    return render(env, template, exercise=exercise, title=title, lang=lang, **values)
