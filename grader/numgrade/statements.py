"""Cutting source into top-level statements, so that a broken one takes no other with it."""

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

# A line at the margin that can only continue the statement above it.
_CONTINUES = re.compile(r"[\s#)\]}]|$|(else|elif|except|finally)\b")
# Where parsing resumes after an error that leaves a bracket or a string open.
_RESUMES = re.compile(r"(def|class|import|from|async def)\s|@")
_MOST_ERRORS = 50


@dataclass(frozen=True)
class Statement:
    """`node`'s line numbers are those of the whole source. One that does not parse has an `error` instead."""

    line: int
    text: str
    node: ast.stmt | None = None
    error: str = ""
    error_line: int = 0

    @property
    def binds(self) -> set[str]:
        """The global names that running it would define."""
        if self.node is None:
            return {a or b for a, b in re.findall(r"^\s*(?:def|class)\s+(\w+)|^(\w+)\s*=", self.text, re.M)}
        return set(_bound(self.node))


def split_statements(source: str) -> list[Statement]:
    lines = re.split(r"\r\n|\r|\n", source)
    broken: list[Statement] = []
    # Blank out the statement around each error in turn, which keeps every line's number.
    while not isinstance(parsed := _parse(lines), ast.Module):
        start, stop = _around(lines, parsed) if len(broken) < _MOST_ERRORS else (0, len(lines))
        at = min(max(parsed.lineno or 1, start + 1), stop)
        broken.append(Statement(start + 1, "\n".join(lines[start:stop]), None, parsed.msg, at))
        lines[start:stop] = [""] * (stop - start)
    whole = []
    for node in parsed.body:
        first = min([node.lineno, *(d.lineno for d in getattr(node, "decorator_list", []))])
        whole.append(Statement(first, "\n".join(lines[first - 1 : node.end_lineno]), node))
    return sorted(whole + broken, key=lambda statement: statement.line)


def _parse(lines: list[str]) -> ast.Module | SyntaxError:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse("\n".join(lines))
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError) as error:
        return SyntaxError(str(error) or "too deeply nested")


def _around(lines: list[str], error: SyntaxError) -> tuple[int, int]:
    """The range of lines of the statement that holds `error`."""
    if not error.lineno:
        return 0, len(lines)
    at = min(error.lineno, len(lines)) - 1
    starts = [i for i, line in enumerate(lines) if not _CONTINUES.match(line)]
    # Python may notice an error only in the next statement, as after a `def` with no body.
    earlier = [i for i in starts if i <= at][-_MOST_ERRORS:]
    start = next((i for i in reversed(earlier) if isinstance(_parse(lines[:i]), ast.Module)), 0)
    later = [i for i in starts if i > at or (i == at > start and _RESUMES.match(lines[i]))]
    return start, next(iter(later), len(lines))


def _bound(node: ast.AST) -> Iterator[str]:
    pending = [node]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        else:
            pending.extend(ast.iter_child_nodes(node))
