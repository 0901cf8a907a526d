"""The search for the value through which a leak passes, in a function and in a whole program alike.

Some rows were changed, and something moved that must not. The suspects get their values from the plain run back,
and the culprit is the first for which that makes a difference.
"""

import bisect
import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from numgrade.instrument.numbers import differ
from numgrade.instrument.replay import Restore, Suspicion
from numgrade.runtime.watch import Sighting

_MOST_LINES = 15  # That are tried one by one.


class Replayed(NamedTuple):
    watched: np.ndarray | None  # The numbers in which the leak shows. None if the run broke.
    suspects: Sequence[Sighting]


def first_culprit(replay: Callable[[Restore], Replayed], suspicion: Suspicion) -> Sighting | None:
    """`replay` runs the changed code once, with some of the plain values put back."""
    leaky = replay(Restore(suspicion, lists=suspicion == "move"))

    def matters(restore: Restore) -> bool:
        watched = replay(restore).watched
        return leaky.watched is not None and watched is not None and differ(leaky.watched, watched)

    if suspicion == "move":  # Any line may be one, and would hide all later ones, so each is tried alone.
        lines = {suspect.made_at or suspect.line: suspect for suspect in reversed(leaky.suspects)}
        in_order = sorted(lines, key=lambda line: lines[line].step)[:_MOST_LINES]
        return next((lines[line] for line in in_order if matters(Restore(suspicion, line=line))), None)
    suspects = replay(Restore(suspicion, sys.maxsize, lists=True)).suspects
    # It is mostly the very first.
    if suspects and matters(Restore(suspicion, suspects[0].step)):
        return suspects[0]
    first = bisect.bisect_left(
        suspects, True, 1, key=lambda suspect: matters(Restore(suspicion, suspect.step))
    )
    return suspects[first] if first < len(suspects) else None
