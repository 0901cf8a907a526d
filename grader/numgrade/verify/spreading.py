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
from numgrade.sandbox.libraries import extras_for

_AT_ONCE = 4  # Gradings in a task: few, so that the workers end together.

_Key = tuple[str, int]  # An order's name, and a position in it.
_Unit = tuple[_Key, tuple[Plan | Parcel, Work]]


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


class Gradings:
    """Sources to grade, in named orders. Each goes to the workers when it is started."""

    def __init__(self, workers: LocalWorkers, terms: Terms) -> None:
        self._workers, self._terms = workers, terms
        self._sizes: dict[str, int] = {}
        self._usual: list[_Unit] = []
        self._rare: list[_Unit] = []
        self._tasks: list[tuple[list[_Key], Future[list[Grade]]]] = []

    def add(self, plan: Plan, orders: Mapping[str, Sequence[str]]) -> None:
        parcel, expected = self._workers.share(plan), extras_for([plan.source])
        for name, sources in orders.items():
            self._sizes[name] = len(sources)
            for j, source in enumerate(sources):
                unit = (name, j), (parcel, Work.from_source(f"{plan.name}.py", source))
                (self._rare if extras_for([source]) - expected else self._usual).append(unit)

    def start(self) -> None:
        """Loading scikit-learn costs a worker as much as forty gradings, so one takes all that use it."""
        self._submit(self._rare)
        self._rare = []
        self.start_usual()

    def start_usual(self) -> None:
        for start in range(0, len(self._usual), _AT_ONCE):
            self._submit(self._usual[start : start + _AT_ONCE])
        self._usual = []

    def grades(self) -> dict[str, list[Grade]]:
        """Waits for them."""
        found = {key: grade for keys, task in self._tasks for key, grade in zip(keys, task.result())}
        return {name: [found[name, j] for j in range(size)] for name, size in self._sizes.items()}

    def _submit(self, units: list[_Unit]) -> None:
        task = self._workers.submit(grade_units, self._terms, [unit for _, unit in units])
        self._tasks.append(([key for key, _ in units], task))
