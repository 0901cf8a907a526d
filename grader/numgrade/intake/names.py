"""What a file's name tells: what kind of file it is, and which exercise it is named for."""

import re
from collections.abc import Iterable
from enum import Enum
from functools import cache

_COPY = r"(?:[ _]?\(\d+\)|-\d+)*"


class Kind(Enum):
    """The value matches the end of the name. The first that matches counts."""

    NOTEBOOK = rf"\.ipynb{_COPY}(?:\.json|\.txt)?"
    SCRIPT = rf"\.(?:py|pyw|py3|ipy){_COPY}(?:\.txt)?"
    ARCHIVE = rf"\.(?:zip|tgz|tar(?:\.gz|\.bz2|\.xz)?){_COPY}"
    DATA = (
        r"\.(?:[ct]sv(?:\.gz|\.bz2|\.xz)?|xlsx?|ods|np[yz]|mat|parquet|feather|arrow|h5|hdf5|nc"
        r"|pkl|pickle|joblib|pth?|onnx|db|sqlite3?|[ot]tf|ttc)"
    )
    OTHER_ARCHIVE = r"\.(?:rar|7z|gz|bz2|xz|zst|zipx|dmg|crdownload|part|download)"
    DOCUMENT = (
        r"\.(?:pdf|docx?|odt|rtf|pages|wps|pptx?|mht|mhtml|webarchive|tex"
        r"|url|lnk|webloc|gdoc|r|rmd|qmd|m|mlx|jl|pyc)"
    )
    WEB_PAGE = r"\.html?"
    IMAGE = r"\.(?:png|jpe?g|gif|bmp|heic|tiff?|webp|svg)"
    PROSE = r"\.(?:md|markdown|rst|org|log|xml|ya?ml|toml|ini|cfg|sh)"  # Searched, but never run.
    TEXT = r"\.txt|\.json"  # And any other name, such as "HW 3.1". Only its content tells what it is.


CODE = (Kind.NOTEBOOK, Kind.SCRIPT)
_ENDINGS = {kind: re.compile(rf"(?:{kind.value})\s*$", re.I) for kind in Kind}
_LITTER = re.compile(
    r"(?:\._|~\$).*|__MACOSX|__pycache__|site-packages|dist-packages|node_modules|lost\+found|__zip_filename__|\.OTTER_LOG"
    r"|\.(?:git|hg|svn|venv|conda|tox|cache|\w+_cache|hypothesis|idea|vscode|DS_Store)"
    rf"|\$RECYCLE\.BIN|Thumbs\.db|desktop\.ini|Icon\r|.*:Zone\.Identifier|selfcheck(?:-\w+)?{_COPY}(?:\.zip)?",
    re.I | re.S,
)
_SET_ASIDE = re.compile(r"\..*|.*~|.*\.(?:bak|orig|old)|conftest\.py", re.I | re.S)
# What Colab puts around the name of a copy, in the languages that we have seen.
_COLAB_COPY = re.compile(
    r"^(?:Copy[ _]of|C[oó]pia[ _]d[ei]|Copie[ _]de|Kopie[ _]v[oa]n)[ _]|^[“「]"
    r"|[._]ipynb(?:[”」]?的副本|[ _]のコピー|의[ _]사본)"
)
# What browsers, file managers and Canvas add to the name of a second copy.
_COPY_MARKS = re.compile(
    r"(?:[ _]?\(\d+\)|-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|-\d+| - Copy| copy| - 副本| - 複製)+$"
)


def kind_of(name: str) -> Kind:
    return split_name(name)[1]


def split_name(name: str) -> tuple[str, Kind]:
    """The name without its ending, and the kind of file."""
    for kind, ending in _ENDINGS.items():
        if found := ending.search(name):
            return name[: found.start()], kind
    return name, Kind.TEXT


def is_litter(name: str) -> bool:
    """What systems and tools leave behind, and the handout's own machinery. It is never opened."""
    return bool(_LITTER.fullmatch(name))


def is_set_aside(name: str) -> bool:
    """Checkpoints, backups and hidden files. They are never graded, but may show that there is more work."""
    return bool(_SET_ASIDE.fullmatch(name))


def without_copy_marks(stem: str) -> str:
    folder, slash, name = stem.rpartition("/")
    return folder + slash + _COPY_MARKS.sub("", _COLAB_COPY.sub("", name))


def named_for(name: str, exercises: Iterable[str]) -> set[str]:
    """The exercises that `name` spells out, in any case, with any separators and any words around."""
    spans = {exercise: found.span() for exercise in exercises if (found := _spelling(exercise).search(name))}
    # Of "ridge" and "ridge_qr", the longer is meant.
    return {
        exercise
        for exercise, (start, end) in spans.items()
        if not any(a <= start and end <= b and b - a > end - start for a, b in spans.values())
    }


def without_exercises(stem: str, exercises: Iterable[str]) -> str:
    """What is left of "Copy of ada_ridge_qr (1)": "ada"."""
    stem = _COLAB_COPY.sub("", stem)
    for exercise in sorted(named_for(stem, exercises)):
        stem = re.sub(r"\(\d+\)$", "", _spelling(exercise).sub("", stem)).strip(" _-.")
    return stem


@cache
def _spelling(exercise: str) -> re.Pattern[str]:
    words = r"[\s_.+-]*".join(map(re.escape, exercise.split("_")))
    # No letter may touch it, except across a capital: "AdaRidgeQR" counts, and "Classon" is no lasso.
    return re.compile(rf"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))(?i:{words})(?![a-z])")
