"""Translations: gettext catalogues, the framework's and each exercise's own."""

from functools import cache
from pathlib import Path

from babel.messages.pofile import PoFileError, read_po

from numgrade.course.paths import PACKAGE
from numgrade.model.errors import CourseError
from numgrade.model.messages import Catalog


def load_catalog(lang: str, *exercise_folders: Path) -> Catalog:
    """The framework's messages in `lang`, with those of the given exercises."""
    files = sorted((PACKAGE / "locale" / lang).glob("*.po"))
    files += [file for folder in exercise_folders for file in folder.glob(f"locale/{lang}.po")]
    return {text: translation for file in files for text, translation in read_catalog(file).items()}


@cache
def read_catalog(file: Path) -> Catalog:
    try:
        with file.open("rb") as stream:
            entries = read_po(stream, abort_invalid=True)
    except PoFileError as error:
        raise CourseError.at(file, error.lineno + 1, f"{error}. Write pairs of msgid and msgstr.") from None
    return {str(entry.id): str(entry.string) for entry in entries if entry.id and entry.string}
