"""`numgrade leaks`: find the leak in any notebook or script."""

from pathlib import Path
from typing import Annotated

import typer

from numgrade.cli.options import Jobs, Language, Unconfined, worker_count

app = typer.Typer()


@app.command()
def leaks(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="Notebooks and scripts, or a folder or zip of them."),
    ],
    report: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The variable with the reported error. Default: every final score."
        ),
    ] = None,
    time: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The column that puts the rows in time order.")
    ] = None,
    data: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", exists=True, file_okay=False, help="Data that do not lie beside the code."
        ),
    ] = None,
    json: Annotated[Path | None, typer.Option(metavar="PATH", help="Write the results as JSON.")] = None,
    html: Annotated[Path | None, typer.Option(metavar="PATH", help="Write them as a page.")] = None,
    seconds: Annotated[
        int, typer.Option(min=1, metavar="N", help="CPU time for one file's experiments.")
    ] = 300,
    lang: Annotated[Language, typer.Option(case_sensitive=False)] = Language["en"],
    jobs: Jobs = None,
    unconfined: Unconfined = False,
) -> None:
    """Find out by experiment whether a notebook's error was measured on held-out rows."""
    from numgrade.cli.terminal import progress_bar
    from numgrade.course.model import load_course
    from numgrade.course.paths import BUNDLED
    from numgrade.grading.scheduler import Scheduler
    from numgrade.grading.studies import examine_studies, limits_for
    from numgrade.instrument.studies.held_out import Declared, HeldOut
    from numgrade.intake.studies import find_studies
    from numgrade.model.writing import write_whole
    from numgrade.reports.leaks import leaks_json, leaks_page, result_text, summary

    studies, course = find_studies(files, data, limits_for(seconds)), load_course(BUNDLED)
    watch, catalog = HeldOut(seconds, report, time=Declared(time) if time else None), course.catalog(lang)
    results = []
    with Scheduler(min(worker_count(jobs), len(studies)), not unconfined, [BUNDLED]) as scheduler:
        scheduler.warm_up()
        with progress_bar("Examining") as progress:
            progress(0, len(studies))
            for result in examine_studies(studies, watch, scheduler):
                results.append(result)
                progress(len(results), len(studies))
    for result in results:
        print(result_text(result, catalog))
    if len(results) > 1:
        print(summary(results).render(catalog))
    if json:
        write_whole(json, leaks_json(results, catalog))
    if html:
        write_whole(html, leaks_page(results, course, lang))
    raise typer.Exit(any(result.status != "none-found" for result in results))
