"""The self-check in a notebook, on the functions that its kernel holds now."""

import random
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from numgrade.checks.collecting import collect_checks
from numgrade.checks.judge import judge
from numgrade.checks.program import Program
from numgrade.instrument.lapack import expose_lapack
from numgrade.model.errors import CourseError, GradingFault
from numgrade.model.grades import Grade
from numgrade.model.messages import say
from numgrade.render.pictures import svg
from numgrade.selfcheck.bundle import ARCHIVE, SEED, Bundle, read_bundle
from numgrade.selfcheck.report import cannot_check, report_parts
from numgrade.selfcheck.session import LocalSession
from numgrade.selfcheck.start import NotYet


def check(name: str, namespace: dict[str, Any], strict: bool = False, archive: str = ARCHIVE) -> None:
    """Print what the public checks find. With `strict`, a finding is also an error."""
    bundle = read_bundle(Path(archive), name)
    if bundle is None:
        raise NotYet(f"Put the {archive} that came with {name} into {Path.cwd()}.")
    ipython = sys.modules.get("IPython")
    shell = ipython and ipython.get_ipython()
    grade = _judged(bundle, namespace, shell)
    for text, picture in report_parts(grade, bundle.catalog):
        print(text, end="\n\n")
        if picture and ipython and shell:
            ipython.display.display({"image/svg+xml": svg(picture, bundle.catalog)}, raw=True)
    if strict and grade.findings:
        # nbgrader validate shows only the error, not what was printed.
        first = grade.findings[0].message
        raise NotYet(say("The self-check found a fault: %(first)s", first=first).render(bundle.catalog))


def _judged(bundle: Bundle, namespace: dict[str, Any], shell: Any) -> Grade:
    def label(file: str) -> str:
        if Path(file).is_file() and not Path(file).stem.isdigit():  # ipykernel names a cell by a number.
            return Path(file).name
        # Only IPython 8 and later can say which cell it is, and Colab has 7.
        name_of = getattr(shell and shell.compile, "format_code_name", None)
        return " ".join(name_of and name_of(file) or [say("a cell").render(bundle.catalog)])

    states = random.getstate(), np.random.get_state()
    try:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "public_checks.py")
            file.write_text(bundle.checks, encoding="utf-8")
            plan = bundle.plan(collect_checks(file, SEED) if bundle.checks else ())
        expose_lapack()
        with LocalSession(namespace, bundle.limits) as session:
            return judge(plan, Program(session, label=label))
    except (CourseError, GradingFault) as error:
        raise NotYet(cannot_check(error, bundle.catalog)) from None
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
