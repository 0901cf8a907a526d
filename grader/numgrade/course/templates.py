"""Jinja2, set up once: a course's templates override ours, and an undefined name is an error."""

import traceback
from pathlib import Path
from types import CodeType

import jinja2
from jinja2.bccache import Bucket

from numgrade.course.paths import BUNDLED
from numgrade.model.errors import CourseError
from numgrade.model.messages import Catalog, Message


class _Folders(jinja2.FileSystemLoader):
    def get_source(self, environment: jinja2.Environment, template: str) -> tuple:
        try:
            return super().get_source(environment, template)
        except UnicodeDecodeError as error:
            file = next(filter(Path.is_file, (Path(folder, template) for folder in self.searchpath)))
            line = error.object.count(b"\n", 0, error.start) + 1
            raise CourseError.at(file, line, "this is not UTF-8. Save the template as UTF-8.") from None


class _Compiled(jinja2.BytecodeCache):
    """Compiling a template takes far longer than rendering it, so all environments share the result."""

    def __init__(self) -> None:
        self._codes: dict[tuple[str, str], CodeType | None] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = self._codes.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._codes[bucket.key, bucket.checksum] = bucket.code


_COMPILED = _Compiled()


def environment(root: Path, catalog: Catalog) -> jinja2.Environment:
    """Finds `templates/` by name, and an exercise's own files as `exercises/<name>/<file>`."""
    loader = jinja2.ChoiceLoader(
        [
            _Folders([root / "templates", BUNDLED / "templates"], "utf-8-sig"),
            jinja2.PrefixLoader({"exercises": _Folders(root / "exercises", "utf-8-sig")}),
        ]
    )
    env = jinja2.Environment(
        loader=loader,
        undefined=jinja2.StrictUndefined,
        autoescape=jinja2.select_autoescape(["html.j2"]),
        extensions=["jinja2.ext.i18n"],
        finalize=lambda value: value.render(catalog) if isinstance(value, Message) else value,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        bytecode_cache=_COMPILED,
    )
    env.install_gettext_callables(  # type: ignore[attr-defined]
        lambda text: catalog.get(text, text),
        lambda one, many, n: catalog.get(one, one if n == 1 else many),
        newstyle=True,
    )
    return env


def render(env: jinja2.Environment, template: str, /, **values: object) -> str:
    """Render `template`. A mistake in it names its file and line."""
    try:
        return env.get_template(template).render(values)
    except jinja2.TemplateNotFound as error:
        raise CourseError(f"{error.name} does not exist. Create it, or correct its name.") from None
    except CourseError:
        raise
    except Exception as error:
        # Jinja2 puts the template's own lines into the traceback.
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename.endswith(".j2")]
        if not frames:
            raise
        problem = f"{str(error).splitlines()[0].rstrip('.')}. Correct this line of the template."
        raise CourseError.at(frames[-1].filename, frames[-1].lineno, problem) from None
