"""Importing a course's files without leaving them in `sys.modules`.

Every exercise has a `public_checks`, so none may stay. Functions of a module that cannot be imported
are also pickled whole, which is how checks reach a worker that has no copy of the course.
"""

import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager
from pathlib import Path
from types import ModuleType

from numgrade.checks.course_errors import COURSE_MODULE, authors_mistake
from numgrade.model.errors import CourseError


def import_file(file: Path, visible: Mapping[str, ModuleType] | None = None) -> ModuleType:
    """`file` as a module. It may import the `visible` modules."""
    if not file.is_file():
        raise CourseError(f"{file} does not exist. Create it; numgrade new shows a working example.")
    module = ModuleType(COURSE_MODULE + file.stem)
    module.__file__ = str(file)
    lent = {module.__name__: module, **(visible or {})}
    sys.modules.update(lent)
    try:
        exec(compile(file.read_bytes(), file, "exec", dont_inherit=True, optimize=0), vars(module))
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # Such as pytest.importorskip's.
        raise authors_mistake(error, file, "Correct it, so that the file can be imported.") from None
    finally:
        for name in lent:
            del sys.modules[name]
    return module


@contextmanager
def importing_from(folder: Path) -> Iterator[None]:
    """Inside it, the modules in `folder` can be imported. Afterwards they are unloaded."""
    before, wrote = set(sys.modules), sys.dont_write_bytecode
    sys.path.insert(0, str(folder))
    sys.dont_write_bytecode = True
    try:
        yield
    finally:
        sys.dont_write_bytecode = wrote
        sys.path.remove(str(folder))
        sys.path_importer_cache.pop(str(folder), None)
        theirs = {path.stem for path in folder.iterdir()}
        for name in set(sys.modules) - before:
            file = getattr(sys.modules[name], "__file__", None) if name.partition(".")[0] in theirs else None
            if file and Path(file).is_relative_to(folder):
                del sys.modules[name]


@contextmanager
def beside(files: Path | None) -> Iterator[None]:
    """Change into a temporary folder of links to the supplied `files`, so that nothing is written among those."""
    if files is None:
        yield
        return
    with tempfile.TemporaryDirectory() as folder:
        for path in files.iterdir():
            Path(folder, path.name).symlink_to(path.resolve())
        with chdir(folder), importing_from(Path(folder)):
            yield
