"""The answers that a person marks. What may be one is passed on too, since a zero would be silent."""

import ast
import re
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile

from numgrade.course.model import Exercise
from numgrade.intake.entries import digest
from numgrade.intake.handed_out import handed_out
from numgrade.intake.readings import Reading
from numgrade.intake.sources import Source, cell_statements
from numgrade.model.work import Cell
from numgrade.source.statements import Statement

# Five words in a row, or a dozen characters of a script that has no spaces.
_SENTENCE = re.compile(r"(?:\b[^\W\d]{1,30}[,.;]? ){4}\w|[\u0e00-\u0eff\u3040-\u9fff，、]{12}")
_ANSWER = "(?i)answer|答"
_LONGEST = 20_000  # Characters of what only may be an answer.


def answers(exercise: Exercise, work: Source, others: Sequence[Reading]) -> dict[str, str]:
    """`others` are the files beside the work: other versions of it, notes, and what could not be read."""
    sources = [work, *(source for other in others for source, _ in other.candidates if source is not work)]
    found = {}
    for part in exercise.written:
        given = [text for source in sources for text in given_answers(exercise, part, source)]
        if text := _joined(given) or _joined(list(_elsewhere(exercise, part, sources, others)))[:_LONGEST]:
            found[part] = text
    return found


def given_answers(exercise: Exercise, part: str, source: Source) -> list[str]:
    """Those where they were asked for: in the marked cell, or in the variable."""
    texts = [cell.text for cell in _marked(exercise, part, source)]
    if part in source.code:
        assigned: list[str] = []
        for i, statement in enumerate(source.statements):
            if _assigns(statement, part) and _string(statement).strip():
                pieces = [statement, *_run_on(statement, source.statements[i + 1 :], exercise)]
                text = "\n".join(map(_string, pieces))
                assigned = [*assigned, text] if isinstance(statement.node, ast.AugAssign) else [text]
        texts.append("\n".join(assigned))
    return list(filter(None, map(handed_out(exercise).without_placeholder, texts)))


def answer_cells(exercise: Exercise, part: str, source: Source) -> tuple[int, ...]:
    return tuple(cell.number for cell in _marked(exercise, part, source) if cell.number)


def prose_answer(exercise: Exercise, reading: Reading) -> str:
    """What a note says, if it may answer one of the written parts."""
    if not exercise.written or reading.candidates or "/README.md)" in reading.prose:  # A handout's contents.
        return ""
    own = handed_out(exercise).own_text(reading.prose)
    named = exercise.name in reading.names or re.search(_ANSWER, reading.file.name)
    return own if named or _SENTENCE.search(own) or any(part in own for part in exercise.written) else ""


def _marked(exercise: Exercise, part: str, source: Source) -> list[Cell]:
    """Any one mark is enough, since Colab drops some."""
    labels = {f"written-{part}", f"{exercise.name}-written-{part}"}
    mark = re.compile(rf"<!--\s*answer:\s*{part}\b")
    return [
        cell
        for cell in (*source.prose, *source.cells)
        if cell.number and (labels.intersection(source.labels[cell.number]) or mark.search(cell.text))
    ]


def _assigns(statement: Statement, part: str) -> bool:
    assigning = isinstance(statement.node, ast.Assign | ast.AnnAssign | ast.AugAssign | None)
    return assigning and part in statement.binds


def _run_on(first: Statement, later: Sequence[Statement], exercise: Exercise) -> list[Statement]:
    """The further lines of an answer, which Python takes for statements of their own."""
    asked = {*exercise.names, *exercise.written}
    rest = list(takewhile(lambda s: not (s.binds & asked or s.is_definition or s.is_import), later))
    if first.node is None:  # Its quotes were left open, and a line in between may happen to be Python.
        return rest[: max((i for i, s in enumerate(rest, 1) if s.node is None or _is_remark(s)), default=0)]
    pairs = zip((first, *rest), rest)
    touching = takewhile(
        lambda p: _is_remark(p[1]) and p[1].line == p[0].line + p[0].text.count("\n") + 1, pairs
    )
    return [s for _, s in touching if not isinstance(getattr(s.node, "value", None), ast.Name)]


def _string(statement: Statement) -> str:
    """As it was typed, where it is no plain string: the quotes may be missing."""
    if isinstance(statement.node, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Expr) and isinstance(
        statement.node.value, ast.Constant
    ):
        value = statement.node.value.value
        # JSON can hold no lone surrogate, and an escape in a string can.
        return "" if value in (None, ...) else str(value).encode(errors="replace").decode()
    return re.sub(r"(?m)^#.*", "", statement.text)  # A broken one runs on into the comments below.


def _elsewhere(
    exercise: Exercise, part: str, sources: Sequence[Source], others: Sequence[Reading]
) -> Iterator[str]:
    own_text = handed_out(exercise).own_text
    untouched = re.compile(rf"(?m)^{part}\s*=\s*(?:\.\.\.|None|[\"' ]*[\"'])(?= *(?:#|$))")
    names_it = re.compile(rf"(?mi)^[#\"' \t]*+(?:<!-- *answer: *)?{part}\b")
    for source in sources:
        taken = [cell for any_part in exercise.written for cell in _marked(exercise, any_part, source)]
        below = {(cell.number or 0) + 1 for cell in _marked(exercise, part, source)}
        yield from (own_text(cell.text) for cell in source.prose if cell not in taken)
        for cell in (cell for cell in source.cells if cell not in taken):
            for remark, is_about_code in _remarks(cell, part, len(source.code)):
                own = own_text(untouched.sub("", remark))
                is_near = names_it.search(remark) or re.search(_ANSWER, own)
                if is_near or (not is_about_code and (cell.number in below or _SENTENCE.search(own))):
                    yield own
    for reading in others:
        if reading.problem:  # A mark is tied to the text, which so must change with the file.
            yield f"[{reading.file.path} {digest([reading.file.entry], exercise.limits.file_mib)[:6]}]"
        else:
            yield prose_answer(exercise, reading)


def _remarks(cell: Cell, part: str, size: int) -> Iterator[tuple[str, bool]]:
    """The stretches between a cell's code: comments, strings, and what is not Python at all.

    Each comes with whether it is about the code, as a script's heading is, or a comment right above a statement.
    """
    code: set[int] = set()
    for statement in cell_statements(cell, size):
        if not (_assigns(statement, part) or _is_remark(statement)):
            code.update(range(statement.line, statement.line + statement.text.count("\n") + 1))
    for is_code, stretch in groupby(enumerate(cell.text.split("\n"), 1), lambda pair: pair[0] in code):
        numbers, lines = zip(*stretch)
        if not is_code:
            text, is_heading = "\n".join(lines), bool(code) and numbers[0] == 1 and not cell.number
            free, _, attached = (
                text.rpartition("\n\n") if lines[-1].strip() and numbers[-1] + 1 in code else (text, "", "")
            )
            yield from ((free, is_heading), (attached, True))


def _is_remark(statement: Statement) -> bool:
    node = statement.node
    if node is None:
        return not statement.binds
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant | ast.Name)


def _joined(texts: list[str]) -> str:
    return "\n\n".join(dict.fromkeys(filter(None, texts)))
