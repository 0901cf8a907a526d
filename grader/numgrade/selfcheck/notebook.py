"""The self-check in a notebook, on the functions that its kernel holds now."""

import linecache
import os
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from numgrade.checks.judge import judge
from numgrade.checks.plain_functions import offering_probes
from numgrade.checks.plan import Plan
from numgrade.checks.program import Program
from numgrade.instrument.lapack import expose_lapack
from numgrade.model.errors import CourseError, GradingFault
from numgrade.model.findings import CheckFailed
from numgrade.model.grades import CannotTell
from numgrade.model.messages import say
from numgrade.model.work import Cell, Work
from numgrade.render.pictures import svg
from numgrade.render.plain_text import describe
from numgrade.runtime.session import Session
from numgrade.runtime.state import random_state_kept
from numgrade.selfcheck.bundle import ARCHIVE, SEED, Bundle, read_bundle
from numgrade.selfcheck.console import cannot_check, report_parts
from numgrade.selfcheck.error import SelfCheckError
from numgrade.selfcheck.grading_warnings import notebook_warnings
from numgrade.selfcheck.local_session import LocalSession
from numgrade.source.graded_code import graded_cells
from numgrade.source.magics import cell_to_python


def check(name: str, namespace: dict[str, Any], strict: bool = False, archive: str = ARCHIVE) -> None:
    """Print what the public checks find. With `strict`, a finding is also an error."""
    bundle = read_bundle(Path(archive), name)
    if bundle is None:
        raise SelfCheckError(f"Put the {archive} that came with {name} into {Path.cwd()}.")
    expose_lapack()
    try:
        with random_state_kept():
            plan = _plan_of(bundle)
            with LocalSession(namespace, bundle.limits) as session:
                grade = judge(plan, _kernel_program(session, bundle))
            # JupyterLab says which notebook this is.
            file = Path(os.environ.get("JPY_SESSION_NAME", "")).name
            saved = Path(file if Path(file).is_file() else f"{name}.ipynb")
            warnings = list(notebook_warnings(plan, saved, namespace, bundle.catalog, not grade.findings))
    except (CourseError, GradingFault) as error:
        raise SelfCheckError(cannot_check(error, bundle.catalog)) from None
    for text, picture in report_parts(grade, bundle.catalog, warnings):
        print(text, end="\n\n")
        if picture and _shell():
            sys.modules["IPython"].display.display({"image/svg+xml": svg(picture, bundle.catalog)}, raw=True)
    if strict and grade.findings:
        # nbgrader validate shows only the error, not what was printed.
        first = grade.findings[0].message
        raise SelfCheckError(
            say("The self-check found a fault: %(first)s", first=first).render(bundle.catalog)
        )


def serve_probes(bundle: Bundle, namespace: dict[str, Any]) -> None:
    """From now on, a cell that calls a probe has `submission`, and shows a finding in place of a traceback."""
    shell, during_cell = _shell(), ExitStack()

    def before(cell: Any) -> None:
        if "probes" in cell.raw_cell:
            session = during_cell.enter_context(LocalSession(namespace, bundle.limits))
            program = _kernel_program(session, bundle)
            during_cell.enter_context(offering_probes(program, bundle.limits, namespace))

    def report(_: Any, kind: type, error: CheckFailed | CannotTell, *args: Any, **kwargs: Any) -> None:
        if isinstance(error, CannotTell):
            print(error.reason.render(bundle.catalog))
        else:
            shell.showtraceback(
                (SelfCheckError, SelfCheckError(describe(error.finding, bundle.catalog)), None)
            )

    expose_lapack()
    for event, hook in vars(shell).pop("numgrade_hooks", {}).items():  # The cell may be run twice.
        shell.events.unregister(event, hook)
    shell.numgrade_hooks = {"pre_run_cell": before, "post_run_cell": lambda _: during_cell.close()}
    for event, hook in shell.numgrade_hooks.items():
        shell.events.register(event, hook)
    shell.set_custom_exc((CheckFailed, CannotTell), report)


def _plan_of(bundle: Bundle) -> Plan:
    from numgrade.checks.collecting import collect_checks  # Only now: probes alone need no pytest.

    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "public_checks.py")
        file.write_text(bundle.checks, encoding="utf-8")
        return bundle.plan(collect_checks(file, SEED) if bundle.checks else ())


def _shell() -> Any:
    ipython = sys.modules.get("IPython")
    return ipython and ipython.get_ipython()


def _kernel_program(session: Session, bundle: Bundle) -> Program:
    """The running notebook as a program, whose statements are those of the cells that have been run, in order."""
    shell = _shell()

    def label(file: str) -> str:
        if file.startswith("In[") or (Path(file).is_file() and not Path(file).stem.isdigit()):
            return Path(file).name
        # ipykernel names a cell's file by a number. Only IPython 8 can say which cell that is, and Colab has 7.
        name_of = getattr(shell and shell.compile, "format_code_name", None)
        return " ".join(name_of and name_of(file) or [say("a cell").render(bundle.catalog)])

    history = shell.history_manager.input_hist_raw if shell else []
    work = Work("", tuple(Cell(text, cell_to_python(text)) for text in history))
    cells = graded_cells(work, bundle.interface.names)
    for number, text in enumerate(history):
        linecache.cache[f"In[{number}]"] = len(text), None, text.splitlines(True), f"In[{number}]"
    statements = [(f"In[{number}]", statement) for number, cell in enumerate(cells) for _, statement in cell]
    return Program(session, None, statements, label=label)
