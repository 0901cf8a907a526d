"""The `numgrade` command. Each command imports what it needs itself, so that `--help` is instant."""

import os
import sys
from typing import Annotated

import typer

from numgrade import __version__
from numgrade.cli import authoring, deciding, gradescope, grading, leaks, nbgrader, sending, verify
from numgrade.model.errors import UsageError
from numgrade.model.garbage import collect_rarely

app = typer.Typer(
    help="An autograder that judges how a numerical answer was computed.\n\n"
    "Exit status: 0 done, 1 something needs a person, 2 wrong usage.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for commands in (grading, leaks, deciding, sending, authoring, verify, nbgrader, gradescope):
    app.add_typer(commands.app)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"numgrade {__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Our matrices are tiny; threads only cost time.
    collect_rarely()
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app()
    except UsageError as error:
        print(f"numgrade: {error}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        sys.exit(f"numgrade: {error}. Nothing is lost: mend that, and run the same command again.")
