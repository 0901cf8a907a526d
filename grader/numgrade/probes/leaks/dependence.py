"""Change values that an output must not depend on, and see whether it moves."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np

from numgrade.checks.api import wrong_result
from numgrade.checks.comparing import Tolerance, agrees, numbers, result_of, wrong_length
from numgrade.checks.functions import Case, Function
from numgrade.checks.plain_functions import as_function
from numgrade.instrument.numbers import differ, entries_moved, numbers_in
from numgrade.model.findings import CheckFailed, Finding, Picture
from numgrade.model.messages import Message, say
from numgrade.probes.leaks.locating import Leak, located, name_rows
from numgrade.probes.leaks.perturbation import DIRECTIONS, Perturbation, trials

# Up to this many rows, each is changed alone to narrow a leak down. More are changed in so many blocks.
_BLOCKS = 100


def training_rows(folds: Sequence[tuple[Any, Any]], n: int) -> np.ndarray:
    """Who may depend on what: each of the `n` rows, on the training rows of the fold that holds it out."""
    allowed = np.zeros((n, n), bool)
    for train, test in folds:
        allowed[np.ix_(test, train)] = True
    return allowed


def earlier_rows(n: int, gap: int = 0) -> np.ndarray:
    """Who may depend on what: row t, on the rows before t - gap."""
    return np.tri(n, k=-1 - gap, dtype=bool)


def with_own_row(allowed: np.ndarray) -> np.ndarray:
    """The same, and each row on itself: a prediction may use its own row's features."""
    return allowed | np.eye(len(allowed), dtype=bool)


def suspect_cases(
    function: Function | Callable, reference: Function | Callable, cases: Iterable[Case], most: int = 1
) -> Iterator[Case]:
    """The first `most` cases on which the result is not the reference's: those worth probing for a leak.

    Right work then costs one call a case, and cannot be accused. A case on which the function raises is
    passed over, so that only the checks of values charge for that.
    """
    __tracebackhide__ = True

    def differs(case: Case) -> bool:
        __tracebackhide__ = True
        tested = as_function(function, case)
        outcome = tested.attempt(case)
        if outcome.failure and outcome.failure.kind != "raised":
            raise CheckFailed(tested.explain(outcome.failure, case))
        expected = reference(**case)
        return not outcome.failure and not agrees(expected, outcome.value, Tolerance())

    return islice(filter(differs, cases), most)


def assert_no_leak(
    function: Function | Callable,
    case: Case,
    may_depend: Mapping[str, Any],
    *,
    outputs: Sequence[int] | None = None,
    parts: Sequence[str] = (),
    timeline: bool = False,
) -> None:
    """Output i depends on row r of the argument `name` only where `may_depend[name][i, r]` is true.

    The outputs are the result's items: an array's rows, or a tuple's `parts`. Only those in `outputs`
    are judged, if it is given. `timeline` says that the rows are in time order, for the picture.
    """
    __tracebackhide__ = True
    masks = {name: np.asarray(mask, bool) for name, mask in may_depend.items()}
    count = len(next(iter(masks.values())))
    for name, mask in masks.items():
        if mask.shape != (count, len(case[name])):
            raise ValueError(f"may_depend[{name!r}] has shape {mask.shape}, not {(count, len(case[name]))}")
    judged = np.arange(count) if outputs is None else np.asarray(outputs)
    masks = {name: mask[judged] for name, mask in masks.items()}
    if all(mask.all() for mask in masks.values()):
        raise ValueError("may_depend allows everything, so no leak could be found")
    function = as_function(function, case)
    labels = [parts[i] if parts else str(i) for i in judged.tolist()]
    influence = _Influence(function, case, masks, count, judged)
    for direction in DIRECTIONS:
        if hit := influence.forbidden(direction):
            influence.assert_repeatable()
            raise influence.verdict(*hit, labels, bool(parts), timeline)


def what_moved(name: str, rows: np.ndarray, output: Message | str) -> Message:
    return say(
        "Changing only %(changed)s moved %(output)s, which must not depend on that.",
        changed=name_rows(name, rows),
        output=output,
    )


def input_picture(name: str, allowed: np.ndarray, moved: np.ndarray) -> dict[str, Any]:
    """One argument's part of a leak's picture: by output and row, what may matter and what did."""
    return {
        "name": name,
        "allowed": allowed.astype(np.int8).tolist(),
        "moved": moved.astype(np.int8).tolist(),
    }


def leak_found(function: Function, leak: Leak, caption: Message, data: dict[str, Any]) -> CheckFailed:
    message = say(
        "The result of %(name)s depends on held-out data, which it must not see.", name=function.name
    )
    if data["timeline"]:
        message = say(
            "The result of %(name)s uses values that are not yet available at that time.", name=function.name
        )
    finding = Finding("leak", message, function.name, picture=Picture("leak", caption, data))
    return CheckFailed(located(finding, function, leak))


class _Influence:
    """Which outputs move when rows of the arguments are shifted."""

    def __init__(
        self,
        function: Function,
        case: Case,
        masks: dict[str, np.ndarray],
        count: int,
        judged: np.ndarray,
    ) -> None:
        __tracebackhide__ = True
        self._function, self._case, self._masks = function, case, masks
        self._count, self._judged = count, judged
        self._trials = {name: trials(mask, judged) for name, mask in masks.items()}
        self._perturbations: dict[str, Perturbation] = {}  # In the latest direction.
        self._known: dict[
            tuple[str, bytes], np.ndarray
        ] = {}  # What each group of rows moves, in that direction.
        self._before = self._result(case)

    def assert_repeatable(self) -> None:
        """Randomness is not a leak. An unfilled `np.empty` can give the same values twice, so ask again."""
        __tracebackhide__ = True
        for _ in range(2):
            again = self._result(self._case)
            if self._differs(again).any():
                message = say("%(name)s gives different results for the same call.", name=self._function.name)
                raise wrong_result(self._function, self._case, message, again)

    def moved(self, name: str, rows: np.ndarray) -> np.ndarray:
        __tracebackhide__ = True
        if (key := (name, rows.tobytes())) not in self._known:
            changed = {**self._case, name: self._perturbations[name].on(rows)}
            self._known[key] = self._differs(self._result(changed))
        return self._known[key]

    def forbidden(self, direction: int) -> tuple[str, np.ndarray, np.ndarray] | None:
        """An argument, rows of it, and the outputs that they move but must not."""
        __tracebackhide__ = True
        self._perturbations = {name: Perturbation(self._case[name], direction) for name in self._masks}
        self._known.clear()
        for name, its_trials in self._trials.items():
            for rows, tested in its_trials:
                hit = self.moved(name, rows) & tested
                if hit.any():
                    return name, rows, hit
        return None

    def verdict(
        self, name: str, rows: np.ndarray, hit: np.ndarray, labels: list[str], named: bool, timeline: bool
    ) -> CheckFailed:
        """Narrow a hit down to single rows, for the message and the picture."""
        __tracebackhide__ = True
        masks, output = self._masks, int(hit.argmax())
        # A series that is one step out of place fits another order everywhere but at its end.
        own = self._judged[-1 if timeline else output]
        groups = self._groups(name, apart=[self._narrowed(name, rows, output), own])
        moved = self._moved_by(name, groups)
        if not (moved & ~masks[name]).any():
            moved[np.ix_(hit, rows)] = True  # It takes several rows together, as with a median.
        elif (not timeline and _is_sorted(self._before)) or self._fits_another_order(name, groups):
            message = say(
                "%(subject)s seems to have its items in the wrong places.",
                subject=result_of(self._function.name),
            )
            return wrong_result(self._function, self._case, message, self._before)

        forbidden = moved & ~masks[name]
        output = int(forbidden.sum(axis=1).argmax())
        label = labels[output] if named else say("row %(row)s of the result", row=labels[output])
        rows = np.flatnonzero(forbidden[output])
        caption = what_moved(name, rows, label)
        data: dict[str, Any] = {
            "inputs": [input_picture(name, masks[name], moved)],
            "outputs": labels,
            "timeline": timeline,
        }
        data |= {"folds": []} if named or timeline else self._folds()
        barred = ~masks[name][:, rows].any(axis=1)
        leak = Leak(
            self._case,
            {**self._case, name: self._perturbations[name].on(rows)},
            name,
            rows.tolist(),
            lambda result: [result[i] for i in self._judged[barred]],
            data["folds"][output] if data["folds"] else None,
            timeline,
        )
        return leak_found(self._function, leak, caption, data)

    def _folds(self) -> dict[str, list]:
        """For the picture: the fold of each output, and where the case tells, the rows that it tests."""
        tests = [np.asarray(test).tolist() for _, test in self._case.get("folds", ())]
        fold_of = {row: fold for fold, test in enumerate(tests) for row in test}
        if fold_of.keys() >= set(self._judged):
            folds = [fold_of[row] for row in self._judged]
            return {"folds": folds, "held_out": [tests[fold] for fold in folds]}
        lines = [line.tobytes() for line in min(self._masks.values(), key=np.sum)]
        groups = list(dict.fromkeys(lines))
        return {"folds": list(map(groups.index, lines)) if 1 < len(groups) < len(lines) else []}

    def _narrowed(self, name: str, rows: np.ndarray, output: int) -> int:
        """One of the `rows` that moves `output`, found by halves. Where it takes several, any of those."""
        __tracebackhide__ = True
        while len(rows) > 1 and len(self._case[name]) > _BLOCKS:
            first, second = np.array_split(rows, 2)
            rows = first if self.moved(name, first)[output] else second
        return int(rows[0])

    def _groups(self, name: str, apart: Sequence[int]) -> list[np.ndarray]:
        """The rows, in blocks that keep to the folds. Blocks with rows of `apart` come row by row."""
        order = np.argsort(self._masks[name].argmin(axis=0), kind="stable")
        blocks = np.array_split(order, min(len(order), _BLOCKS))
        singly = [np.isin(block, apart).any() for block in blocks]
        return [group for block, one in zip(blocks, singly) for group in (block[:, None] if one else [block])]

    def _moved_by(self, name: str, groups: list[np.ndarray]) -> np.ndarray:
        """By output and row, whether the row's group moves it. A group that is partly allowed shows nothing."""
        __tracebackhide__ = True
        mask = self._masks[name]
        moved = np.zeros_like(mask)
        for group in groups:
            is_even = mask[:, group].all(axis=1) == mask[:, group].any(axis=1)
            moved[:, group] = (self.moved(name, group) & is_even)[:, None]
        return moved

    def _fits_another_order(self, name: str, groups: list[np.ndarray]) -> bool:
        """Whether the outputs could be dealt to the places so that none depends on what it must not.

        The groups rule that out for nearly every leak. Only if they do not is every row tried alone.
        """
        __tracebackhide__ = True
        singles = [(other, list(np.arange(len(self._case[other]))[:, None])) for other in self._masks]
        fits = np.ones((len(self._judged),) * 2, bool)
        for other, its_groups in [(name, groups), *singles]:
            moves = np.array([self.moved(other, group) for group in its_groups], np.float32)
            barred = np.array([~self._masks[other][:, group].any(axis=1) for group in its_groups], np.float32)
            fits &= moves.T @ barred == 0  # BLAS multiplies no booleans.
            if not _can_deal(fits):
                return False
        return True

    def _result(self, case: Case) -> Any:
        __tracebackhide__ = True
        result = self._function.run(case).value
        if problem := wrong_length(result, self._count, result_of(self._function.name)):
            raise wrong_result(self._function, case, problem, result)
        return result

    def _differs(self, after: Any) -> np.ndarray:
        old, new = numbers(self._before, imaginary=True), numbers(after, imaginary=True)
        if old is not None and new is not None and old.shape == new.shape:
            return np.asarray(entries_moved(old, new).reshape(self._count, -1)[self._judged].any(axis=1))
        return np.array([_item_differs(self._before[i], after[i]) for i in self._judged])


def _item_differs(before: Any, after: Any) -> bool:
    old, new = numbers_in(before), numbers_in(after)
    return repr(before) != repr(after) if old is None or new is None else differ(old, new)


def _is_sorted(result: Any) -> bool:
    """Sorting puts each item where the others' values decide. Ten items are not in order by chance."""
    values = numbers(result)
    steps = np.diff(values) if values is not None and values.ndim == 1 else np.zeros(0)
    return len(steps) >= 9 and bool((steps > 0).all() or (steps < 0).all())


def _can_deal(fits: np.ndarray) -> bool:
    """Whether each item can have a place of its own, where `fits[item, place]` is true."""
    if not (fits.any(axis=0).all() and fits.any(axis=1).all()):
        return False  # As with nearly every leak, which so spares a slow import.
    from scipy.sparse import csr_matrix
    from scipy.sparse.csgraph import maximum_bipartite_matching

    return bool((maximum_bipartite_matching(csr_matrix(fits)) >= 0).all())
