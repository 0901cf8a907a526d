"""Workers of an existing Dask cluster. Dask reruns the units of one that is lost."""

import copy
import logging
import time
import warnings
from concurrent.futures import Future
from dataclasses import replace
from typing import Any

from numgrade.checks.plan import Plan
from numgrade.course.model import files_in
from numgrade.grading import worker
from numgrade.grading.worker import PickledPlan, WorkerSettings
from numgrade.model.errors import UsageError
from numgrade.model.grades import Grade
from numgrade.model.work import Work

_CONNECT_SECONDS = 10
_WITHOUT_WORKERS_SECONDS = 60


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise UsageError(
                "--scheduler needs Dask. Install numgrade with its extra: numgrade[cluster]."
            ) from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        try:
            self._client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise UsageError(
                f"Cannot reach a Dask scheduler at {address}: {str(error).splitlines()[0]}"
            ) from None
        self._address = address
        self._executor = self._client.get_executor(pure=False)
        self._last_seen = time.monotonic()
        self._shared: dict[str, Any] = {}  # Dask's future for each plan, by its key.
        self.slots = 1

    def examine_workers(self, settings: WorkerSettings) -> dict[str, bool]:
        """The protections that hold on all of them. Refuses, by name, any that cannot meet the settings."""
        while not (workers := self._workers()):
            self.require_workers()
            time.sleep(0.2)
        self.slots = sum(details["nthreads"] for details in workers.values())

        # Defined here, so that it travels whole to a worker that has another numgrade, or none.
        def examine(confined: bool, hidden: tuple, version: str) -> dict[str, bool] | str:
            try:
                from numgrade.grading.worker import WorkerSettings, protections

                return protections(WorkerSettings(confined, hidden, version))
            except Exception as error:
                return str(error)

        answers = self._client.run(
            examine, settings.confined, settings.hidden, settings.version, on_error="return"
        )
        for address, answer in answers.items():
            if not isinstance(answer, dict):
                raise UsageError(
                    f"Worker {workers.get(address, {}).get('name', address)} ({address}) is refused. {answer}"
                )
        return {name: all(a[name] for a in answers.values()) for name in next(iter(answers.values()))}

    def share(self, plan: Plan) -> PickledPlan:
        """Dask sends it to each worker once. Returns a stub with its key and points, and no content."""
        files = {name: file.read_bytes() for name, file in files_in(plan.files)} if plan.files else {}
        pickled = PickledPlan.of(plan, files)
        # A task and not a scatter, so that the scheduler can send it again when its holder dies.
        with warnings.catch_warnings(action="ignore"):  # Dask advises a scatter for anything large.
            self._shared[pickled.key] = self._client.submit(copy.copy, pickled, pure=False)
        return replace(pickled, plan=b"", files={})

    def grade(self, settings: WorkerSettings, task: list[tuple[Any, Work]]) -> Future[list[Grade]]:
        return self._executor.submit(
            _grade, settings, [(self._shared[plan.key], work) for plan, work in task]
        )

    def require_workers(self) -> None:
        if self._workers():
            self._last_seen = time.monotonic()
        elif time.monotonic() - self._last_seen > _WITHOUT_WORKERS_SECONDS:
            raise UsageError(
                f"The cluster at {self._address} has no workers. Start some, and run this again."
            )

    def _workers(self) -> dict[str, dict]:
        try:
            identity = self._client.sync(self._client.scheduler.identity, n_workers=-1, callback_timeout=30)
            return identity["workers"]
        except (OSError, AttributeError):
            raise UsageError(
                f"Lost the Dask scheduler at {self._address}. Run this again to carry on."
            ) from None

    def close(self) -> None:
        self._client.close()


def _grade(settings: WorkerSettings, task: list) -> list[Grade]:
    """A worker that joins during the run is examined by its first unit."""
    import distributed

    try:
        return worker.grade(settings, task)
    except UsageError as error:
        this = distributed.get_worker()
        raise UsageError(f"Worker {this.name} ({this.address}) is refused. {error}") from None
