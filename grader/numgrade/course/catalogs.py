"""Translations: gettext catalogues, the framework's and each exercise's own."""

import re
from functools import cache
from pathlib import Path

from numgrade.course.paths import PACKAGE
from numgrade.model.errors import CourseError
from numgrade.model.messages import LANGUAGES, Catalog

_LINE = re.compile(r'\s*(#.*|(msg\S+\s+)?".*")?\s*')


def load_catalog(lang: str, *exercise_folders: Path) -> Catalog:
    """The framework's messages in `lang`, with those of the given exercises."""
    files = sorted((PACKAGE / "locale" / lang).glob("*.po"))
    files += [file for folder in exercise_folders for file in folder.glob(f"locale/{lang}.po")]
    return {text: translation for file in files for text, translation in read_catalog(file).items()}


@cache
def read_catalog(file: Path) -> Catalog:
    from babel.messages.pofile import PoFileError, read_po  # Slow to import, and English needs none.

    try:
        with file.open("rb") as stream:
            entries = read_po(stream, abort_invalid=True)
    except PoFileError as error:
        raise CourseError.at(file, error.lineno + 1, f"{error}. Write pairs of msgid and msgstr.") from None
    return {str(entry.id): str(entry.string) for entry in entries if entry.id and entry.string}


def require_sound_translations(folder: Path) -> None:
    """Refuse the mistakes that Babel lets through, and that would spoil a page much later."""
    for file in sorted(folder.glob("locale/[!.]*.po")):
        if file.stem not in LANGUAGES:
            raise CourseError.at(file, 1, f"no such language. Name it after one of: {', '.join(LANGUAGES)}.")
        lines = file.read_text(encoding="utf-8", errors="replace").split("\n")
        for number, line in enumerate(lines, 1):
            if "\ufffd" in line or line.startswith("\ufeff"):
                raise CourseError.at(
                    file, number, "wrong encoding. Save it as UTF-8, with no byte-order mark."
                )
            if not _LINE.fullmatch(line):
                raise CourseError.at(file, number, 'this is no entry. Write msgid "..." and msgstr "...".')
        for english, translation in read_catalog(file).items():
            if not _takes_the_values(english, translation):
                number = next((n for n, line in enumerate(lines, 1) if translation[:30] in line), 1)
                cure = "Keep each %(name)s of the msgid as it is, and write a percent sign as %%."
                raise CourseError.at(file, number, f"this translation cannot be filled in. {cure}")


def _takes_the_values(english: str, translation: str) -> bool:
    values = dict.fromkeys(re.findall(r"%\((\w+)\)", english), 0)
    try:
        return not values or bool(translation % values)
    except (KeyError, ValueError, TypeError):
        return False
