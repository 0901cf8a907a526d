"""What `selfcheck.zip` holds about one exercise. Of the reference it has answers, and no code."""

import base64
import json
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import IO, Any

from numgrade.checks.plan import Check, Plan
from numgrade.checks.reference import KnownAnswers, Unanswered
from numgrade.model.limits import Limits
from numgrade.model.work import Interface
from numgrade.runtime.arguments import Formula, alike, copied, mapped
from numgrade.runtime.codec import decode, encode
from numgrade.runtime.outcome import Failure, Outcome

ARCHIVE = "selfcheck.zip"
SEED = "self-check"  # Grading seeds are numbers, so the hidden checks never draw these cases.
_FORMULA = "<formula>"
_ROUNDING = 1e-13  # By which a case that is drawn on another machine may differ.


@dataclass(frozen=True)
class Bundle:
    name: str
    interface: Interface
    hints: dict[str, str]
    limits: Limits
    catalog: dict[str, str]
    checks: str  # The source of the public checks.
    # By function, and encoded: the reference's [arguments, result], in the order that the checks ask.
    answers: dict[str, list] = field(default_factory=dict)
    # By function or class, and encoded: the queries, and each known solution's [result], or [] where it fails.
    known: dict[str, tuple[list, dict[str, list]]] = field(default_factory=dict)

    @property
    def member(self) -> tuple[str, bytes]:
        """Its name and content in the zip."""
        fields = vars(self) | {"interface": asdict(self.interface), "limits": asdict(self.limits)}
        text = json.dumps(
            fields, ensure_ascii=False, default=lambda raw: {"<bytes>": base64.b64encode(raw).decode()}
        )
        return f"exercises/{self.name}.json", text.encode()

    def plan(self, checks: tuple[Check, ...]) -> Plan:
        reference = {name: _looking_up(self.answers.get(name, [])) for name in self.interface.functions}
        known = {name: _known_answers(*stored) for name, stored in self.known.items()}
        return Plan(self.name, self.interface, self.hints, self.limits, checks, reference, known=known)


def read_bundle(archive: Path | IO[bytes], name: str) -> Bundle | None:
    def with_bytes(found: dict) -> Any:
        return base64.b64decode(found["<bytes>"]) if "<bytes>" in found else found

    try:
        with zipfile.ZipFile(archive) as opened:
            fields = json.loads(opened.read(f"exercises/{name}.json"), object_hook=with_bytes)
    except (FileNotFoundError, KeyError):
        return None
    return Bundle(
        **fields | {"interface": Interface(**fields["interface"]), "limits": Limits(**fields["limits"])}
    )


def encode_arguments(args: tuple, kwargs: Mapping[str, Any]) -> Any:
    return encode(spelled_out([args, kwargs]))


def spelled_out(value: Any) -> Any:
    """A copy that has the source of each formula in its place."""
    return mapped(value, lambda part: {_FORMULA: part.source} if isinstance(part, Formula) else copied(part))


def _with_formulas(value: Any) -> Any:
    if isinstance(value, dict):
        return (
            Formula(value[_FORMULA])
            if _FORMULA in value
            else {k: _with_formulas(v) for k, v in value.items()}
        )
    return type(value)(map(_with_formulas, value)) if type(value) in (list, tuple) else value


def _known_answers(queries: list, answers: dict[str, list]) -> KnownAnswers:
    outcomes = {
        (mistake, i): Outcome(decode(result[0])) if result else Outcome(failure=Failure("raised"))
        for mistake, results in answers.items()
        for i, result in enumerate(results)
    }
    asked = tuple(_with_formulas(decode(query, exact=True)) for query in queries)
    return KnownAnswers(asked, dict.fromkeys(answers, ""), outcomes)


def _looking_up(stored: list) -> Callable:
    """A function that gives the reference's `stored` answers. Calls come in order, so it searches on from the last."""
    position = 0

    def answer(*args: Any, **kwargs: Any) -> Any:
        nonlocal position
        asked = decode(encode_arguments(args, kwargs))
        for i in (*range(position, len(stored)), *range(position)):
            if alike(decode(stored[i][0]), asked, _ROUNDING):
                position = i + 1
                return decode(stored[i][1], exact=True)
        raise Unanswered

    return answer
