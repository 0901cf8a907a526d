"""What a file's name tells: what kind of file it is, and which exercise it is named for."""

import re
from collections.abc import Iterable
from enum import Enum
from functools import cache


class Kind(Enum):
    """The value matches the end of the name. The first that matches counts."""

    NOTEBOOK = r"\.ipynb(?:[ _]?\(\d+\)|-\d+)?(?:\.json|\.txt)?"
    SCRIPT = r"\.(?:py|pyw|py3|ipy)(?:[ _]?\(\d+\)|-\d+)?(?:\.txt)?"
    ARCHIVE = r"\.(?:zip|tgz|tar(?:\.gz|\.bz2|\.xz)?)"
    OTHER_ARCHIVE = r"\.(?:rar|7z|gz|bz2|xz|zst|zipx|dmg|crdownload|part|download)"
    DOCUMENT = (
        r"\.(?:pdf|docx?|odt|rtf|pages|wps|pptx?|html?|mht|mhtml|webarchive|tex"
        r"|url|lnk|webloc|gdoc|r|rmd|qmd|m|mlx|jl|pyc)"
    )
    IMAGE = r"\.(?:png|jpe?g|gif|bmp|heic|tiff?|webp|svg)"
    TEXT = r"\.txt|\.json"  # And a name with no ending. Only its content tells whether it is code.
    OTHER = r"\.[^.]*"


_ENDINGS = {kind: re.compile(rf"(?:{kind.value})\s*$", re.I) for kind in Kind}
_LITTER = re.compile(
    r"(?:\.|~\$).*|__MACOSX|__pycache__|site-packages|dist-packages|node_modules|lost\+found"
    r"|\$RECYCLE\.BIN|Thumbs\.db|desktop\.ini|Icon\r|.*~|.*:Zone\.Identifier"
    r"|conftest\.py|selfcheck(?:[ _]?\(\d+\)|-\d+)?(?:\.zip)?",
    re.I | re.S,
)
# What browsers, file managers and Canvas add to the name of a second copy.
_COPY_MARK = re.compile(r"(?:[ _]?\(\d+\)|-\d+| - Copy| copy| - 副本| - 複製)$")


def kind_of(name: str) -> Kind:
    return split_name(name)[1]


def split_name(name: str) -> tuple[str, Kind]:
    """The name without its ending, and the kind of file."""
    for kind, ending in _ENDINGS.items():
        if found := ending.search(name):
            return name[: found.start()], kind
    return name, Kind.TEXT


def is_litter(name: str) -> bool:
    """Checkpoints, what systems and editors leave behind, and the handout's own machinery."""
    return bool(_LITTER.fullmatch(name))


def without_copy_mark(stem: str) -> str:
    return _COPY_MARK.sub("", stem)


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
    """What is left of "ada_ridge_qr (1)": "ada". A name that holds no exercise stays whole."""
    for exercise in sorted(named_for(stem, exercises)):
        stem = re.sub(r"\(\d+\)$", "", _spelling(exercise).sub("", stem)).strip(" _-.")
    return stem


@cache
def _spelling(exercise: str) -> re.Pattern[str]:
    words = r"[\s_.+-]*".join(map(re.escape, exercise.split("_")))
    # No letter may touch it, except across a capital: "AdaRidgeQR" counts, and "Classon" is no lasso.
    return re.compile(rf"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))(?i:{words})(?![a-z])")
