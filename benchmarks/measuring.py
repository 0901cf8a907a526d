"""Timing a command as its user would run it."""

import os
import resource
import statistics
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float  # Of the command and all that it started.
    peak_mib: float  # Of the command's own process.


def measure(*words: object, cwd: Path | None = None) -> Cost:
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    quiet = subprocess.DEVNULL
    cpu, start, peak = _children_cpu(), time.perf_counter(), 0
    process = psutil.Popen(list(map(str, words)), cwd=cwd, env=env, stdout=quiet, stderr=quiet)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.002 if time.perf_counter() - start < 2 else 0.05)
    if process.returncode:
        sys.exit(f"{' '.join(map(str, words))} ended with status {process.returncode}")
    return Cost(time.perf_counter() - start, _children_cpu() - cpu, peak / 2**20)


def median_seconds(*words: object, cwd: Path | None = None) -> float:
    return statistics.median(measure(*words, cwd=cwd).seconds for _ in range(7))


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
