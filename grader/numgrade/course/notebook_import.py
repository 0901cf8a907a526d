"""`numgrade import`: notebooks that were written for nbgrader or otter become exercises of a course."""

import re
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path

from numgrade.course.model import files_in
from numgrade.course.notebook.files import imports, is_listed, mentions
from numgrade.course.notebook.reading import NothingToGrade, read_source_notebook, with_markers
from numgrade.course.notebook.structure import Role, SourceNotebook
from numgrade.model.errors import CourseError, UsageError

# These may well hold the solutions, and so come along only if the notebook names them.
_CODE = (".py", ".html", ".zip", ".r", ".rmd", ".qmd", ".tex")
_EXPORTS = (".py", ".html", ".pdf", ".md", ".qmd", ".tex")  # What a notebook can be saved as.
_DELIMITER = re.compile(
    r"""(?m)^c\.\w+\.(begin|end)_(solution|test|mark_scheme)_delimeter *= *(["'])(.+)\3"""
)
_IGNORE = re.compile(r"(?ms)^c\.CourseDirectory\.ignore\b.*?[\])]\s*$")
_REGIONS = {"solution": "SOLUTION", "test": "HIDDEN TESTS", "mark_scheme": "MARK SCHEME"}
_STUB = re.compile(r"# YOUR CODE HERE\s+raise NotImplementedError|^YOUR ANSWER HERE$")


@dataclass
class ImportedNotebook:
    """A notebook that has been read, with all that its exercise will be made of."""

    source: Path
    name: str
    content: bytes
    notebook: SourceNotebook
    files: dict[str, Path] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # What is not carried over.


def read_sources(sources: Sequence[Path], course: Path) -> tuple[list[ImportedNotebook], list[Path]]:
    """Each source is a notebook, an assignment's folder or an nbgrader course. Nothing is written.

    Also returns the notebooks in those folders that have nothing to grade.
    """
    found, ungraded = [], []
    for source in sources:
        notebooks = _notebooks_in(source)
        for file in notebooks:
            try:
                found.append(_read(file, course, notebooks))
            except NothingToGrade:
                if file == source:
                    raise
                ungraded.append(file)
    if not found:
        raise UsageError(f"{sources[0]} holds no notebook with tests. Give the instructor's notebooks.")
    stems = Counter(one.name for one in found)
    for one in found:
        if stems[one.name] > 1:
            one.name = _name(f"{one.source.resolve().parent.name}_{one.source.stem}")
    return found, ungraded


def require_free_names(found: Sequence[ImportedNotebook], course: Path) -> None:
    names = Counter(one.name for one in found)
    for one in found:
        if not one.name or one.name != _name(one.name) or names[one.name] > 1:
            cure = "Import it by itself, with a --name of letters, digits, - and _."
            raise UsageError(f"{one.name!r} cannot name the exercise of {one.source}. {cure}")
        if (folder := course / "exercises" / one.name).exists():
            raise UsageError(
                f"{folder} exists already. Edit the notebook in it, remove it, or give another --name."
            )


def write_exercise(one: ImportedNotebook, course: Path) -> Path:
    """Returns the notebook's new place. The exercise appears whole or not at all."""
    folder = course / "exercises" / one.name
    draft = folder.with_name(f".{one.name}.draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    (draft / f"{one.name}.ipynb").write_bytes(one.content)
    for name, file in one.files.items():
        (copy := draft / "files" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    return draft.rename(folder) / f"{one.name}.ipynb"


def _name(stem: str) -> str:
    return re.sub(r"[\W_]*[^\w-][\W_]*", "_", stem).strip("_-")


def _notebooks_in(source: Path) -> list[Path]:
    if not source.exists():
        raise UsageError(f"{source} does not exist. Give a notebook, its folder, or an nbgrader course.")
    if not source.is_dir():
        return [source]
    # The other folders of an nbgrader course hold releases and students' work.
    patterns = (
        "source/[!.]*/[!.]*.ipynb",
        "[!.]*/[!.]*.ipynb" if source.resolve().name == "source" else "[!.]*.ipynb",
    )
    return next(filter(None, (sorted(source.glob(pattern)) for pattern in patterns)), [])


def _read(file: Path, course: Path, others: Sequence[Path]) -> ImportedNotebook:
    """`others` are the notebooks that are imported with it."""
    saved = file.read_bytes()
    content = with_markers(saved, _own_markers(file))
    notes = (
        [] if content == saved else ["The copy has nbgrader's usual markers in place of your course's own."]
    )
    notebook = read_source_notebook(file, file.parent, content)
    answers = [cell for cell in notebook.cells if cell.role is Role.ANSWER]
    if answers and all(
        _STUB.search(cell.solved) and "BEGIN SOLUTION" not in cell.saved.text for cell in answers
    ):
        cure = "Give the notebook from source/, which has them."
        raise CourseError(
            f"{file}, cell {answers[0].saved.number}: this is a release, without solutions. {cure}"
        )
    files, left = _files_beside(file, notebook, course)
    for name in notebook.listed_files + notebook.secret_files:
        if not any(is_listed((name,), path) for path in files):
            notes.append(f"It lists {name}, which is not beside it. Put that into the exercise's files/.")
    if left := [name for name in left if file.with_name(name) not in others]:
        shown = ", ".join(left[:8]) + f" and {len(left) - 8} more" * (len(left) > 8)
        notes.append(f"Not copied: {shown}. Put any that students need into the exercise's files/.")
    return ImportedNotebook(file, _name(file.stem), content, notebook, files, [*notebook.left_out, *notes])


def _nbgrader_config(file: Path) -> str:
    """The text of the configuration of the nbgrader course that `file` lies in, if any. It is never run."""
    configs = (folder / "nbgrader_config.py" for folder in file.resolve().parents[:3])
    return "\n".join(config.read_text("utf-8", "replace") for config in configs if config.is_file())


def _own_markers(file: Path) -> dict[str, str]:
    """The markers that its nbgrader course has chosen, each with the usual one."""
    chosen = _DELIMITER.findall(_nbgrader_config(file))
    return {theirs: f"{edge.upper()} {_REGIONS[region]}" for edge, region, _, theirs in chosen}


def _files_beside(file: Path, notebook: SourceNotebook, course: Path) -> tuple[dict[str, Path], list[str]]:
    """Those that go with the notebook, and the names of the others.

    nbgrader releases the whole of an assignment's folder. Any other folder may hold anything at all.
    """
    whole = notebook.gives_all_files and file.resolve().parent.parent.name == "source"
    ignored = re.findall(r"""["']([^"'\s,]+)["']""", "".join(_IGNORE.findall(_nbgrader_config(file))))
    listed = notebook.listed_files + notebook.secret_files
    text = "\n".join(cell.saved.text for cell in notebook.cells)
    text += "\n".join(test.cell.text for test in notebook.tests)
    beside: dict[str, Path] = {}
    entries = [
        entry for entry in sorted(file.parent.glob("[!.]*")) if entry.name not in (file.name, "__pycache__")
    ]
    for entry in entries:
        if not entry.is_dir():
            beside[entry.name] = entry
        elif not _is_generated(entry, course) and (whole or entry.name in " ".join([text, *listed])):
            beside |= {f"{entry.name}/{name}": inner for name, inner in files_in(entry)}
    for name in listed:  # One that lies elsewhere comes to lie beside it.
        if name.startswith(("..", "/")):
            beside[Path(name).name] = file.parent / name
    beside = {name: one for name, one in beside.items() if one.is_file() and one.suffix != ".ipynb"}

    def goes_with_it(name: str, text: str) -> bool:
        if is_listed(listed, name) or imports(text, name):
            return True
        # "Hand in hw.pdf" names the student's export. The one that lies here has the solutions.
        if _is_export(beside[name]):
            return False
        is_ignored = any(fnmatch(part, pattern) for part in name.split("/") for pattern in ignored)
        return mentions(text, name) or (whole and not is_ignored and beside[name].suffix.lower() not in _CODE)

    files: dict[str, Path] = {}
    while new := {
        name: one for name, one in beside.items() if name not in files and goes_with_it(name, text)
    }:
        files |= new
        text = "\n".join(one.read_text("utf-8", "replace") for one in new.values() if one.suffix == ".py")
    used = {name.partition("/")[0] for name in files}
    return files, [entry.name for entry in entries if entry.name not in used]


def _is_export(file: Path) -> bool:
    return file.suffix.lower() in _EXPORTS and file.with_suffix(".ipynb").exists()


def _is_generated(folder: Path, course: Path) -> bool:
    """Our course, or what `otter assign` wrote, both with solutions."""
    is_ours = (course / "exercises").resolve().is_relative_to(folder.resolve())
    return is_ours or folder.name == "autograder" or (folder / "autograder").is_dir()
