"""Sharing verify's work out among the workers."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future

from numgrade.checks.plan import Plan
from numgrade.course.model import Course
from numgrade.grading.local import LocalWorkers
from numgrade.grading.worker import Parcel, Terms, grade_units
from numgrade.model.grades import Grade
from numgrade.model.work import Work
from numgrade.sandbox.libraries import needs_full

_AT_ONCE = 5  # Gradings in a task: few, so that the workers end together.


def terms_for(course: Course) -> Terms:
    """The code is the author's own, so whatever confinement this machine has will do."""
    return Terms.of_this_numgrade(False, (course.root / "exercises", course.root / "reference"))


def in_order(workers: LocalWorkers, tasks: Iterable[Callable]) -> Iterator:
    """Their results. A single job runs each task as it is submitted, so those do not wait for the rest."""
    pending: deque[Future] = deque()
    for task in tasks:
        pending.append(workers.submit(task))
        while pending and pending[0].done():
            yield pending.popleft().result()
    yield from (future.result() for future in pending)


def start_grading(
    orders: Mapping[str, tuple[Plan, Sequence[str]]], workers: LocalWorkers, terms: Terms
) -> Callable[[], dict[str, list[Grade]]]:
    """Each order is a plan, and sources to grade by it. What is returned waits for each order's grades."""
    units: dict[tuple[str, int], tuple[Plan | Parcel, Work]] = {}
    rare: list[tuple[str, int]] = []
    usual: list[tuple[str, int]] = []
    plans = {id(plan): plan for plan, _ in orders.values()}
    parcels = {key: workers.share(plan) for key, plan in plans.items()}
    for name, (plan, sources) in orders.items():
        for j, source in enumerate(sources):
            units[name, j] = parcels[id(plan)], Work.from_source(f"{plan.name}.py", source)
            (rare if needs_full([source]) and not needs_full([plan.source]) else usual).append((name, j))
    # Loading scikit-learn costs a worker as much as fifty gradings, so one takes the few solutions that use it.
    batches = [rare, *(usual[start : start + _AT_ONCE] for start in range(0, len(usual), _AT_ONCE))]
    sizes = {name: len(sources) for name, (_, sources) in orders.items()}
    futures = [workers.submit(grade_units, terms, [units[key] for key in batch]) for batch in batches]

    def grades() -> dict[str, list[Grade]]:
        found = {key: g for batch, future in zip(batches, futures) for key, g in zip(batch, future.result())}
        return {name: [found[name, j] for j in range(size)] for name, size in sizes.items()}

    return grades
