"""Diagnosing a wrong value: is it a familiar mistake, do the failing cases share a trait, was a name set again?"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from numgrade.checks.causes import is_wrong_value
from numgrade.checks.comparing import Tolerance, agrees
from numgrade.checks.harness import Harness, root_of
from numgrade.checks.plan import Plan
from numgrade.checks.queries import Query, ask, queries_in
from numgrade.checks.reassignments import overwritten_variable, rebound_globals
from numgrade.checks.reference import REFERENCE, KnownAnswers
from numgrade.checks.runner import CheckRun
from numgrade.model.findings import Finding
from numgrade.model.messages import Message, say
from numgrade.model.work import Interface
from numgrade.runtime.arguments import alike
from numgrade.runtime.outcome import Outcome

_SAMPLE = 8  # Calls that every wrong function is asked again.
_CONFIRMING = 3  # More, to bear a shared trait out.


class _Diagnosis(NamedTuple):
    near_miss: Message | None = None  # Names the known mistake that gives the same answers.
    details: tuple[Message, ...] = ()


def diagnosed(runs: list[CheckRun], plan: Plan, student: Harness) -> list[CheckRun]:
    """`runs` with a near miss and further details in their findings, where there are any."""
    by_name: dict[str, _Diagnosis] = {}

    def explained(finding: Finding, run: CheckRun) -> Finding:
        name, found = root_of(finding.function), _Diagnosis()
        is_variable = name in plan.interface.variables
        if is_variable and finding.code == "wrong-result":
            found = _Diagnosis(_mistake_behind(name, plan, student))
        elif is_wrong_value(finding) and name in plan.known:
            if name not in by_name:
                asked = [*queries_in(run.entries, name)]
                by_name[name] = _diagnosis(plan.known[name], asked[-1] if asked else (), student)
            found = by_name[name]
        details = [*finding.details, *found.details]
        # A running notebook has only its history, where a cell that was run again stands twice.
        if student.program.work and (is_variable or finding.example):
            details += (overwritten_variable if is_variable else rebound_globals)(name, student.program)
        return replace(finding, near_miss=found.near_miss, details=tuple(details))

    return [replace(run, finding=explained(run.finding, run)) if run.finding else run for run in runs]


def _mistake_behind(variable: str, plan: Plan, student: Harness) -> Message | None:
    """The one known mistake that alters this variable, and gives the student's value for all that it alters.

    One value alone may agree by chance, as a choice from a grid does.
    """
    known = {name: plan.known[name] for name in plan.interface.variables if name in plan.known}
    if variable not in known:
        return None
    got = {name: ask(student.program.session, answers.queries[0]) for name, answers in known.items()}

    def fits(mistake: str) -> bool:
        altered = [
            name for name, k in known.items() if not _same(k.answer(REFERENCE, 0), k.answer(mistake, 0))
        ]
        return variable in altered and all(_same(known[n].answer(mistake, 0), got[n]) for n in altered)

    suspects = list(filter(fits, known[variable].sources))
    return Message(suspects[0]) if len(suspects) == 1 else None


def _diagnosis(known: KnownAnswers, failing: Query, student: Harness) -> _Diagnosis:
    """Ask the student's function or class the `known` queries, and compare its answers with the known ones."""
    queries, session = known.queries, student.program.session

    @cache
    def got(i: int) -> Outcome:
        return ask(session, queries[i])

    first = [*islice((i for i, asked in enumerate(queries) if alike(asked, failing, 1e-12)), 1)]
    sample = list(dict.fromkeys([*first, *range(0, len(queries), -(-len(queries) // _SAMPLE))]))
    if not known.traits:
        known.traits += [list(_traits(query, student.interface)) for query in queries]
    traits = known.traits
    suspects = [mistake for mistake in known.sources if mistake != REFERENCE]
    for asked, i in enumerate(dict.fromkeys([*sample, *range(len(queries))])):
        if len(suspects) < (1 if asked < len(sample) else 2):
            break
        if asked < len(sample) or not all(
            _same(known.answer(suspects[0], i), known.answer(s, i)) for s in suspects
        ):
            suspects = [mistake for mistake in suspects if _same(known.answer(mistake, i), got(i))]

    def is_wrong(i: int) -> bool:
        return not _same(known.answer(REFERENCE, i), got(i), 1e-3)

    if (
        len(suspects) == 1
        and any(not _same(known.answer(REFERENCE, i), got(i)) and not got(i).failure for i in sample)
        and all(_same(known.answer(suspects[0], i), got(i)) for i in _other_kinds(traits, sample))
    ):
        return _Diagnosis(Message(suspects[0]))
    if not first or not is_wrong(first[0]):
        return _Diagnosis()
    shared = []
    for trait in traits[first[0]]:
        having = [i for i in range(len(queries)) if trait in traits[i]]
        lacking = [i for i in range(len(queries)) if trait not in traits[i]]
        tried = dict.fromkeys([*sample, *having[-_CONFIRMING:], *lacking[-_CONFIRMING:]])
        if min(len(having), len(lacking)) > 1 and all(is_wrong(i) == (i in having) for i in tried):
            shared.append(trait)
    if len(shared) != 1:
        return _Diagnosis()
    detail = say("Of the cases that were compared, it is wrong only when %(trait)s.", trait=shared[0])
    return _Diagnosis(details=(detail,))


def _other_kinds(traits: list[list[Message]], sample: list[int]) -> Iterator[int]:
    """One query for each trait that the sample lacks, such as being wide."""
    met = [trait for i in sample for trait in traits[i]]
    for i, its in enumerate(traits):
        if any(trait not in met for trait in its):
            met += its
            yield i


def _same(known: Outcome, got: Outcome, rtol: float = 1e-5) -> bool:
    if known.failure or got.failure:
        return bool(known.failure and got.failure)
    return agrees(known.value, got.value, Tolerance(rtol))


def _arguments(query: Query, interface: Interface) -> Iterator[tuple[str, Any]]:
    root = query[0][0]
    methods = interface.classes.get(root, {})
    parameters = methods | {root: interface.functions.get(root) or methods.get("__init__", ())}
    for name, args, kwargs in query:
        yield from zip(parameters.get(name, ()), args or ())
        yield from kwargs.items()


def _traits(query: Query, interface: Interface) -> Iterator[Message]:
    for name, value in _arguments(query, interface):
        if isinstance(value, int | float):
            yield say("%(name)s is 0", name=name) if value == 0 else say("%(name)s is not 0", name=name)
            if value == 1:
                yield say("%(name)s is 1", name=name)
        elif isinstance(value, np.ndarray) and value.dtype.kind in "fiu" and value.size:
            yield from _array_traits(name, value)


def _array_traits(name: str, array: np.ndarray) -> Iterator[Message]:
    largest, is_matrix = np.abs(np.nan_to_num(array)).max(), array.ndim == 2
    if is_matrix and array.shape[0] != array.shape[1]:
        wide = array.shape[0] < array.shape[1]
        yield say("%(name)s is wide", name=name) if wide else say("%(name)s is tall", name=name)
    if is_matrix and len(array) > 1 and (array == array[0]).all(axis=0).any():
        yield say("%(name)s has a constant column", name=name)
    if array.size == 1:
        yield say("%(name)s has a single entry", name=name)
    if array.ndim == 1 and len(set(array.tolist())) < len(array):
        yield say("%(name)s repeats a value", name=name)
    if np.isnan(array).any():
        yield say("%(name)s holds NaN", name=name)
    if 0 < largest < 1e-6:
        yield say("%(name)s is tiny", name=name)
