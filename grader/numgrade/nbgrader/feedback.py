"""Our part in `nbgrader generate_feedback`, which would otherwise show 0.0 for work that has no score yet."""

import math
from pathlib import Path
from typing import Any

from nbconvert.exporters import HTMLExporter
from nbformat import NotebookNode
from nbgrader.api import Gradebook

from numgrade.course.catalogs import load_catalog
from numgrade.model.messages import say
from numgrade.nbgrader.cells import grade_id_of
from numgrade.nbgrader.gradebook import is_ours, is_unscored, late_penalty
from numgrade.nbgrader.settings import read_settings


class FeedbackExporter(HTMLExporter):
    def from_notebook_node(self, nb: NotebookNode, resources: Any = None, **options: Any) -> tuple[Any, Any]:
        names, unscored = resources["nbgrader"], set()
        with Gradebook(names["db_url"]) as gradebook:
            notebook = gradebook.find_submission_notebook(
                names["notebook"], names["assignment"], names["student"]
            )
            if is_ours(notebook.notebook):
                unscored = {grade.name for grade in notebook.grades if is_unscored(grade)}
                notebook.late_submission_penalty = late_penalty(notebook, self.config)
                gradebook.db.commit()
        if not unscored:
            return super().from_notebook_node(nb, resources, **options)

        # nbgrader's template makes a float of each score, so NaN stands in until the page is text.
        def blank(nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
            resources["nbgrader"]["score"] = math.nan
            for cell in nb.cells:
                if grade_id_of(cell) in unscored:
                    cell.metadata.nbgrader.score = math.nan
            return nb, resources

        self._preprocessors.append(blank)
        try:
            page, resources = super().from_notebook_node(nb, resources, **options)
        finally:
            self._preprocessors.remove(blank)
        settings = read_settings(Path(self.parent.coursedir.root)).get(names["assignment"])  # type: ignore[union-attr]
        waiting = say("Awaiting your instructor").render(load_catalog(settings.lang if settings else "en"))
        return page.replace("Score: nan /", f"Score: {waiting} /"), resources
