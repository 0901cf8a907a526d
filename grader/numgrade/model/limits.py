"""What one submission may use. An exercise changes these in the `[limits]` table of its `exercise.toml`."""

from dataclasses import dataclass
from typing import Literal

MIB = 2**20

# Why code was stopped: a field of `Limits` ran out, or else
#   cut_short  it had less than its full time, since an earlier call had used all of it
#   endless    a loop came back to a state that it had been in
#   idle       it took no CPU time for too long, on macOS, which cannot say whether it was asleep
Limit = Literal[
    "cpu_seconds",
    "total_cpu_seconds",
    "memory_mib",
    "output_mib",
    "reply_mib",
    "threads",
    "scratch_mib",
    "cut_short",
    "endless",
    "idle",
]


@dataclass(frozen=True)
class Limits:
    cpu_seconds: float = 2  # For one call or top-level statement. Time spent asleep counts too.
    answer_seconds: float = 30  # For one of the statements that compute a variable of the stub.
    total_cpu_seconds: float = 120  # For the whole submission.
    wall_seconds: float = 120  # For one call. Only an overloaded machine gets here, so it needs attention.
    memory_mib: int = 2048
    output_mib: int = 100  # Printed by one call or statement.
    reply_mib: int = 8  # Returned by one call.
    threads: int = 64  # New processes are never allowed.
    scratch_mib: int = 64
    file_mib: int = 50  # One handed-in file; notebooks with saved plots are large.
    source_mib: int = 1  # The code in it.
    archive_mib: int = 500  # One handed-in archive, unpacked.
