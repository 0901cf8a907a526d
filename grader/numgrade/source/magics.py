"""IPython's magics and shell lines as plain Python, line for line."""

import ast
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import PurePosixPath

# Cell magics whose body Python never runs in the notebook. Any other (%%time, %%capture) wraps code.
_NOT_CODE = re.compile(
    r"bash|sh|sx|system|shell|cmd|powershell|!|script|python\d?|pypy|perl|ruby|r|julia|octave|sql"
    r"|html|javascript|js|latex|markdown|svg|writefile|file|skip",
    re.I,
)
_CELL_MAGIC = re.compile(r"(?:[ \t]*+(?:#.*+)?\n)*+[ \t]*+%%(?P<name>\w+|!)(?P<arguments>.*)")
_SPECIAL = re.compile(
    r"^(?P<indent>[ \t]*+)"
    r"(?P<line>(?:(?:[\w .,()\[\]]++=[ \t]*+)?(?:[%!?]|get_ipython\(\)\.)|[\w.*\[\]]++\?\??[ \t]*$)"
    r"(?:\\\n|.)*+)",
    re.M,
)
# Enough of Python's tokens to see where a statement starts. The real tokenizer gives up at a typo.
_TOKEN = re.compile(
    r"""(?P<long>'''|\"\"\")(?:\\.|(?!(?P=long)).)*+(?P=long)?"""
    r"""|(?P<short>['"])(?:\\.|(?!(?P=short))[^\n])*+(?P=short)?"""
    r"|#[^\n]*|\\\n|[()\[\]{}\n]",
    re.S,
)
_CALL = re.compile(r"(?P<target>[^=]*=\s*)?get_ipython\(\)\.(?P<method>\w+)(?P<arguments>\(.*\))\s*;?")
_PYLAB = (
    "import numpy, numpy as np; from numpy.fft import *; from numpy.random import *; "
    "from numpy.linalg import *; from numpy import *; import matplotlib.pyplot as plt"
)


def cell_to_python(text: str) -> str:
    head = ""
    while magic := _CELL_MAGIC.match(text):
        if not wraps_code(magic["name"]):
            return head + "\n" * text.count("\n")
        head, text = head + "\n" * magic[0].count("\n"), text[magic.end() :]
    return head + lines_to_python(_as_typed(text))


def wraps_code(cell_magic: str) -> bool:
    return not _NOT_CODE.fullmatch(cell_magic)


def file_written(text: str) -> tuple[str, str, bool] | None:
    """For a `%%writefile` cell: the file's name, its content, and whether that is appended."""
    magic = _CELL_MAGIC.match(text)
    if not magic or magic["name"] not in ("writefile", "file"):
        return None
    options = magic["arguments"].split()
    name = " ".join(word for word in options if not word.startswith("-")).strip("'\"")
    return name, text[magic.end() + 1 :], bool({"-a", "--append"} & set(options))


def written_modules(cells: Iterable[str]) -> dict[str, str]:
    """The Python files that `%%writefile` cells leave behind, in the form of `Work.modules`."""
    modules: dict[str, str] = {}
    for name, content, appended in filter(None, map(file_written, cells)):
        path = PurePosixPath(name)
        name = path.name if path.is_absolute() or ".." in path.parts else str(path)
        if name.endswith(".py") and name.isprintable():
            modules[name] = (modules.get(name, "") if appended else "") + content + "\n"
    return modules


def lines_to_python(text: str) -> str:
    """Replace the line magics, shell lines and help requests that stand where a statement could."""
    if not _SPECIAL.search(text):
        return text
    pieces, at = [], 0
    while at < len(text):
        if special := _SPECIAL.match(text, at):
            statement = _statement(special["line"], bool(special["indent"]))
            lost_lines = special[0].count("\n") - statement.count("\n")
            pieces.append(special["indent"] + statement + "\n" * lost_lines)
            at = special.end()
        end = _end_of_statement(text, at)
        pieces.append(text[at:end])
        at = end
    return "".join(pieces)


def ipython_call(line: str) -> tuple[str, str, list[str]] | None:
    """`x = get_ipython().method('a', 'b')` as what is assigned to, the method and its arguments."""
    call = _CALL.fullmatch(line.strip())
    if not call:
        return None
    try:
        arguments = ast.literal_eval(f"[{call['arguments'][1:-1]}]")
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
        return None
    if not isinstance(arguments, list) or not all(isinstance(value, str) for value in arguments):
        return None
    return call["target"] or "", call["method"], arguments


def _as_typed(text: str) -> str:
    """Without the indentation and the prompts of pasted code, which Jupyter forgives."""
    if text.lstrip().startswith((">>>", "In [")):
        from IPython.core.inputtransformer2 import classic_prompt, ipython_prompt

        plain = "".join(ipython_prompt(classic_prompt(text.splitlines(keepends=True))))
        text = plain if plain.count("\n") == text.count("\n") else text
    first = re.search(r"^([ \t]*+)[^#\s]", text, re.M)
    return re.sub(f"(?m)^{first[1]}", "", text) if first and first[1] else text


def _end_of_statement(text: str, start: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(text, start):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if token[0] == "\n" and depth <= 0:
            return token.end()
    return len(text)


@lru_cache(maxsize=64)  # A whole class has the same few.
def _statement(line: str, indented: bool) -> str:
    exported = "get_ipython()" in line
    call = ipython_call(line if exported else _transform(line))
    if call is None:
        return line if exported else "pass"
    target, method, arguments = call
    magic, _, rest = " ".join(arguments).strip().partition(" ")
    rest = " ".join(rest.splitlines()).strip()
    if method in ("run_line_magic", "magic"):
        if magic == "time" and rest and not _SPECIAL.match(rest):
            return target + rest
        if magic == "run" and (file := re.search(r"""(?:^|\s)(["'][^"']+|\S+)\.(?:py|ipynb)\b""", rest)):
            return _run(file[1].lstrip("'\""), indented)
        if magic == "run" and rest.isidentifier():
            return _run(rest, indented)
        if magic == "pylab" and not indented:
            return _PYLAB
    return f"{target}[]" if target else "pass"


def _transform(line: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager

    try:
        return TransformerManager().transform_cell(line[:2000])
    except Exception:  # It raises many kinds on what Jupyter could not run either.
        return ""


def _run(file: str, indented: bool) -> str:
    module = PurePosixPath(file.replace("\\", "/")).name
    if module.isidentifier() and not indented:
        return f"from {module} import *"
    return f"globals().update((k, v) for k, v in vars(__import__({module!r})).items() if k[:2] != '__')"
