"""Naming a familiar mistake, where the student's results are those of a known wrong solution on every case."""

import io
import warnings
from contextlib import redirect_stdout
from dataclasses import dataclass, field

from numgrade.checks.comparing import Tolerance, difference
from numgrade.checks.functions import Function
from numgrade.model.messages import Message
from numgrade.runtime.outcome import Outcome
from numgrade.runtime.plain import to_plain
from numgrade.runtime.session import Session


@dataclass
class NearMisses:
    sources: dict[str, str]  # Each known wrong solution, by the sentence that names its mistake.
    questions: dict[str, tuple[tuple, ...]]  # By function, the arguments on which values are compared.
    _answers: dict[str, dict[str, list[Outcome]]] = field(default_factory=dict)

    def name(self, function: Function, reference: Function) -> Message | None:
        if function.name not in self._answers:
            self._answers[function.name] = self._mistakes_in(reference)
        suspects = self._answers[function.name]
        for i, args in enumerate(self.questions[function.name]):
            if not suspects:
                break
            got = function.program.runner.call(function.name, args)
            suspects = {text: answers for text, answers in suspects.items() if _same(answers[i], got)}
        return Message(next(iter(suspects))) if len(suspects) == 1 else None

    def _mistakes_in(self, reference: Function) -> dict[str, list[Outcome]]:
        """The answers of each known solution that gets this function wrong."""
        name, questions = reference.name, self.questions[reference.name]
        right = [Outcome(to_plain(reference.program.runner.call(name, args).value)) for args in questions]
        mistakes = {}
        with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            for text, source in self.sources.items():
                session = Session({"__name__": "__main__"})
                session.execute(compile(source, "<near miss>", "exec"))
                answers = [session.call(name, args) for args in questions]
                if any(
                    not answer.failure and not _same(answer, other) for answer, other in zip(answers, right)
                ):
                    mistakes[text] = answers
        return mistakes


def _same(known: Outcome, got: Outcome) -> bool:
    if known.failure or got.failure:
        return bool(known.failure and got.failure)
    return not difference(known.value, got.value, Message(""), Tolerance(1e-5))
