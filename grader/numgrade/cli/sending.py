"""The commands that send grades back."""

from pathlib import Path
from typing import Annotated

import typer

from numgrade.cli.options import Names

app = typer.Typer()


@app.command()
def export(
    out: Annotated[Path, typer.Argument(help="The --out folder of numgrade grade.")],
    gradebook: Annotated[
        Path, typer.Argument(help="The CSV file that you downloaded from Canvas or Moodle.")
    ],
    to: Annotated[Path, typer.Option(metavar="FILE", help="Where the filled copy goes.")],
    column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The assignment's column, if there are several.")
    ] = None,
    names: Names = None,
    course: Annotated[Path | None, typer.Option(hidden=True)] = None,
) -> None:
    """Fill the totals into a Canvas gradebook or a Moodle worksheet."""
    from numgrade.lms.export import fill_gradebook

    filled = fill_gradebook(out, gradebook, to, column, names or ())
    print(*filled.lines(), f"Upload {to}.", sep="\n")
    raise typer.Exit(int(filled.needs_a_person))
