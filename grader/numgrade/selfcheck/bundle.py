"""What `selfcheck.zip` holds about one exercise."""

import json
import zipfile
from dataclasses import asdict, dataclass
from pathlib import Path

from numgrade.model.limits import Limits

ARCHIVE = "selfcheck.zip"
SEED = "self-check"  # Grading seeds are numbers, so the hidden checks never draw these cases.


@dataclass(frozen=True)
class Bundle:
    name: str
    signatures: dict[str, tuple[str, ...]]
    hints: dict[str, str]
    limits: Limits
    catalog: dict[str, str]
    checks: str  # The source of the public checks.

    @property
    def member(self) -> tuple[str, bytes]:
        return f"exercises/{self.name}.json", json.dumps(asdict(self), ensure_ascii=False, indent=1).encode()


def read_bundle(archive: Path, name: str) -> Bundle | None:
    try:
        with zipfile.ZipFile(archive) as opened:
            fields = json.loads(opened.read(f"exercises/{name}.json"))
    except (FileNotFoundError, KeyError):
        return None
    signatures = {function: tuple(names) for function, names in fields["signatures"].items()}
    return Bundle(**{**fields, "signatures": signatures, "limits": Limits(**fields["limits"])})
