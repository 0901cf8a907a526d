"""The slicer: which top-level statements a name needs."""

import ast
import builtins
from collections.abc import Iterable, Iterator, Sequence

from numgrade.source.statements import Statement


def needed_for(names: Iterable[str], statements: Sequence[Statement], keep: Iterable[int] = ()) -> list[int]:
    """The positions of the statements that give these globals their values, directly or through others.

    The statements at the positions `keep` are needed too, with all that they use.
    """
    writers, end = _writers(statements), len(statements)
    needed: set[int] = set()

    def writing(name: str, before: int, last_only: bool) -> Iterator[int]:
        if name not in writers and not hasattr(builtins, name):
            name = "*"
        for i in reversed(writers.get(name, ())):
            if i < before:
                yield i
                if _overwrites(statements[i], name) and (
                    before < end or (last_only and statements[i].is_definition)
                ):
                    return

    pending = [*keep, *(i for name in names for i in writing(name, end, True))]
    called_at_the_end = all(statements[i].is_definition for i in pending)
    while pending:
        if (i := pending.pop()) not in needed:
            needed.add(i)
            # A function reads its globals whenever it is called.
            before = end if statements[i].has_functions else i
            for name in statements[i].reads:
                pending += writing(name, before, called_at_the_end)
    return sorted(needed)


def _writers(statements: Sequence[Statement]) -> dict[str, list[int]]:
    """For each name, the positions of the statements that set it or may alter it."""
    writers: dict[str, list[int]] = {}
    definitions: dict[str, Statement] = {}
    for i, statement in enumerate(statements):
        altered = set() if statement.is_definition else _altered_by(statement, definitions)
        definitions |= dict.fromkeys(statement.binds, statement) if statement.is_definition else {}
        for name in statement.binds | altered:
            is_module = name in writers and statements[writers[name][-1]].is_import
            if name in statement.binds or not is_module:  # `plt.show()` computes nothing.
                writers.setdefault(name, []).append(i)
    return writers


def _altered_by(statement: Statement, definitions: dict[str, Statement]) -> set[str]:
    """The globals that it sets or alters, itself or through the functions that it uses."""
    used = [statement]
    for each in used:
        used += [
            definitions[name] for name in each.reads & definitions.keys() if definitions[name] not in used
        ]
    return set().union(*(each.changes | each.declares for each in used))


def _overwrites(statement: Statement, name: str) -> bool:
    return name in statement.binds and (statement.is_definition or isinstance(statement.node, ast.Assign))
