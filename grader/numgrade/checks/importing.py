"""Importing a course's files without leaving them in `sys.modules`.

Every exercise has a `public_checks`, so none may stay. Functions of a module that cannot be imported
are also pickled whole, which is how checks reach a worker that has no copy of the course.
"""

import sys
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType

from numgrade.checks.model import COURSE_MODULE, authors_mistake
from numgrade.model.errors import CourseError


def import_file(
    file: Path, source: str | None = None, visible: Mapping[str, ModuleType] | None = None
) -> ModuleType:
    """Run `file`, or `source` in its name. It may import the `visible` modules."""
    if source is None and not file.is_file():
        raise CourseError(f"{file} does not exist. Create it; numgrade new shows a working example.")
    module = ModuleType(COURSE_MODULE + file.stem)
    module.__file__ = str(file)
    lent = {module.__name__: module, **(visible or {})}
    sys.modules.update(lent)
    try:
        exec(compile(source or file.read_bytes(), file, "exec", dont_inherit=True, optimize=0), vars(module))
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # Such as pytest.importorskip's.
        raise authors_mistake(error, file, "Correct it, so that the file can be imported.") from None
    finally:
        for name in lent:
            del sys.modules[name]
    return module
