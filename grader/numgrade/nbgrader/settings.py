"""`numgrade.json` in an nbgrader course: how each assignment is graded. nbgrader never releases it."""

from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from numgrade.course.paths import BUNDLED
from numgrade.course.settings import new_seed
from numgrade.model.errors import UsageError
from numgrade.model.writing import write_whole

FILE = "numgrade.json"


@dataclass(frozen=True)
class AssignmentSettings:
    course: str | None  # None is the bundled course, wherever numgrade is installed by then.
    lang: str
    confined: bool
    seed: int = 0  # Drawn once, and used unless the course has a seed of its own.

    @property
    def root(self) -> Path:
        return Path(self.course or BUNDLED)


def read_settings(root: Path) -> dict[str, AssignmentSettings]:
    """By assignment."""
    file = root / FILE
    try:
        return (
            msgspec.json.decode(file.read_bytes(), type=dict[str, AssignmentSettings])
            if file.exists()
            else {}
        )
    except msgspec.DecodeError as error:
        raise UsageError(
            f"{file} is not as numgrade wrote it: {error}. Correct it or move it away."
        ) from None


def secret_seed(root: Path, assignment: str) -> int:
    """Drawn when it is first needed, and kept."""
    settings = read_settings(root)
    if not settings[assignment].seed:
        settings[assignment] = replace(settings[assignment], seed=new_seed())
        write_settings(root, settings)
    return settings[assignment].seed


def write_settings(root: Path, settings: dict[str, AssignmentSettings]) -> None:
    write_whole(root / FILE, msgspec.json.format(msgspec.json.encode(settings, order="sorted")) + b"\n")
