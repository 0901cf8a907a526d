"""The code in a `.py` file, which may have been exported from a notebook."""

import re

from numgrade.intake.magics import cell_to_python, ipython_call, lines_to_python, wraps_code
from numgrade.intake.notebooks import written_modules
from numgrade.model.work import Cell

# Colab exports a cell with a cell magic as comments, and Jupyter as one call with the cell in a string.
_COLAB_CELL = re.compile(r"^(# Commented out IPython magic.*\n)(# %%.*(?:\n#.*)*+)", re.M)
_JUPYTER_CELL = re.compile(r"^get_ipython\(\)\.run_cell_magic\(.*", re.M)


def script_cell(text: str) -> tuple[Cell, dict[str, str]]:
    """The file as one cell, and the modules that its `%%writefile` cells wrote."""
    magic_cells: list[Cell] = []

    def unquoted(line: re.Match[str]) -> str:
        call = ipython_call(line[0])
        if not call or len(call[2]) != 3:
            return line[0]
        magic, arguments, body = call[2]
        body = re.sub(r"\r\n?", "\n", body.encode(errors="replace").decode())
        magic_cells.append(Cell(f"%%{magic} {arguments}\n{body}", ""))
        return body.rstrip("\n") if wraps_code(magic) else line[0]

    def uncommented(block: re.Match[str]) -> str:
        cell = re.sub(r"(?m)^# ?", "", block[2])
        magic_cells.append(Cell(cell, ""))
        return block[1] + cell_to_python(cell)

    # A quoted cell is spelled out in the text too, so that feedback can show its lines.
    text = _JUPYTER_CELL.sub(unquoted, text)
    code = lines_to_python(_COLAB_CELL.sub(uncommented, text))
    return Cell(text, code), written_modules(magic_cells)
