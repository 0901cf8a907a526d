"""A `.py` file as one cell of plain Python, also where it was exported from a notebook."""

import re
from importlib.util import decode_source

from numgrade.model.errors import Unreadable
from numgrade.model.messages import say
from numgrade.model.work import Cell
from numgrade.source.magics import cell_to_python, ipython_call, lines_to_python, wraps_code, written_modules

# Colab exports a cell with a cell magic as comments, and Jupyter as one call with the cell in a string.
_COLAB_CELL = re.compile(r"^(# Commented out IPython magic.*\n)(# %%.*(?:\n#.*)*+)", re.M)
_JUPYTER_CELL = re.compile(r"^get_ipython\(\)\.run_cell_magic\(.*", re.M)


def script_text(content: bytes) -> str:
    """Decoded as Python would. Raises `Unreadable` where Python would refuse it."""
    try:
        text = decode_source(content)
        text.encode()  # A declared encoding can yield lone surrogates.
    except (SyntaxError, ValueError, LookupError):
        raise Unreadable(say("it is not saved as UTF-8, and declares no other encoding that fits")) from None
    if "\0" in text:
        raise Unreadable(say("it holds null characters, so it is damaged or saved as UTF-16"))
    return text


def script_cell(text: str) -> tuple[Cell, dict[str, str]]:
    """The file as one cell, and the modules that its `%%writefile` cells wrote."""
    magic_cells: list[str] = []

    def unquoted(line: re.Match[str]) -> str:
        call = ipython_call(line[0])
        if not call or len(call[2]) != 3:
            return line[0]
        magic, arguments, body = call[2]
        body = re.sub(r"\r\n?", "\n", body.encode(errors="replace").decode())
        magic_cells.append(f"%%{magic} {arguments}\n{body}")
        return body.rstrip("\n") if wraps_code(magic) else line[0]

    def uncommented(block: re.Match[str]) -> str:
        magic_cells.append(re.sub(r"(?m)^# ?", "", block[2]))
        return block[1] + cell_to_python(magic_cells[-1])

    # A quoted cell is spelled out in the text too, so that feedback can show its lines.
    text = _JUPYTER_CELL.sub(unquoted, text)
    code = lines_to_python(_COLAB_CELL.sub(uncommented, text))
    return Cell(text, code), written_modules(magic_cells)
