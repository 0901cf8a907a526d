"""Reading a course's `nbgrader_config.py`, and the lines that we add at its end."""

import sys
from contextlib import chdir
from pathlib import Path

from jupyter_core.paths import jupyter_config_path
from traitlets.config import Config, PyFileConfigLoader

from numgrade.course.model import Course
from numgrade.course.templates import environment, render
from numgrade.model.errors import UsageError

FILE = "nbgrader_config.py"
_OURS = {
    "GenerateAssignment": "numgrade.nbgrader.release.ReleaseExporter",
    "Autograde": "numgrade.nbgrader.autograde.AutogradeExporter",
}
# Unless the course has its own.
_FEEDBACK = {"GenerateFeedback": "numgrade.nbgrader.feedback.FeedbackExporter"}


def read_configuration(course_dir: Path) -> Config:
    """What nbgrader will read when it runs in `course_dir`."""
    config = _shared_configuration()
    config.merge(_read(course_dir))
    config.CourseDirectory.root = str((course_dir / config.CourseDirectory.get("root", "")).resolve())
    return config


def lines_to_add(course: Course, course_dir: Path, config: Config) -> str:
    """The lines of configuration that the course still lacks."""
    chosen = {app: config[app].get("exporter_class") for app in _OURS}
    lacking = {app: ours for app, ours in (_OURS | _FEEDBACK).items() if "exporter_class" not in config[app]}
    for app, exporter in chosen.items():
        if exporter not in (None, _OURS[app]):
            raise UsageError(f"{FILE} sets {app}.exporter_class, which numgrade needs. Remove that setting.")
    if not lacking:
        return ""
    is_new = not any((course_dir / name).exists() for name in (FILE, "gradebook.db"))
    return render(
        environment(course.root, {}),
        "nbgrader/config.py.j2",
        exporters=lacking,
        # nbgrader cannot release an assignment without one.
        course_id=repr(course_dir.resolve().name)
        if is_new and "course_id" not in config.CourseDirectory
        else "",
        # Our lines cannot see a plugin that another file chose, and so would replace it.
        export=chosen != _OURS and "plugin_class" not in _shared_configuration().ExportApp,
    )


def _shared_configuration() -> Config:
    config = Config()
    for folder in reversed(jupyter_config_path()):
        config.merge(_read(Path(folder)))
    return config


def _read(folder: Path) -> Config:
    file = (folder / FILE).absolute()
    if not file.is_file():
        return Config()
    # As under nbgrader, the file may import the modules beside it.
    sys.path.insert(0, str(file.parent))
    try:
        with chdir(file.parent):
            return PyFileConfigLoader(file.name, str(file.parent)).load_config()
    except Exception as error:
        # nbgrader would only log this, and go on without the whole file.
        raise UsageError(f"{file} fails with {error!r}. Correct it first.") from None
    finally:
        sys.path.remove(str(file.parent))
