"""What the instructor chose when the autograder was written. It travels in the zip."""

import hmac
import time
from dataclasses import dataclass

SETTINGS_FILE = "settings.json"


@dataclass(frozen=True)
class Options:
    lang: str = "en"
    visibility: str = "visible"  # Of the checks, in Gradescope's own words.
    late_penalty: float = 0  # Percent, once.
    daily_penalty: float = 0  # Percent, for each day begun.
    memory_mib: int = 768  # The container's.
    minutes: int = 10  # Gradescope's timeout.
    confined: bool = True
    zone: str = "UTC"  # In which late days are counted.


@dataclass(frozen=True)
class ExerciseSummary:
    """Enough of an exercise to write a result, even if the course cannot be loaded."""

    name: str
    title: str
    points: float  # Of its checks.
    written_points: float


@dataclass(frozen=True)
class AutograderSettings:
    options: Options
    exercises: tuple[ExerciseSummary, ...]
    secret: str
    pace: float  # Of the machine on which the course's time limits were chosen.

    def seed_for(self, attempt: str) -> int:
        return int.from_bytes(hmac.digest(self.secret.encode(), attempt.encode(), "sha256")[:6])


def measure_pace() -> float:
    """The CPU seconds that this machine takes over a fixed piece of plain Python."""

    def once() -> float:
        start = time.process_time()
        sum(i * i % 7 for i in range(400_000))
        return time.process_time() - start

    return max(min(once(), once(), once()), 0.001)
