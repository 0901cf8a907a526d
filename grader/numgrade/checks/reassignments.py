"""Pointing out a name that a later statement sets again, so that grading meets another value than the student meant."""

import ast
import builtins
from collections.abc import Iterator

from numgrade.checks.program import Program
from numgrade.model.messages import Message, say
from numgrade.source.statements import is_placeholder


def rebound_globals(name: str, program: Program) -> Iterator[Message]:
    """A global or built-in that the function uses, and that a statement below the function sets anew."""
    behind = program.behind(name)
    defined = max(
        (i for i, (_, s) in enumerate(behind) if name in s.binds and s.is_definition), default=len(behind)
    )
    earlier = {
        bound for _, statement in program.statements for bound in statement.binds if statement.is_import
    }
    earlier.update(vars(builtins), *(statement.binds for _, statement in behind[: defined + 1]))
    used = {name}.union(*(statement.reads for _, statement in behind if statement.is_definition))
    for filename, statement in behind[defined + 1 :]:
        rebound = statement.binds & earlier & used
        if rebound and not statement.is_import and (place := program.place((filename, statement.line))):
            yield say(
                "%(name)s is set again further down (%(place)s). Your code is graded with that value.",
                name=min(rebound),
                place=place.label,
            )


def overwritten_variable(variable: str, program: Program) -> Iterator[Message]:
    """A variable that one statement computes, and a later one replaces."""
    imported = {
        bound for _, statement in program.statements if statement.is_import for bound in statement.binds
    }
    setting = [
        (file, s) for file, s in program.statements if variable in s.binds and not is_placeholder(s.node)
    ]
    # `best = None` and `errors = np.zeros(11)` only prepare, and `errors = np.array(errors)` only carries on.
    computing = [
        (file, s.line)
        for file, s in setting
        if s.reads - imported - {variable, "len", "float"}
        and not (isinstance(s.node, ast.Assign | ast.AugAssign) and variable in s.reads)
    ]
    if (
        len(computing) > 1
        and (first := program.place(computing[-2]))
        and (last := program.place(computing[-1]))
    ):
        yield say(
            "%(name)s is computed at %(first)s, and set again at %(last)s. The later value is the one graded.",
            name=variable,
            first=first.label,
            last=last.label,
        )
