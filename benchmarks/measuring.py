"""Timing a command as its user would run it."""

import os
import resource
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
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
    if process.returncode not in (0, 1):  # 1 says that some work needs a person, as in any real class.
        sys.exit(f"{' '.join(map(str, words))} ended with status {process.returncode}")
    return Cost(time.perf_counter() - start, _children_cpu() - cpu, peak / 2**20)


def beside_imports(
    *words: object, cwd: Path | None = None, before: Callable[[], object] = lambda: None
) -> tuple[float, float]:
    """The median seconds of the command and of the imports. They take turns, since the machine's pace drifts."""
    runs, imports = [], []
    for _ in range(7):
        before()
        runs.append(measure(*words, cwd=cwd).seconds)
        imports.append(
            measure(sys.executable, "-c", "import numpy, scipy.linalg, pytest, hypothesis").seconds
        )
    return statistics.median(runs), statistics.median(imports)


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def grade(folder: Path, *options: object, afresh: bool = True) -> Cost:
    out = folder.with_name(f"{folder.name}-out")
    if afresh:
        shutil.rmtree(out, ignore_errors=True)
    cost = measure("numgrade", "grade", folder, "--out", out, *options)
    if not (out / "results.json").exists():
        sys.exit(f"grading {folder} gave no results")
    return cost


def row(what: str, measured: str, result: str) -> None:
    print(f"| {what} | {measured} | {result} |", flush=True)
