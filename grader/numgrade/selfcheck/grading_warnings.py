"""Warnings of what would lose points in grading, although the checks pass on the code as it is now."""

import ast
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from numgrade.checks.harness import root_of
from numgrade.checks.judge import judge
from numgrade.checks.loader import Loader
from numgrade.checks.plan import Plan
from numgrade.model.messages import Catalog, Message, say
from numgrade.model.work import Cell, Work
from numgrade.runtime.arguments import alike
from numgrade.runtime.codec import plain
from numgrade.runtime.redirects import replaced
from numgrade.runtime.state import close_figures, reseed
from numgrade.selfcheck.local_session import LocalSession
from numgrade.source.graded_code import graded_cells
from numgrade.source.magics import cell_to_python
from numgrade.source.slicer import needed_for
from numgrade.source.statements import split_statements

_PLACEHOLDER = say("*Your answer here.*")


def script_warnings(plan: Plan, work: Work) -> Iterator[Message]:
    nodes = [statement.node for statement in split_statements(work.cells[0].code)]
    texts = {ast.unparse(node.targets[0]): node.value for node in nodes if isinstance(node, ast.Assign)}
    for part in plan.interface.written:
        if isinstance(text := texts.get(part), ast.Constant) and not str(text.value).strip():
            yield _still_empty(part)


def notebook_warnings(
    plan: Plan, file: Path, namespace: dict[str, Any], catalog: Catalog, passes: bool
) -> Iterator[Message]:
    """Warnings about the notebook as saved in `file`. `namespace` is the kernel's, where the code `passes` or not."""
    try:
        saved = json.loads(file.read_bytes())["cells"]
    except (OSError, ValueError, KeyError):  # Such as on Colab, which keeps the notebook elsewhere.
        return
    texts = ["".join(cell["source"]) for cell in saved]
    for part in plan.interface.written:
        for cell, text in zip(saved, texts):
            if re.search(rf"<!-- answer: {part} -->|written-{part}'", f"{text} {cell.get('metadata')}"):
                words = re.sub("<!--.*?-->|YOUR ANSWER HERE", "", text).replace(
                    _PLACEHOLDER.render(catalog), ""
                )
                if not words.strip():
                    yield _still_empty(part)
    code = [text for cell, text in zip(saved, texts) if cell["cell_type"] == "code"]
    work = Work(file.name, tuple(Cell(text, cell_to_python(text)) for text in code))
    if passes and (names := _differing(plan, work, namespace)):
        yield say(
            "Grading runs the saved %(file)s from top to bottom, and that gives another result for %(names)s. "
            "Restart the kernel, run all cells, save, and check again.",
            file=file.name,
            names=", ".join(names),
        )


def _still_empty(part: str) -> Message:
    return say("The written answer %(part)s is still empty.", part=part)


def _differing(plan: Plan, work: Work, kernel: dict[str, Any]) -> list[str]:
    """The names that a fresh run of `work` gets wrong, or sets otherwise than the `kernel`. Only their slice runs."""
    statements = [each for cell in graded_cells(work, plan.interface.names) for each in cell]
    needed = [statements[i] for i in needed_for(plan.interface.names, [s for _, s in statements])]
    fresh: dict[str, Any] = {"__name__": "__main__"}
    reseed(0)
    with replaced({}), LocalSession(fresh, plan.limits) as session:
        program = Loader(plan, work, session, [needed])
        program.advance()
        faulty = {root_of(finding.function) for finding in judge(plan, program).findings}
    close_figures()
    for name in plan.interface.variables:
        if not alike(plain(kernel.get(name)), plain(fresh.get(name)), 1e-6):
            faulty.add(name)
    return [name for name in plan.interface.names if name in faulty]
