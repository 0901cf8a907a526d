"""A run that is under way: what it does otherwise than the plain run, and what it takes over from that."""

import copy
import itertools
import random
import sys
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

import numpy as np

from numgrade.instrument.rewrite import Expression
from numgrade.instrument.studies.loads import Edit, Tables
from numgrade.instrument.studies.meetings import Meeting, Model, RunLog, Spot, SpotKind, as_rows
from numgrade.runtime.codec import is_pandas
from numgrade.runtime.frames import is_library
from numgrade.runtime.rerun import Script

_MOST_NUMBERS = 2_000_000  # That are kept of the meetings at one spot.

# From a spot, the meeting's number there, its operands, and whether the prediction is a probability or the like,
# to the operands to go on with. For a search they are the search, which is changed in place, and its data.
Rig = Callable[[Spot, int, tuple[Any, Any], bool], tuple[Any, Any]]


@dataclass(frozen=True)
class Alteration:
    """How a run is to differ from the plain one."""

    edit: Edit | None = None
    rig: Rig | None = None
    frozen: bool = False  # Models and metrics come out as they did in the plain run, whatever they are given.


@dataclass
class PlainMemory:
    """What the plain run loaded, drew, split, selected and fitted."""

    tables: Tables = field(default_factory=Tables)
    values: dict[Hashable, Any] = field(default_factory=dict)
    room: int = 300 * 2**20  # Bytes for fitted models.


class Running:
    def __init__(self, alteration: Alteration, memory: PlainMemory) -> None:
        self.alteration, self.memory, self.log = alteration, memory, RunLog()
        self.is_plain = alteration == Alteration()
        self.depth = 0  # Of hooked routines. What they do inside is their own affair.
        self.model = Model()  # The latest.
        self.predictions: dict[
            int, tuple[Any, Model, np.ndarray | None]
        ] = {}  # By id, with their confidence.
        self._statement = 0
        self._counts: Counter[Hashable] = Counter()
        self._sizes: Counter[Spot] = Counter()
        self._places: dict[tuple[int, int], tuple] = {}

    def begin_statement(self, position: int) -> None:
        """It starts from its own random state, whatever has been left out or drawn before it."""
        self._statement = position
        random.setstate(self.as_plain("random", random.getstate))
        self.restore_seed()

    def restore_seed(self) -> None:
        np.random.set_state(self.as_plain("seed", np.random.get_state))

    def next_key(self, kind: Hashable) -> Hashable:
        """The same in every run for the next event of this kind."""
        self._counts[self._statement, kind] += 1
        return self._statement, kind, self._counts[self._statement, kind]

    def as_plain(self, kind: Hashable, make: Callable[[], Any]) -> Any:
        """What `make` gave at this point of the plain run."""
        key, plain = self.next_key(kind), self.memory.values
        if key not in plain and self.is_plain:
            plain[key] = make()
        return plain[key] if key in plain else make()

    def output(self, routine: Callable, work_out: Callable[[], Any]) -> Any:
        """What `work_out` gives, or in a frozen run what it gave."""
        if self.alteration.frozen:
            return copy.deepcopy(self.as_plain(routine, work_out))
        output = work_out()
        if self.is_plain:
            self.as_plain(routine, lambda: copy.deepcopy(output))
        return output

    def spot(self, kind: SpotKind, expression: Expression | None = None) -> Spot:
        """Where the student's code is now."""
        calls = []
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_code is not Script.execute.__code__:
            calls += [] if is_library(frame.f_code.co_filename) else [self._place_in(frame)]
            frame = frame.f_back
        spot = Spot(
            kind, expression.line if expression else calls[0][:2] if calls else ("", 0), (*calls,), expression
        )
        self.log.statements[spot] = self._statement
        return spot

    def _place_in(self, frame: FrameType) -> tuple:
        """By its span in the text, since the same call may be another instruction once Python has sped it up."""
        code, at = frame.f_code, frame.f_lasti
        if (id(code), at) not in self._places:
            span = next(itertools.islice(code.co_positions(), at // 2, None))
            self._places[id(code), at] = code.co_filename, frame.f_lineno, span
        return self._places[id(code), at]

    def meet(self, spot: Spot, left: Any, right: Any, is_probability: bool = False) -> tuple[Any, Any]:
        """Note the meeting, and give the operands to go on with."""
        number = self._counts[spot]
        self._counts[spot] += 1
        if self._sizes[spot] < _MOST_NUMBERS:
            output = self.predictions.get(id(right)) or self.predictions.get(id(left))
            _, model, confidence = output or (None, self.model, None)
            names = tuple(str(each.name) for each in (left, right) if is_pandas(each) and each.ndim == 1)
            meeting = Meeting(as_rows(left, right), names, model, bool(output), confidence)
            self.log.meetings[spot].append(meeting)
            self._sizes[spot] += len(meeting.operands[0])
        rig = self.alteration.rig
        return rig(spot, number, (left, right), is_probability) if rig else (left, right)
