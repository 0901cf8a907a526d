"""Change values that an output must not depend on, and see whether it moves."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from numgrade.checks.comparing import Tolerance, numbers, result_of, wrong_length
from numgrade.checks.functions import Case, Function, as_function
from numgrade.checks.marking import wrong_result
from numgrade.model.findings import CheckFailed, Finding, Picture
from numgrade.model.messages import Message, say
from numgrade.probes.locating import Leak, located
from numgrade.probes.perturbing import Perturbation

# Rounding moves a leak-free result by 1e-15 or so, and the faintest leaks that we know by 1e-3.
NOISE = Tolerance(1e-8)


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
    trial = _Trial(as_function(function, case), case, masks, count, judged)
    trial.assert_repeatable()
    for name, mask in masks.items():
        # Outputs that may depend on the same rows are tested in one call.
        for allowed in {row.tobytes(): row for row in mask if not row.all()}.values():
            rows = np.flatnonzero(~allowed)
            hit = trial.moved(name, rows) & (mask == allowed).all(axis=1)
            if hit.any():
                trial.assert_repeatable()
                labels = [parts[i] if parts else str(i) for i in judged.tolist()]
                raise trial.verdict(name, rows, hit, labels, bool(parts), timeline)


def what_moved(name: str, rows: np.ndarray, output: Message | str) -> Message:
    changed = say("rows %(rows)s of %(name)s", rows=show_rows(rows), name=name)
    if len(rows) == 1:
        changed = say("row %(row)s of %(name)s", row=rows[0], name=name)
    return say(
        "Changing only %(changed)s moved %(output)s, which must not depend on that.",
        changed=changed,
        output=output,
    )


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


def show_rows(rows: Any) -> str:
    """3, 4, 5, 9 as "3–5, 9"."""
    runs = np.split(rows, np.flatnonzero(np.diff(rows) != 1) + 1)
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs if len(run))


class _Trial:
    def __init__(
        self, function: Function, case: Case, masks: dict[str, np.ndarray], count: int, judged: np.ndarray
    ) -> None:
        __tracebackhide__ = True
        self._function, self._case, self._masks = function, case, masks
        self._count, self._judged = count, judged
        self._perturbations = {name: Perturbation(case[name]) for name in masks}
        self._before = self._result(case)

    def assert_repeatable(self) -> None:
        """Randomness is not a leak."""
        __tracebackhide__ = True
        again = self._result(self._case)
        if self._differs(again).any():
            message = say("%(name)s gives different results for the same call.", name=self._function.name)
            raise wrong_result(self._function, self._case, message, again)

    def moved(self, name: str, rows: np.ndarray) -> np.ndarray:
        __tracebackhide__ = True
        return self._differs(self._result({**self._case, name: self._perturbations[name].on(rows)}))

    def verdict(
        self, name: str, rows: np.ndarray, hit: np.ndarray, labels: list[str], named: bool, timeline: bool
    ) -> CheckFailed:
        """Narrow a hit down to single rows, for the message and the picture."""
        __tracebackhide__ = True
        masks = self._masks
        moved = {
            key: np.array([self.moved(key, np.array([r])) for r in range(mask.shape[1])]).T
            for key, mask in masks.items()
        }
        if not any((moved[key] & ~mask).any() for key, mask in masks.items()):
            moved[name][np.ix_(hit, rows)] = True  # It takes several rows together, as with a median.
        elif (not timeline and _is_sorted(self._before)) or _fits_another_order(
            np.hstack(list(moved.values())), np.hstack(list(masks.values()))
        ):
            message = say(
                "%(subject)s seems to have its items in the wrong places.",
                subject=result_of(self._function.name),
            )
            return wrong_result(self._function, self._case, message, self._before)

        forbidden = {key: moved[key] & ~mask for key, mask in masks.items()}
        name = max(forbidden, key=lambda key: forbidden[key].sum())
        output = int(forbidden[name].sum(axis=1).argmax())
        label = labels[output] if named else say("row %(row)s of the result", row=labels[output])
        rows = np.flatnonzero(forbidden[name][output])
        caption = what_moved(name, rows, label)
        strictest = min(masks.values(), key=np.sum)
        groups = list(dict.fromkeys(row.tobytes() for row in strictest))
        in_folds = not (named or timeline) and 1 < len(groups) < len(strictest)
        data = {
            "inputs": [
                {"name": key, "allowed": mask.astype(int).tolist(), "moved": moved[key].astype(int).tolist()}
                for key, mask in masks.items()
            ],
            "outputs": labels,
            "timeline": timeline,
            "folds": [groups.index(row.tobytes()) for row in strictest] if in_folds else [],
        }
        barred = ~masks[name][:, rows].any(axis=1)
        leak = Leak(
            [(self._case, {**self._case, name: self._perturbations[name].on(rows)})],
            name,
            rows.tolist(),
            lambda _, after: bool(self._differs(after[0])[barred].any()),
            _fold_holding_out(self._case, self._judged[output]) if in_folds else None,
            timeline,
        )
        return leak_found(self._function, leak, caption, data)

    def _result(self, case: Case) -> Any:
        __tracebackhide__ = True
        result = self._function.run(case).value
        if problem := wrong_length(result, self._count, result_of(self._function.name)):
            raise wrong_result(self._function, case, problem, result)
        return result

    def _differs(self, after: Any) -> np.ndarray:
        old, new = numbers(self._before), numbers(after)
        if old is not None and new is not None and old.shape == new.shape:
            return np.asarray(~NOISE.accepts(old, new).reshape(self._count, -1)[self._judged].all(axis=1))
        return np.array([_item_differs(self._before[i], after[i]) for i in self._judged])


def _fold_holding_out(case: Case, row: int) -> int | None:
    return next((i for i, (_, test) in enumerate(case.get("folds", ())) if row in test), None)


def _item_differs(before: Any, after: Any) -> bool:
    old, new = numbers(before), numbers(after)
    if old is None or new is None:
        return repr(before) != repr(after)
    return old.shape != new.shape or not NOISE.accepts(old, new).all()


def _is_sorted(result: Any) -> bool:
    """Sorting puts each item where the others' values decide. Ten items are not in order by chance."""
    values = numbers(result)
    steps = np.diff(values) if values is not None and values.ndim == 1 else np.zeros(0)
    return len(steps) >= 9 and bool((steps > 0).all() or (steps < 0).all())


def _fits_another_order(moved: np.ndarray, allowed: np.ndarray) -> bool:
    """Whether the outputs could be dealt to the places, one each, so that none depends on what it must not."""
    from scipy.sparse import csr_matrix
    from scipy.sparse.csgraph import maximum_bipartite_matching

    fits = moved.astype(float) @ (~allowed).T == 0
    return bool((maximum_bipartite_matching(csr_matrix(fits)) >= 0).all())
