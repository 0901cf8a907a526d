"""What more is known of a wrong value: a familiar mistake, what the failing cases share, a rebound name."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import Any

import numpy as np

from numgrade.checks.causes import is_wrong_value
from numgrade.checks.comparing import Tolerance, agrees
from numgrade.checks.harness import Harness, root_of
from numgrade.checks.plan import Plan
from numgrade.checks.program import Program
from numgrade.checks.reference import KnownAnswers
from numgrade.checks.running import Verdict
from numgrade.model.findings import Finding
from numgrade.model.messages import Message, say
from numgrade.runtime.arguments import alike
from numgrade.runtime.interpreter import Request
from numgrade.runtime.outcome import Outcome

_SAMPLE = 8  # Calls that every wrong function is asked again.
_CONFIRMING = 3  # More, to bear a shared trait out.


def diagnosed(verdicts: list[Verdict], plan: Plan, student: Harness) -> list[Verdict]:
    found: dict[str, dict[str, Any]] = {}
    for verdict in verdicts:
        finding = verdict.finding
        if finding and is_wrong_value(finding) and finding.function not in found:
            known = plan.known.get(finding.function)
            found[finding.function] = _compared(known, verdict.entries[-1].request, student) if known else {}

    def explained(finding: Finding) -> Finding:
        extra = found[finding.function] if is_wrong_value(finding) else {}
        rebound = _rebound(root_of(finding.function), student.program) if finding.example else []
        details = (*finding.details, *extra.get("details", ()), *rebound)
        return replace(finding, near_miss=extra.get("near_miss"), details=details)

    return [replace(v, finding=explained(v.finding)) if v.finding else v for v in verdicts]


def _compared(known: KnownAnswers, failing: Request, student: Harness) -> dict[str, Any]:
    """The fields of a finding that come from asking the function again."""
    questions, session = known.questions, student.program.session

    @cache
    def got(i: int) -> Outcome:
        session.reset(forget=True)
        return session.call(questions[i])

    first = [*islice((i for i, asked in enumerate(questions) if alike(asked.args, failing.args, 1e-12)), 1)]
    sample = list(dict.fromkeys([*first, *range(0, len(questions), -(-len(questions) // _SAMPLE))]))
    names = student.interface.functions[failing.name]
    if not known.traits:
        known.traits += [list(_traits(question, names)) for question in questions]
    traits = known.traits
    suspects = [mistake for mistake in known.sources if mistake]
    for asked, i in enumerate(dict.fromkeys([*sample, *range(len(questions))])):
        if len(suspects) < (1 if asked < len(sample) else 2):
            break
        if asked < len(sample) or not all(
            _same(known.answer(suspects[0], i), known.answer(s, i)) for s in suspects
        ):
            suspects = [mistake for mistake in suspects if _same(known.answer(mistake, i), got(i))]

    def is_wrong(i: int) -> bool:
        return not _same(known.answer("", i), got(i), 1e-3)

    if (
        len(suspects) == 1
        and any(not _same(known.answer("", i), got(i)) and not got(i).failure for i in sample)
        and all(_same(known.answer(suspects[0], i), got(i)) for i in _other_kinds(traits, sample))
    ):
        return {"near_miss": Message(suspects[0])}
    if not first or not is_wrong(first[0]):
        return {}
    shared = []
    for trait in traits[first[0]]:
        having = [i for i in range(len(questions)) if trait in traits[i]]
        lacking = [i for i in range(len(questions)) if trait not in traits[i]]
        tried = dict.fromkeys([*sample, *having[-_CONFIRMING:], *lacking[-_CONFIRMING:]])
        if min(len(having), len(lacking)) > 1 and all(is_wrong(i) == (i in having) for i in tried):
            shared.append(trait)
    if len(shared) != 1:
        return {}
    return {
        "details": [say("Of the cases that were compared, it is wrong only when %(trait)s.", trait=shared[0])]
    }


def _other_kinds(traits: list[list[Message]], sample: list[int]) -> Iterator[int]:
    """One question for each trait that the sample lacks, such as being wide."""
    met = [trait for i in sample for trait in traits[i]]
    for i, its in enumerate(traits):
        if any(trait not in met for trait in its):
            met += its
            yield i


def _same(known: Outcome, got: Outcome, rtol: float = 1e-5) -> bool:
    if known.failure or got.failure:
        return bool(known.failure and got.failure)
    return agrees(known.value, got.value, Tolerance(rtol))


def _traits(question: Request, names: tuple[str, ...]) -> Iterator[Message]:
    for name, value in (*zip(names, question.args), *question.kwargs.items()):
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


def _rebound(name: str, program: Program) -> Iterator[Message]:
    """A global that the function uses, and that a statement below the function sets anew."""
    behind = program.behind(name)
    defined = max(
        (i for i, (_, s) in enumerate(behind) if name in s.binds and s.is_definition), default=len(behind)
    )
    earlier = {
        bound for _, statement in program.statements for bound in statement.binds if statement.is_import
    }
    earlier |= {bound for _, statement in behind[: defined + 1] for bound in statement.binds}
    used = {name}.union(*(statement.reads for _, statement in behind if statement.is_definition))
    for filename, statement in behind[defined + 1 :]:
        rebound = statement.binds & earlier & used
        if rebound and not statement.is_import and (place := program.place((filename, statement.line))):
            yield say(
                "%(name)s is set again further down (%(place)s). Your code is graded with that value.",
                name=min(rebound),
                place=place.label,
            )
