"""The answers that a person marks. Text that only may be an answer is included, to avoid a silent zero."""

import ast
import hashlib
import re
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile
from typing import NamedTuple

from numgrade.course.model import Exercise
from numgrade.intake.contents import File
from numgrade.intake.documents import Document
from numgrade.intake.entries import digest
from numgrade.intake.handed_out import handed_out
from numgrade.intake.names import Kind
from numgrade.model.limits import Limits
from numgrade.model.work import Cell
from numgrade.source.notebooks import NotebookCell
from numgrade.source.statements import Statement

# Five words in a row, or a dozen characters of a script that has no spaces.
_SENTENCE = re.compile(r"(?:\b[^\W\d]{1,30}[,.;]? ){4}\w|[\u0e00-\u0eff\u3040-\u9fff，、]{12}")
_PARAGRAPH = 4  # So many matches of _SENTENCE make a paragraph.
_ANSWER = "answer|because|答|因[为為]"
_CONTENTS = re.compile(r"\]\((\w+)/(?:README\.md|\1\.ipynb)\)")  # A link on a handout's top page.
_LONGEST = 20_000  # Characters of what only may be an answer.


class Passage(NamedTuple):
    text: str
    cell: int | None = None


def written_answer(
    exercise: Exercise, part: str, work: Document, upload: Sequence[Document]
) -> tuple[str, tuple[int, ...]]:
    """Its text, empty if nothing could be the answer, and the cells of `work` that the text comes from.

    A picture or an unread file stands in the text as a digest, since a mark is tied to the text.
    """
    others = [d for d in upload if d is not work and d.may_be_for(exercise) and not d.file.set_aside]
    found: list[tuple[Document, Passage]] = []
    # Some systems make an attempt of each file, so the answer may be in an earlier one.
    for _, attempt in groupby(sorted([work, *others], key=lambda d: d.file.age), lambda d: d.file.age):
        documents = list(attempt)
        given = [(d, passage) for d in documents for passage in given_answers(exercise, part, d)]
        found += given or [(d, p) for d in documents for p in _possible_answers(exercise, part, d)]
        if given:
            break
    texts = [passage.text for _, passage in found]
    for other in others:
        # A plot that the code saves changes with the code, which alone must not reopen a mark.
        is_shown = not (given and other.is_plot) or any(other.file.name in text for text in texts)
        if other.unread and is_shown and other.file.kind is not Kind.DATA:
            texts.append(stand_in(other.file))
    if exercise.notebook and part not in exercise.answers:
        # A task may be done anywhere in the notebook, so its mark is tied to all of it.
        texts.append(_digest_line("notebook", work.text))
    cells = {passage.cell for document, passage in found if document is work and passage.cell}
    return "\n\n".join(dict.fromkeys(texts)), tuple(sorted(cells))


def stand_in(file: File) -> str:
    """What an answer's text has in place of a file that is not text."""
    return f"[{file.path} {digest([file.entry], Limits().archive_mib)[:6]}]"


def given_answers(exercise: Exercise, part: str, document: Document) -> list[Passage]:
    """The answers that stand where they were asked for: in the variable, or in or around the marked cell."""
    if exercise.notebook:
        return [
            _with_outputs(cell, cell.text)
            for cell in handed_out(exercise).aligned(document.notebook).written(part)
        ]
    ours = handed_out(exercise)
    marked = _marked(exercise, part, document)
    found = [_with_outputs(cell, ours.without_placeholder(cell.text)) for cell in marked]
    if any(passage.text for passage in found):
        added = (cell for cell in _around(exercise, marked[0], document) if not cell.is_code or cell.pictures)
        found += [
            _with_outputs(cell, own)
            for cell in added
            if (own := ours.own_text(cell.text)) or cell.attachments
        ]
        found.sort(key=lambda passage: passage.cell or 0)
    if part in document.code:
        found += _assigned(exercise, part, document)
    return [passage for passage in found if passage.text]


def is_answer_sheet(exercise: Exercise, document: Document) -> bool:
    """Whether a note, with no work beside it, looks as if it answered one of the written parts."""
    text = _note(exercise, document) if exercise.written and document.may_be_for(exercise) else ""
    distinctive = "|".join([_ANSWER, *map(re.escape, exercise.written)])
    return bool(
        text and (_SENTENCE.search(text) or re.search(distinctive, f"{document.file.name} {text}", re.I))
    )


def _note(exercise: Exercise, document: Document) -> str:
    """The student's own words in a file without code. A handout's contents and nbgrader's timestamp are not."""
    if document.cells or _CONTENTS.search(document.prose) or document.file.name == "timestamp.txt":
        return ""
    return handed_out(exercise).own_text(document.prose)[:_LONGEST]


def _marked(exercise: Exercise, part: str, document: Document) -> list[NotebookCell]:
    """The part's answer cells, by id, metadata or HTML comment. Colab drops some of these."""
    labels = {f"written-{part}", f"{exercise.name}-written-{part}"}
    mark = re.compile(rf"<!--\s*answer:\s*{re.escape(part)}\b")
    return [cell for cell in document.notebook if labels.intersection(cell.labels) or mark.search(cell.text)]


def _unmarked(exercise: Exercise, document: Document) -> list[NotebookCell]:
    if exercise.notebook:
        return handed_out(exercise).aligned(document.notebook).loose()
    marked = {cell for part in exercise.written for cell in _marked(exercise, part, document)}
    return [cell for cell in document.notebook if cell not in marked]


def _around(exercise: Exercise, cell: NotebookCell, document: Document) -> Iterator[NotebookCell]:
    """The cells on either side, as far as another answer or a text of the handout."""
    own_text = handed_out(exercise).own_text
    free = {c for c in _unmarked(exercise, document) if c.is_code or not c.text or own_text(c.text)}
    yield from takewhile(free.__contains__, reversed(document.notebook[: cell.number - 1]))
    yield from takewhile(free.__contains__, document.notebook[cell.number :])


def _with_outputs(cell: NotebookCell, text: str) -> Passage:
    """`text` with a digest of each of the cell's outputs, so that another result counts as another answer."""
    contents = [*(("picture", picture) for picture in cell.pictures), ("output", cell.printed)]
    digests = [_digest_line(kind, each) for kind, each in contents if each]
    return Passage("\n".join([text, *digests]).strip(), cell.number)


def _digest_line(kind: str, content: str) -> str:
    """Long enough that no two in a large class are the same by chance, and so are marked as one."""
    return f"[{kind} {hashlib.sha256(content.encode(errors='replace')).hexdigest()[:12]}]"


def _assigned(exercise: Exercise, part: str, document: Document) -> list[Passage]:
    """The last text that the variable is given, and what is added to it."""
    found: list[Passage] = []
    for cell, statements in document.statements_by_cell.items():
        for i, statement in enumerate(statements):
            if _assigns(statement, part) and _string(statement).strip():
                text = "\n".join(
                    map(_string, [statement, *_continuation(statement, statements[i + 1 :], exercise)])
                )
                passage = Passage(handed_out(exercise).without_placeholder(text), cell.number)
                found = [*found, passage] if isinstance(statement.node, ast.AugAssign) else [passage]
    return found


def _assigns(statement: Statement, part: str) -> bool:
    assigning = isinstance(statement.node, ast.Assign | ast.AnnAssign | ast.AugAssign | None)
    return assigning and part in statement.binds


def _continuation(first: Statement, later: Sequence[Statement], exercise: Exercise) -> list[Statement]:
    """The further lines of an answer, which Python takes for statements of their own."""
    asked = {*exercise.names, *exercise.written}
    rest = list(takewhile(lambda s: not (s.binds & asked or s.is_definition or s.is_import), later))
    if first.node is None:  # Its quotes were left open, and a line in between may happen to be Python.
        return rest[: max((i for i, s in enumerate(rest, 1) if s.node is None or _is_prose(s)), default=0)]
    pairs = zip((first, *rest), rest)
    touching = takewhile(
        lambda p: _is_prose(p[1]) and p[1].line == p[0].line + p[0].text.count("\n") + 1, pairs
    )
    return [s for _, s in touching if not isinstance(getattr(s.node, "value", None), ast.Name)]


def _string(statement: Statement) -> str:
    """The string that it holds, or else its text as typed, since the quotes may be missing."""
    if isinstance(statement.node, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Expr) and isinstance(
        statement.node.value, ast.Constant
    ):
        value = statement.node.value.value
        # JSON can hold no lone surrogate, and an escape in a string can.
        return "" if value in (None, ...) else str(value).encode(errors="replace").decode()
    return re.sub(r"(?m)^#.*", "", statement.text)  # A broken one runs on into the comments below.


def _possible_answers(exercise: Exercise, part: str, document: Document) -> Iterator[Passage]:
    """The student's own prose and pictures, and the words among their code."""
    own_text = handed_out(exercise).own_text
    if not document.notebook and (note := _note(exercise, document)):
        yield Passage(note)
    below = {cell.number + 1 for cell in _marked(exercise, part, document)}
    code = {cell.number: cell for cell in document.cells}
    if None in code and (words := _words_in(code[None], document, exercise, part, is_below=False)):
        yield Passage(words)
    source = exercise.notebook.cells if exercise.notebook else ()
    wants_code = any(cell.is_code and cell.part == part for cell in source)
    for cell in _unmarked(exercise, document):
        text = own_text(cell.text)
        if text and cell.is_code and not (cell.pictures or wants_code):
            text = _words_in(code[cell.number], document, exercise, part, cell.number in below)
        if text or cell.attachments:
            yield _with_outputs(cell, text[:_LONGEST])


def _words_in(cell: Cell, document: Document, exercise: Exercise, part: str, is_below: bool) -> str:
    """The comments and strings of a cell that may be an answer, as they were typed."""
    untouched = re.compile(rf"(?m)^{re.escape(part)}\s*=\s*(?:\.\.\.|None|[\"' ]*[\"'])(?= *(?:#|$))")
    answering = re.compile(rf"(?i){_ANSWER}|\b{re.escape(part)}\b")
    stretches = list(_stretches(cell, document.statements_by_cell[cell], part))
    heading = stretches[0][0] if cell.number is None and len(stretches) > 1 and not stretches[0][1] else None
    found = []
    for text, statement in stretches:
        own = handed_out(exercise).own_text(untouched.sub("", text))
        words = "\n".join(re.findall(r"(?s)#[^\n]*|[\"'].*[\"']", own)) if statement else own
        sentences = len(_SENTENCE.findall(words))
        if text is heading or (statement and statement.is_definition):
            could_be = sentences >= _PARAGRAPH  # Anything shorter only describes the code.
        else:
            could_be = sentences > 0 or (_outputs_text(statement) if statement else is_below)
        if own and (could_be or answering.search(words) or untouched.search(text)):
            found.append(own)
    return "\n\n".join(found)[:_LONGEST]


def _stretches(cell: Cell, statements: list[Statement], part: str) -> Iterator[tuple[str, Statement | None]]:
    """Each statement's lines, and those between: comments, strings, and what is not Python at all."""
    owners = {
        line: statement
        for statement in statements
        if not (_assigns(statement, part) or _is_prose(statement))
        for line in range(statement.line, statement.line + statement.text.count("\n") + 1)
    }
    for owner, lines in groupby(enumerate(cell.text.split("\n"), 1), lambda pair: owners.get(pair[0])):
        yield "\n".join(line for _, line in lines).strip(), owner


def _outputs_text(statement: Statement) -> bool:
    """Whether it prints a text, or gives one a name."""
    values = [node.value for node in statement.nodes if isinstance(node, ast.Assign | ast.AnnAssign)]
    calls = [node for node in statement.nodes if isinstance(node, ast.Call)]
    printed = [c.args[0] for c in calls if c.args and getattr(c.func, "id", "") in ("print", "Markdown")]
    texts = [ast.unparse(v) for v in (*values, *printed) if isinstance(v, ast.JoinedStr | ast.Constant)]
    # A letter is a choice, and a name with an ending is a file's.
    return any(text.endswith(("'", '"')) and not re.fullmatch(r"'(?:.?|\S*\.\w+)'", text) for text in texts)


def _is_prose(statement: Statement) -> bool:
    node = statement.node
    if node is None:
        return not statement.binds
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant | ast.Name)
