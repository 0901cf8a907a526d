"""The time that submissions spend in their own code under our cases, which no grader could save."""

import contextlib
import io
import time
import warnings

from numgrade.checks.functions import Submission
from numgrade.checks.plan import Plan
from numgrade.checks.program import live_program
from numgrade.checks.running import run_check
from numgrade.runtime.arguments import copied
from numgrade.runtime.session import Session


def own_seconds(plan: Plan, source: str) -> float:
    """Record the calls that grading makes, then time them again bare: in this process, and untraced."""
    calls = []

    class Recording(Session):
        def call(self, name, args, watch=None):
            calls.append((self.namespace[name], copied(args)))
            return super().call(name, args, watch)

    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        namespace = {"__name__": plan.name}
        exec(compile(source, "<work>", "exec"), namespace)
        submission = Submission(plan.signatures, live_program(namespace, Recording(namespace)), plan.limits)
        for check in plan.checks:
            run_check(check, submission, plan.reference)
        start = time.process_time()
        for function, args in calls:
            with contextlib.suppress(Exception):
                function(*args)
        return time.process_time() - start
