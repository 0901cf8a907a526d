"""Which checks earn their points."""

from collections.abc import Sequence
from typing import Literal

from numgrade.checks.running import Verdict

Outcome = Literal["passed", "failed", "withheld"]


def outcomes(verdicts: Sequence[Verdict]) -> list[Outcome]:
    """A check that found no fault is withheld unless the function is shown to work.

    A constant neither leaks nor forms a Gram matrix, so the absence of a fault counts only for
    functions whose values have passed some check. The checks that a check `needs` must pass too.
    """
    working = {name for verdict in verdicts if not verdict.finding for name in verdict.value_judged}
    decided: dict[str, Outcome] = {}
    for verdict in verdicts:
        earned = (
            verdict.called
            and verdict.called <= working
            and all(decided[name] == "passed" for name in verdict.check.needs)
        )
        decided[verdict.check.name] = "failed" if verdict.finding else "passed" if earned else "withheld"
    return list(decided.values())
