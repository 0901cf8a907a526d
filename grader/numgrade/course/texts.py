"""An exercise's statement and templates, as text in one language."""

from pathlib import Path

from numgrade.course.catalogs import load_catalog, read_catalog
from numgrade.course.model import Exercise
from numgrade.course.templates import environment, render
from numgrade.model.errors import CourseError
from numgrade.model.messages import LANGUAGES, Catalog


def statement(exercise: Exercise, lang: str) -> str:
    """The statement in `lang`, or else in a language that the exercise has."""
    text = _markdown(exercise.folder, "statement", lang)
    if text is None:
        raise CourseError(
            f"{exercise.folder / f'statement.{lang}.md'} does not exist. Write the statement there."
        )
    return text


def rules_text(exercise: Exercise, lang: str) -> str:
    """The page that is common to all exercises: the general rules, then the course's own."""
    own = _markdown(exercise.folder.parent, "rules", lang)
    return fill("handout/rules.md.j2", exercise, lang) + (f"\n{own}\n" if own else "")


def _markdown(folder: Path, stem: str, lang: str) -> str | None:
    for choice in (lang, *LANGUAGES):
        file = folder / f"{stem}.{choice}.md"
        if file.exists():
            try:
                return file.read_text(encoding="utf-8-sig").strip()
            except UnicodeDecodeError:
                raise CourseError.at(file, 1, f"this is not UTF-8. Save the {stem} as UTF-8.") from None
    return None


def catalog_of(exercise: Exercise, lang: str) -> Catalog:
    return load_catalog(lang, exercise.folder)


def own_catalog(exercise: Exercise, lang: str) -> Catalog:
    """The exercise's translations, without the framework's."""
    file = exercise.folder / "locale" / f"{lang}.po"
    return read_catalog(file) if file.exists() else {}


def fill(template: str, exercise: Exercise, lang: str, /, **values: object) -> str:
    """Render `template`, which may use `exercise`, `title` and `lang` beside `values`."""
    catalog = catalog_of(exercise, lang)
    title = catalog.get(exercise.title, exercise.title)
    env = environment(exercise.root, catalog)
    return render(env, template, exercise=exercise, title=title, lang=lang, **values)
