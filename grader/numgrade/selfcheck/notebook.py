"""The self-check in a notebook, on the functions that its kernel holds now."""

import sys
import tempfile
from pathlib import Path
from typing import Any

from numgrade.checks.collecting import collect_checks
from numgrade.checks.judge import judge
from numgrade.checks.program import Program
from numgrade.model.errors import CourseError, GradingFault
from numgrade.model.messages import say
from numgrade.model.wording import describe
from numgrade.runtime.lapack import expose_lapack
from numgrade.selfcheck.bundle import ARCHIVE, SEED, read_bundle
from numgrade.selfcheck.patience import PatientSession
from numgrade.selfcheck.report import cannot_check, checklist


class NotYet(Exception):
    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback."""
        return [str(self)]


def check(name: str, namespace: dict[str, Any], strict: bool = False) -> None:
    """Print what the public checks find. With `strict`, a finding is also an error."""
    bundle = read_bundle(Path(ARCHIVE), name)
    if bundle is None:
        raise NotYet(f"Put the {ARCHIVE} that came with {name} into {Path.cwd()}.")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "public_checks.py")
        file.write_text(bundle.checks, encoding="utf-8")
        checks = collect_checks(file, SEED)
    expose_lapack()
    ipython = sys.modules.get("IPython")
    shell = ipython and ipython.get_ipython()
    try:
        with PatientSession(namespace, bundle.limits) as session:
            program = Program(session)
            if shell:
                program.label = lambda file: (shell.compile.format_code_name(file) or [Path(file).name])[-1]
            grade = judge(bundle.plan(checks), program)
    except (CourseError, GradingFault) as error:
        raise NotYet(cannot_check(error, bundle.catalog)) from None
    findings = grade.findings

    print(checklist(grade, bundle.catalog))
    for finding in findings:
        print(f"\n{describe(finding, bundle.catalog)}")
        if finding.picture and ipython and shell:
            from numgrade.probes.pictures import svg

            ipython.display.display({"image/svg+xml": svg(finding.picture, bundle.catalog)}, raw=True)
    if strict and findings:
        # nbgrader validate shows only the error, not what was printed.
        raise NotYet(
            say("The self-check found a fault: %(first)s", first=findings[0].message).render(bundle.catalog)
        )
