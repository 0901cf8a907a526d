"""Workers of an existing Dask cluster. Dask reruns the units of one that is lost."""

import copy
import logging
import time
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Self

from numgrade.checks.plan import Plan
from numgrade.course.model import files_in
from numgrade.grading import worker
from numgrade.model.errors import UsageError

_CONNECT_SECONDS = 10
_WITHOUT_WORKERS_SECONDS = 60


class ClusterWorkers:
    can_plan = False  # They need not have the course.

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
        self.slots = 1

    def start(self, terms: worker.Terms) -> Callable[[], dict[str, bool]]:
        """Refuses, by name, any worker that cannot meet the terms."""
        while not (workers := self._workers()):
            self.require_alive()
            time.sleep(0.2)
        self.slots = sum(details["nthreads"] for details in workers.values())

        # Defined here, so that it travels whole to a worker that has another numgrade, or none.
        def examine(confined: bool, hidden: tuple, version: tuple[str, str]) -> dict[str, bool] | str:
            try:
                from numgrade.grading.worker import Terms, protections

                return protections(Terms(confined, hidden, version))
            except Exception as error:
                return str(error)

        answers = self._client.run(examine, terms.confined, terms.hidden, terms.version, on_error="return")
        for address, answer in answers.items():
            if not isinstance(answer, dict):
                raise UsageError(
                    f"Worker {workers.get(address, {}).get('name', address)} ({address}) is refused. {answer}"
                )
        return lambda: {name: all(a[name] for a in answers.values()) for name in next(iter(answers.values()))}

    def share(self, plan: Plan) -> Any:
        """Dask sends it to each worker once."""
        files = {name: file.read_bytes() for name, file in files_in(plan.files)} if plan.files else {}
        # A task and not a scatter, so that the scheduler can send it again when its holder dies.
        with warnings.catch_warnings(action="ignore"):  # Dask advises a scatter for anything large.
            return self._client.submit(copy.copy, worker.Parcel.of(plan, files), pure=False)

    def submit(self, function: Callable[..., Any], *args: Any) -> Future:
        return self._executor.submit(_naming_refusals, function, *args)

    def require_alive(self) -> None:
        if self._workers():
            self._last_seen = time.monotonic()
        elif time.monotonic() - self._last_seen > _WITHOUT_WORKERS_SECONDS:
            raise UsageError(
                f"The cluster at {self._address} has no workers. Start some, and run this again."
            )

    def _workers(self) -> dict[str, dict]:
        try:
            return self._client.sync(self._client.scheduler.identity, n_workers=-1, callback_timeout=30)[
                "workers"
            ]
        except (OSError, AttributeError):
            raise UsageError(
                f"Lost the Dask scheduler at {self._address}. Run this again to carry on."
            ) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()


def _naming_refusals(function: Callable[..., Any], *args: Any) -> Any:
    """A worker that joins during the run is examined by its first unit."""
    import distributed

    try:
        return function(*args)
    except UsageError as error:
        this = distributed.get_worker()
        raise UsageError(f"Worker {this.name} ({this.address}) is refused. {error}") from None
