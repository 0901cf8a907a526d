"""The command that writes a Gradescope autograder."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from numgrade.cli.options import CourseDir, Lang, Names, Unconfined, load
from numgrade.model.errors import UsageError

app = typer.Typer()


class Visibility(StrEnum):
    visible = "visible"
    after_due_date = "after_due_date"
    after_published = "after_published"
    hidden = "hidden"


@app.command()
def gradescope(
    out: Annotated[Path, typer.Argument(metavar="OUT.zip", help="The autograder to write.")],
    names: Names = None,
    visibility: Annotated[
        Visibility, typer.Option(help="When students see the checks, their findings and the score.")
    ] = Visibility.visible,
    late_penalty: Annotated[
        float, typer.Option(min=0, max=100, metavar="PERCENT", help="What late work loses, once.")
    ] = 0,
    daily_penalty: Annotated[
        float, typer.Option(min=0, max=100, metavar="PERCENT", help="What it loses for each day begun.")
    ] = 0,
    time_zone: Annotated[
        str | None, typer.Option(metavar="NAME", help="The deadline's. Default: this machine's.")
    ] = None,
    memory: Annotated[
        int, typer.Option(min=512, metavar="MB", help="The memory in the assignment's settings.")
    ] = 768,
    minutes: Annotated[
        int, typer.Option(min=1, max=40, metavar="N", help="The timeout in the assignment's settings.")
    ] = 10,
    lang: Lang = None,
    unconfined: Unconfined = False,
    course: CourseDir = None,
) -> None:
    """Write an autograder to upload to Gradescope."""
    from numgrade.gradescope.archive import write_autograder
    from numgrade.gradescope.settings import Options
    from numgrade.marks.deadlines import local_zone, zone_named

    try:
        zone_named(zone := time_zone or local_zone())
    except ValueError as error:
        raise UsageError(f"{error}.") from None
    loaded = load(course)
    language = str(lang or loaded.language)
    options = Options(
        language, str(visibility), late_penalty, daily_penalty, memory, minutes, not unconfined, zone
    )
    summaries = write_autograder(out, loaded, loaded.exercises(names or ()), options).exercises
    print(f"Wrote {out}. It holds the solutions and the hidden checks: keep it from students.")
    print(f"Set the assignment's autograder points to {sum(summary.points for summary in summaries):g}.")
    if daily_penalty:
        print(f"Late days are counted in the time zone {zone}.")
    if written := sum(summary.written_points for summary in summaries):
        print(f"Enable manual grading, and add questions worth {written:g} for the written answers.")
